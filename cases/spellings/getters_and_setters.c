// goal: matrix_matrix_r
#include "support.h"

struct table { int rows, cols; double *v; };
static inline double get(const struct table *t, int r, int c) { return t->v[r * t->cols + c]; }
static void put(struct table *t, int r, int c, double value) { t->v[r * t->cols + c] = value; }

void multiply(struct table a, struct table b, struct table *out) {
    // expect: guarded matrix_matrix_product
    for (int r = 0; r < a.rows; r++)
        for (int c = 0; c < b.cols; c++) {
            double sum = 0;
            for (int t = 0; t < a.cols; t++) sum += get(&a, r, t) * get(&b, t, c);
            put(out, r, c, sum);
        }
}

int main(void) {
    struct table a = {37, 41, doubles(37 * 41)}, b = {41, 29, doubles(41 * 29)};
    struct table out = {37, 29, doubles(37 * 29)};
    multiply(a, b, &out);
}
