// Members that share memory or a name, rows of another length, an array that only looks like
// scratch, and operands that are evaluated just once.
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

struct Base { int count; };
struct Derived : Base {
    int count;
    double squares() {
        double s = 0;
        // expect: proved dot_product
        for (int i = 0; i < static_cast<Base *>(this)->count; i++) s += x[i] * x[i];
        return s;
    }
};

void keep_adding(int n, const double *a, double *out) {
    double total[20];
    for (int round = 0; round < 3; round++) {
        showi(round);
        // expect: guarded matrix_vector_product
        for (int i = 0; i < n; i++) {
            if (round == 0) total[i] = 0;
            for (int j = 0; j < n; j++) total[i] += a[i * n + j] * x[j];
            out[i] = total[i];
        }
    }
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
    keep_adding(20, doubles(400), doubles(20)), show(Derived{{20}, 30}.squares());
    show(s), show(rounding_errors(30, x));
}
