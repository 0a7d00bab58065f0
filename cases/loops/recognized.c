/* Products, sums and searches go to the tuned kernels if their types allow. */
#include <stdlib.h>

#include "support.h"

static void integer_product(int n, int scale, const int *a, const int *b, int *c)
{
    // expect cuda opencl: guarded matrix_matrix_product
    // expect openmp: guarded parallel_loop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (int k = 0; k < n; k++) c[i * n + j] += scale * a[i * n + k] * b[j * n + k];
        }
}

/* The results stay on the device from step to step. */
static void powers(int n, int steps, const double *a, double *now, double *next)
{
    for (int step = 0; step < steps; step++) {
        // expect cuda opencl: guarded matrix_vector_product
        // expect openmp: guarded parallel_loop
        for (int i = 0; i < n; i++) {
            next[i] *= 0.5;
            for (int j = 0; j < n; j++) next[i] += a[j * n + i] * now[j];
        }
        double *old = now;
        now = next;
        next = old;
    }
}

static unsigned long wrapping_dot(int n, const unsigned long *x, const unsigned long *y)
{
    unsigned long sum = 7;
    // expect cuda opencl: proved dot_product
    // expect openmp: guarded parallel_loop
    for (int i = 0; i < n; i++) sum -= x[i] * y[n - 1 - i];
    return sum;
}

static int magnitudes(int n, const int *x)
{
    int sum = 0;
    // expect cuda opencl: proved reduction
    // expect openmp: guarded parallel_loop
    for (int i = 0; i < n; i++) sum += abs(x[i]);
    return sum;
}

/* The products wrap around in fewer bits than the sum does. */
static long mixed_widths(int n, const int *x, const int *y)
{
    long sum = 0;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) sum += (unsigned)x[i] * (unsigned)y[i];
    return sum;
}

static int last_smallest(int n, const int *x)
{
    int at = 0;
    // expect cuda opencl: proved min_search
    // expect openmp: guarded privatized_loop
    for (int i = 0; i < n; i++)
        if (x[i] <= x[at]) at = i;
    return at;
}

/* The comparison is unsigned, so a negative element wins. */
static int unsigned_order(int n, const long *x)
{
    unsigned long best = 0;
    int at = -1;
    // expect cuda opencl: proved max_search
    // expect openmp: guarded privatized_loop
    for (int i = 0; i < n; i++)
        if (x[i] > best) {
            best = x[i];
            at = i;
        }
    return at;
}

int main(void)
{
    const int *small = ints(4);
    const long values[] = {small[0], 50, -20, -30, small[1] + 60};
    const unsigned long large[] = {-3ul / 7, 1ul << 63, -5ul / 3, 11};
    integer_product(19, opaque(3), ints(361), ints(361), ints(361));
    powers(21, 5, doubles(441), doubles(21), doubles(21));
    showi((long)(wrapping_dot(opaque(4), large, large) % 1000003));
    showi(magnitudes(700, ints(700)));
    showi(mixed_widths(70, ints(70), ints(70)));
    showi(last_smallest(700, ints(700)));
    showi(unsigned_order(opaque(5), values));
    return 0;
}
