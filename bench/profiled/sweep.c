void run(long n, double *a, double *b, double *c, const int *to)
{
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            c[i * n + j] = 0.25 * (c[(i - 1) * n + j] + c[i * n + j - 1] + c[i * n + j + 1]
                + c[(i + 1) * n + j]);
}
