// goal: matrix_matrix_r
#include "support.h"

typedef double real;
typedef struct { int height, width, pitch; real *cells; } Grid;
#define AT(g, r, c) ((g)->cells[(r) * (g)->pitch + (c)])
#define EACH(v, n) for (int v = 0; v < (n); v++)

void multiply(Grid *out, const Grid *a, const Grid *b) {
    // expect: guarded matrix_matrix_product
    EACH(r, a->height) EACH(c, b->width) {
        AT(out, r, c) = 0;
        EACH(t, a->width) AT(out, r, c) += AT(a, r, t) * AT(b, t, c);
    }
}

int main(void) {
    Grid a = {37, 41, 44, doubles(37 * 44)}, b = {41, 29, 32, doubles(41 * 32)};
    Grid out = {37, 29, 30, doubles(37 * 30)};
    multiply(&out, &a, &b);
}
