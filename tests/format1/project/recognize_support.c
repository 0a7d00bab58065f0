/* recognize: begin support, format 1, for cblas: dot:d guard */
#include <stdio.h>
#include <stdlib.h>
#ifdef RECOGNIZE_CBLAS_HEADER
#include RECOGNIZE_CBLAS_HEADER
#else
#include <cblas.h>
#endif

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

/* The definitions are cut from this sample, since a later run replaces them. */
/* recognize: end */
