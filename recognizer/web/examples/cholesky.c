/* Algorithms of several statements, known by their dependences. */
#include <math.h>
#include <stdio.h>

#define N 300

static double a[N][N], x[N];

static void factorize(void)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] /= a[j][j];
        }
        for (int k = 0; k < i; k++)
            a[i][i] -= a[i][k] * a[i][k];
        a[i][i] = sqrt(a[i][i]);
    }
}

static void substitute(void)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < i; j++)
            x[i] -= a[i][j] * x[j];
        x[i] /= a[i][i];
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = i == j ? N : 1;
    x[0] = N;
    factorize();
    substitute();
    printf("%.6f\n", x[N - 1]);
    return 0;
}
