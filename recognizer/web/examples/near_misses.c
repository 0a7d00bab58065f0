/* Nearly products. Mend one, and watch its verdict change. */
#include <stdio.h>

/* Each element needs the one before it. */
void smooth(int n, double weight, double *x)
{
    for (int i = 1; i < n; i++)
        x[i] += weight * x[i - 1];
}

/* The call sees each partial sum. */
double traced_dot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        sum += x[i] * y[i];
        printf("%g\n", sum);
    }
    return sum;
}

/* It assigns where it should add. */
void last_term(int n, const double *a, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i] = a[i * n + j] * x[j];
}
