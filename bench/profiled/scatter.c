void run(long n, double *a, double *b, double *c, const int *to)
{
    for (long i = 0; i < n * n; i++)
        c[to[i]] += a[i];
}
