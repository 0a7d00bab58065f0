static inline void in_a_header(double *y, double alpha, const double *x, int n) { y[n - 1] -= alpha * x[0]; }
