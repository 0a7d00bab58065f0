static inline double flux(double v) { return 3 * v; }
#define cos(v) (1 - (v) * (v) / 2)
#define AT(a, i) a[2 * (i)]
