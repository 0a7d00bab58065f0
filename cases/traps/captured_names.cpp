// A helper is not inlined where its names mean something else, and only for a build that has it.
#include "support.h"

enum { PITCH = 14 };
int pitch = 14;
static double by_enumerator(const double *a, int i, int j) { return a[i * PITCH + j]; }
static double by_variable(const double *a, int i, int j) { return a[i * pitch + j]; }
#ifdef COLUMN_MAJOR
static int place(int i, int j, int n) { return j * n + i; }
#define STEP -=
#else
static int place(int i, int j, int n) { return i * n + j; }
#define STEP +=
#endif

struct Layer {
    int pitch = 13;
    void apply(int n, const double *a, const double *x, double *y) {
        enum { PITCH = 12 };
        // expect: refused unknown-call
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) y[i] += by_variable(a, i, j) * x[j];
        // expect: refused unknown-call
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) y[i] += by_enumerator(a, i, j) * x[j + PITCH];
        // expect: guarded matrix_vector_product
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) y[i] += a[place(i, j, n)] * x[j];
        // expect: guarded dot_product
        for (int j = 0; j < n; j++) y[0] STEP a[j] * x[j];
    }
};

int main() { Layer().apply(12, doubles(200), doubles(30), doubles(12)); }
