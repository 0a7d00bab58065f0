// An unbraced if/else around the nest, comments inside it, and user names that headers also use.
#include "support.h"

#define SIDE 33

static void square(int I, const double *handle, const double *alpha, double *complex, int enabled) {
    if (enabled)
        // expect: guarded matrix_matrix_product
        for (int i = 0; i < I; i++) /* rows: größe × größe */
            for (int j = 0; j < SIDE; j++) // columns */ and more
                for (int k = 0; k < SIDE; k++)
                    complex[i * SIDE + j] += handle[i * SIDE + k] * \
                        alpha[k * SIDE + j];
    else
        complex[0] = -1;
}

int main(void) {
    square(SIDE, doubles(SIDE * SIDE), doubles(SIDE * SIDE), doubles(SIDE * SIDE), opaque(1));
    square(SIDE, doubles(SIDE * SIDE), doubles(SIDE * SIDE), doubles(SIDE * SIDE), opaque(0));
}
