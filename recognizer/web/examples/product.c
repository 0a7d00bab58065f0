/* Two products. The second needs a test that its arrays lie apart. */
#include <stdio.h>

#define N 400

static double a[N][N], b[N][N], c[N][N];

static void multiply_arrays(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            c[i][j] = 0;
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

void multiply(int n, const double *x, const double *y, double *z)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += x[i * n + k] * y[k * n + j];
            z[i * n + j] = sum;
        }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = (i + 2 * j) % 7;
            b[i][j] = (3 * i + j) % 5;
        }
    multiply_arrays();
    multiply(N, &c[0][0], &b[0][0], &a[0][0]);
    printf("%.0f\n", a[3][5]);
    return 0;
}
