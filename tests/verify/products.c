/* A product on a block of a larger matrix, and a sum. With an argument, it crashes between them. */
#include <stdlib.h>

void update(int n, int pitch, double beta, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i * pitch + j] *= beta;
            for (int k = 0; k < n; k++) c[i * pitch + j] += a[i * n + k] * b[k * n + j];
        }
}

double dot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i] * y[i];
    return sum;
}

static double *numbers(int count)
{
    double *values = malloc(count * sizeof *values);
    for (int i = 0; i < count; i++) values[i] = rand() / (double)RAND_MAX - 0.5;
    return values;
}

int main(int argc, char **argv)
{
    /* No data region follows a pointer, so each call makes its own copies. */
    __typeof__(update) *step = update;
    for (int round = 0; round < 3; round++)
        step(12, 15, 0.5, numbers(144), numbers(144), numbers(180));
    if (argc > 1) abort();
    return dot(300, numbers(300), numbers(300)) > 300;
}
