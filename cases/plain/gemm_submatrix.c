// Bounds that start above zero and include their end.
// goal: matrix_matrix_r
#include "support.h"

static double a[48][48], b[48][48], c[48][48];

void trailing(int first, int last) {
    // expect: proved matrix_matrix_product
    for (int i = first; i <= last; i++)
        for (int j = 1; j <= 30; j++)
            for (int k = 2; k < last - 3; k++)
                c[i][j] = c[i][j] + a[i][k] * b[k - 1][j + 2];
}

int main(void) {
    watch(a[0], 48 * 48), watch(b[0], 48 * 48), watch(c[0], 48 * 48);
    trailing(opaque(5), opaque(44));
}
