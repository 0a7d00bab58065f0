static inline void in_a_header(double *y, double alpha, const double *x, int n) {
    for (int i = 0; i < n; i++) y[i] += alpha * x[i];
}
