// What a macro, a name or an attribute means is the compiler's to say, and not the text's.
#include "support.h"
#include <math.h>

int rank = 3, weights[2] = {2, 5}, *cursor = weights;
double offset = 0.5;
#define IS_ROOT rank == 0
#define EITHER rank || offset
#define MINUS_WEIGHTS -weights
#define PLUS_OFFSET + offset
#define THREE 3
#define SQUARE(v) v * v
#define TWICE(call) do { call; call; } while (0)
#define CALL_AND_KEEP(f, ...) (kept = f, f(__VA_ARGS__))
#define ON_EXIT(f) __attribute__((cleanup(f)))

double bare_macros(int n, const double *x, const double *y) {
    double s = 0, t = 0, u = 0, v = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) s += (IS_ROOT) * x[i] * y[i];
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) t += (EITHER) * x[i] * y[i];
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) u += MINUS_WEIGHTS[1] * x[i] * y[i];
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) v += (rank PLUS_OFFSET) * x[i] * y[i];
    // expect: proved dot_product
    for (int i = 0; i < SQUARE(THREE) * 20; i++) s += x[i] * y[i];
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) t += (SQUARE(THREE)) * x[i] * y[i];
    return s + 2 * t + 3 * u + 4 * v;
}

static void by_pointer(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}
static void by_macro(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}
static void by_name(int n, const double *a, const double *x, double *y) {
    // expect: proved matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}
void (*kept)(int, const double *, const double *, double *) = by_pointer;
static double A[400], X[20], Y[20];

void letters(int n, const double *w, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int c = 0; c < 'z' - 'a' + 1; /* all */ c++) {
        double s = 0;
        for (int k = 0; k < n; k++) s += w[c * n + k] * x[k];
        y[c] = tanh(s);
    }
}

__attribute__((weak)) double weak_here(double v) { return v; }
double weak_before(double v) __attribute__((__weak__));
double weak_before(double v) { return v; }
#pragma weak weak_by_pragma
double weak_by_pragma(double v) { return v; }
static inline __attribute__((always_inline, const)) double strong(double v) { return v; }
static double narrowed(double v) { typedef float real; return (real)v; }
typedef double real;

double replaceable(int n, const double *x) {
    real s = 0;
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) s += weak_here(x[i]);
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) s += weak_before(x[i]);
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) s += weak_by_pragma(x[i]);
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) s += narrowed(offset / 3) * x[i];
    // expect: guarded reduction
    for (int i = 0; i < n; i++) s += strong(x[i]);
    return s;
}

double first[40];
extern double second[40] __attribute__((alias("first")));
#pragma pack(push, 2)
struct Frame { short tag; double v[40]; };
#pragma pack(pop)
typedef double loose __attribute__((aligned(1)));
static void count(double *value) { offset += *value; }

double odd_memory(int n, const struct Frame *f, const loose *z, const double *x) {
    double s = 0;
    // expect: refused unsupported-construct
    for (int i = 1; i < n; i++) first[i] += 0.5 * second[i - 1];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) s += f->v[i] * x[i];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) s += z[i] * x[i];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) s += ((const volatile double *)x)[i];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) {
        ON_EXIT(count) double term = x[i];
        s += term;
    }
    return s + offset;
}

void shifted(int restricted, double x[restricted], double y[restricted]) {
    // expect: guarded axpy
    for (int i = 0; i < restricted; i++) y[i] += 0.5 * x[i];
}

int main(void) {
    static struct Frame frame;
    double *x = doubles(400), *y = doubles(400);
    show(bare_macros(200, x, y));
    rank = 0;
    show(bare_macros(200, x, y));
    watch(A, 400), watch(X, 20), watch(Y, 20), watch(first, 40);
    TWICE(by_pointer(20, A, X, Y));
    kept(20, A, X, X);
    CALL_AND_KEEP(by_macro, 20, A, X, Y);
    kept(20, A, Y, Y);
    TWICE(by_name(20, A, X, Y));
    letters(30, doubles(26 * 30), x, doubles(26));
    show(replaceable(200, x));
    show(odd_memory(40, &frame, y, x));
    shifted(100, x, y), shifted(100, x, x + 1);
}
