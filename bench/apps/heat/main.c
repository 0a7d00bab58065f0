/* Lets heat spread over a SIZE x SIZE plate by explicit steps, and takes a residual every 50.
 *
 * on a CPU: 600 1000
 * on a GPU: 350 5120
 * small: 101 24
 */
#define _POSIX_C_SOURCE 199309L
#include "data.h"
#include "stencil.h"

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    int n = size + 2;
    double *a = speckled_plate(n), *b = cold_plate(n);

    double start = now(), residuals = 0.0;
    for (int t = 1; t <= steps; t++) {
        step(n, a, b);
        if (t % CHECK_EVERY == 0)
            residuals += residual(n, a, b);
        double *swap = a;
        a = b;
        b = swap;
    }
    report(n, a, residuals, now() - start);
    return 0;
}
