void run(long n, double *a, double *b, double *c, const int *to)
{
    for (long i = 1; i < n * n; i++)
        c[i] = 0.5 * c[i - 1] + a[i];
}
