// Members that share memory, rows of another length, and operands that are evaluated just once.
#include "support.h"
#include <math.h>

struct Shared {
    union {
        struct { double first, later[20]; };
        struct { double all[21]; };
    };
} shared;

void shift(int n) {
    // expect: guarded axpy
    for (int i = 0; i < n; i++) shared.later[i] += 2 * shared.all[i];
}

double table[30][20], x[30], y[30];
static double at(double (*rows)[30], int i, int j) { return rows[i][j]; }

static const double *cursor;
static double peek() { return *cursor; }
static double take() { return *cursor++; }

double rounding_errors(int n, const double *a) {
    double sum = 0, error = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) {
        double product = a[i] / 3 * a[i];
        sum += a[i] * a[i];
        error += fma(a[i] / 3, a[i], -product);
    }
    return sum + 1e17 * error;
}

int main() {
    watch(shared.all, 21), watch(table[0], 600), watch(x, 30), watch(y, 30);
    shift(20), shift(1);
    // expect: refused unknown-call
    for (int j = 0; j < 30; j++) y[0] += at((double (*)[30])table, 1, j) * x[j];
    double s = 0;
    cursor = x;
    // expect: proved dot_product
    for (int i = 0; i < 20; i++) s += peek() * take();
    int k = 0;
    // expect: proved axpy
    for (double item : table[k]) y[k++] += 2 * item;
    show(s), show(rounding_errors(30, x));
}
