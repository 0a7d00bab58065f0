/* A nest of 32 iterations, called often. */
__attribute__((noinline)) static double dot(long n, const double *x, const double *y)
{
    double sum = 0;
    for (long k = 0; k < n; k++)
        sum += x[k] * y[k];
    return sum;
}

void run(long n, double *a, double *b, double *c, const int *to)
{
    long width = n < 32 ? n : 32;
    for (long i = 0; i < n * n / width; i++)
        c[i] = dot(width, a + i * width, b);
}
