/* recognize: begin declarations, format 1, for cblas: dot:d guard */
#ifdef __cplusplus
extern "C" {
#endif
/* Whether this much work is worth a wrapper's time, given its threshold. */
int recognize_pays(double, double);
/* The sum of n products x[i * incx] * y[i * incy]. */
double recognize_ddot(long, const double *, long, const double *, long);
#ifndef RECOGNIZE_SPAN
/* The addresses that p reaches in m steps of one stride and n steps of another. */
#define RECOGNIZE_SPAN(p, m, one, n, other) \
    recognize_span((unsigned long)(p), sizeof *(p), m, one, n, other)
typedef struct { unsigned long recognize_low, recognize_high; } recognize_range;
#endif
recognize_range recognize_span(unsigned long, unsigned long, long, long, long, long);
recognize_range recognize_widen(recognize_range, unsigned long, long, long);
int recognize_apart(recognize_range, recognize_range);
#ifdef __cplusplus
}
#endif
/* recognize: end */

static void add(int n, const double *x, double *s) { /* recognize: dot_product -> cblas_ddot. The original runs if s overlaps x. */
if (recognize_pays((double)n, 128) && n > 0
    && recognize_apart(RECOGNIZE_SPAN(s, 1, 0, 1, 0),
        RECOGNIZE_SPAN(x, n, 1, 1, 0))) {
    s[0] += recognize_ddot(n, x, 1, x, 1);
} else {
    for (int i = 0; i < n; i++) *s += x[i] * x[i];
}
/* recognize: end */ }
double two(int n, double *x) { double s = 0; add(n, x, &s); return s; }
void unknown_arguments(int n, double *x, double *s) { add(n, x, s); }
