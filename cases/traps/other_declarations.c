// What another build would declare or run differently is left alone, or tested.
#include "support.h"

double x[12], y[12], flat[144];
#ifdef DYNAMIC
double **a;
#define OUT x
#define TRACE show(y[i]);
#else
double a[12][12];
#define OUT y
#define TRACE
#endif

struct view { const double *data; int pitch, wider; };
static double at(const struct view *v, int i, int j) { return v->data[i * v->pitch + j]; }
#define pitch wider

int main(void) {
    struct view v = {flat, 12, 11};
    watch(a[0], 144), watch(x, 12), watch(y, 12), watch(flat, 144);
    // expect: refused unsupported-construct
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) y[i] += a[i][j] * x[j];
    // expect: guarded matrix_vector_product
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) OUT[i] += flat[i * 12 + j] * x[j];
    // expect: guarded dot_product
    for (int i = 0; i < 12; i++) { y[0] += flat[i] * x[i]; TRACE }
    // expect: refused unknown-call
    for (int i = 0; i < 12; i++) y[0] += at(&v, i, 1) * x[i];
}
