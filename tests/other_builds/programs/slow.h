static inline double flux(double v) { return 2 * v; }
#define AT(a, i) a[i]
