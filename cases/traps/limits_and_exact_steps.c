// A normal form must mean just what the source does, at limits that are never met too.
#include "support.h"
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

struct shape { int columns; };

double until(int n, int stop, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        if (i == stop) break;
        s += x[i] * y[i];
    }
    return s;
}

double until_pointer(int n, const double *stop, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (const double *p = x; p < x + n && p != stop; p++) s += *p * *y++;
    return s;
}

double up_to(long n, long last, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (long i = 0; i < n && i <= last; i++) s += x[i] * y[i];
    return s;
}

double clipped(int n, long last, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++)
        if (i <= last) s += x[i] * y[i];
    return s;
}

double at_most(size_t n, int is_limited, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (size_t i = 0; i < n && i < (is_limited ? 50 : SIZE_MAX); i++) s += x[i] * y[i];
    return s;
}

double narrow_counter(int n, int m, const double *x, const double *y) {
    double s = 0;
    unsigned char c = 0;
    // expect: guarded dot_product
    for (int i = 0; c < m && i < n; i++, c++) s += x[i] * y[i];
    return s;
}

double third_test(int n, int m, const struct shape *p, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n && i < m && i < p->columns; i++) s += x[i] * y[i];
    return s;
}

double sampled(long n, long step, size_t seed, size_t salt, const double *x) {
    double s = 0;
    // expect: guarded dot_product
    for (long i = 0; i < n; i += step) s += x[i + seed * salt % 7] * x[i];
    return s;
}

void weighted_rows(int n, const struct shape *p, const double *w, const double *a, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double weight = w[i];
        if (weight == 0) continue;
        for (int j = 0; j < p->columns; j++) y[j] += weight * a[i * p->columns + j];
    }
}

void reduce(int n, double p, const double *q, double *r) {
    // expect: refused no-match
    for (int i = 0; i < n; i++) r[i] = fma(-p, q[i], r[i]);
}

void fused_product(int n, double alpha, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s = fma(a[i * n + j], x[j], s);
        y[i] = fma(alpha, s, y[i]);
    }
}

double per_tick(long from, long to, long rate, const double *x) {
    double s = 0;
    // expect: proved dot_product
    for (long i = 0; i < (to - from) * rate; i++) s += x[i] * x[i];
    return s;
}

void window(long from, long to, long start, long channels, const double *x, double *y) {
    // expect: guarded axpy
    for (long t = from; t < to; t++) y[t - from] += 2 * x[(t - start) * channels];
}

double since_epoch(long now, int n, const double *x) {
    double s = 0;
    // expect: proved reduction
    for (int i = 0; i < n; i++) s += x[(now - 1700000000000000000L) * n + i];
    return s;
}

double between_ids(uint64_t first, uint64_t last, const double *x) {
    double s = 0;
    // expect: proved dot_product
    for (uint64_t i = 0; i < last - first; i++) s += x[i] * x[i];
    return s;
}

void some_columns(int n, long low, long high, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (long j = low; j <= high; j++) y[i] += a[i * n + j] * x[j];
}

void own_columns(int n, long low, long high, const double *a, const double *x, double *restrict y) {
    // expect: proved matrix_vector_product
    for (int i = 0; i < 20; i++) {
        y[i] = 0;
        for (long j = low; j < high; j++) y[i] += a[i * n + j] * x[j];
    }
}

int main(void) {
    double *x = doubles(400), *y = doubles(400);
    show(until(200, 150, x, y)), show(until(200, opaque(-1), x, y));
    show(until_pointer(200, x + 150, x + 1, y)), show(until_pointer(200, x, x + 1, y));
    show(up_to(200, 150, x, y)), show(up_to(200, LONG_MAX - opaque(0), x, y));
    show(clipped(200, 150, x, y)), show(clipped(200, LONG_MAX - opaque(0), x, y));
    show(at_most(200, 1, x, y)), show(at_most(200, opaque(0), x, y));
    show(narrow_counter(400, 200, x, y)), show(narrow_counter(400, opaque(300), x, y));
    struct shape shape = {100};
    show(third_test(200, 150, &shape, x, y));
    show(third_test(opaque(0), 150, opaque(0) ? &shape : NULL, x, y));
    size_t seed = (size_t)opaque(3) << 40;
    show(sampled(200, 2, seed, seed, x)), show(sampled(200, LONG_MAX - opaque(0), 1, 1, x));
    double zeros[20] = {0};
    weighted_rows(4, &shape, x, y, doubles(100));
    weighted_rows(20, opaque(0) ? &shape : NULL, zeros, y, doubles(100));

    double q[16], r[16], p = 1099511627689.0;
    for (int i = 0; i < 16; i++) q[i] = 123456789012.0 + opaque(i), r[i] = q[i] * p;
    reduce(16, p, q, r);
    for (int i = 0; i < 16; i++) show(r[i]);
    fused_product(20, 2, x, y, doubles(20));

    long now = 1700000000000000000L + opaque(0), none = LONG_MAX - opaque(0);
    show(per_tick(now, now + 20, 10, x)), show(since_epoch(now + 1, 200, x));
    window(now + 2, now + 22, now, 8, x, doubles(20));
    show(between_ids((uint64_t)none - 5, (uint64_t)none + 195, x));
    some_columns(20, 2, 18, x, y, doubles(20)), some_columns(20, none, -none, x, y, doubles(20));
    own_columns(20, 2, 18, x, y, doubles(20)), own_columns(20, none, -none, x, y, doubles(20));
}
