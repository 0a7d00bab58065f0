void run(long n, double *a, double *b, double *c, const int *to)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (long k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
}
