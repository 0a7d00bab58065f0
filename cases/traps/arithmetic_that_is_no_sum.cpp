// Only a sum's terms may come in another order. Zeros keep their signs, and tricks their effect.
#include "support.h"
#include <algorithm>
#include <errno.h>
#include <math.h>

#define ROUND(v) (((v) + 6755399441055744.0) - 6755399441055744.0)

static double affine(double v, double gain, double offset) {
    double scaled = gain * v;
    return scaled + offset;
}

double signed_zeros(int n, const double *x, double *z) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        double zero = 0;
        z[i] = atan2(affine(x[i], -2, 0), -1) + 3 * atan2(zero * -2.0, x[i]);
        s += x[i] * x[i];
    }
    return s;
}

void offset_of_zero(int n, double gain, double *x) {
    for (int i = 0; i < n; i++) x[i] = affine(x[i], gain, 0);
}

void fills(int n, const double *a, const double *x, double *y, double *z) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        std::fill_n(z + i * n, n, -0.0);
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
    }
}

void rounded_in_place(int n, const double *a, const double *x, double *y, double big) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
        y[i] += big;
        y[i] -= big;
    }
}

void rounded_and_added(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] += ROUND(s);
    }
}

double products_that_cancel(int n, const double *t, const double *u, double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        y[i] += t[i] * t[i] - u[i] * u[i];
        s += t[i] * u[i];
    }
    return s;
}

void offsets_that_cancel(int n, const double *a, const double *x, const double *t, const double *u,
                         double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        y[i] = 0.25 + (t[i] - u[i]) + a[i * n] * x[0];
        for (int j = 1; j < n; j++) y[i] += a[i * n + j] * x[j];
    }
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        s += t[i] - u[i];
        for (int j = 0; j < n; j++) s += a[j * n + i + 1] * x[j];
        y[i] += s;
    }
}

// Each of these rounds once. A routine would round the product too, and leave nothing.
void residues(int n, const float *x, float *a, float *y, float *z, double factor) {
    // expect: refused no-implementation
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] -= (double)x[i] * x[j];
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) y[i] -= factor * x[i];
    for (int i = 0; i < n; i++) z[i] = fmaf(-0.3f, x[i], z[i]);
}

double domain_error(int n, const double *x) {
    double s = 0, last = 0;
    errno = -1;
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) {
        last = log(x[i]);
        s += x[i] * x[i];
    }
    showi(errno);
    return s + last;
}

int main() {
    double *a = doubles(401), *x = doubles(20), *z = doubles(400), t[20];
    x[3] = 0, x[19] = 1;
    show(signed_zeros(20, x, doubles(20)));
    z[3] = 0;
    offset_of_zero(20, -2, z);
    show(atan2(z[3], -1));
    fills(20, a, x, doubles(20), z);
    show(atan2(z[3], -1));
    rounded_in_place(20, a, x, doubles(20), 6755399441055744.0);
    rounded_and_added(20, a, x, doubles(20));
    for (int i = 0; i < 20; i++) t[i] = 1e17;
    show(products_that_cancel(20, t, t, doubles(20)));
    offsets_that_cancel(20, a, x, t, t, doubles(20));
    float *v = floats(20), square[400], y[20], fused[20];
    for (int i = 0; i < 400; i++) square[i] = v[i / 20] * v[opaque(i) % 20];
    for (int i = 0; i < 20; i++) y[i] = 0.3f * v[i], fused[i] = 0.3f * v[i];
    residues(20, v, square, y, fused, 0.3f);
    for (int i = 0; i < 20; i++) showf(1e8f * (square[21 * i] + y[i] + fused[i]));
    show(domain_error(20, x));
}
