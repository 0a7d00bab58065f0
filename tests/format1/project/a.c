/* recognize: begin declarations, format 1, for cblas: dot:d */
#ifdef __cplusplus
extern "C" {
#endif
/* Whether this much work is worth a wrapper's time, given its threshold. */
int recognize_pays(double, double);
/* The sum of n products x[i * incx] * y[i * incy]. */
double recognize_ddot(long, const double *, long, const double *, long);
#ifdef __cplusplus
}
#endif
/* recognize: end */

double one(int n, double *x) { double s = 0; /* recognize: dot_product -> cblas_ddot. The original:
 *   while (n--) s += x[n] * x[n];
 */
if (n > 0)
    s += recognize_ddot(n, x + ((long)n - 1), -1, x + ((long)n - 1), -1);
/* recognize: end */ return s; }
