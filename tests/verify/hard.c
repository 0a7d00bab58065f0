/* Rewrites that are right, on data and in shapes that invite a false alarm. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define N 200

static double x[N], ones[N], matrix[N * N], product[N * N];
volatile double sink;

double cancelling(int n, const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

double partial_sums(int n, const double *a, const double *b)
{
    double even = 1, odd = 2;
    for (int i = 0; i < n; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    return even + odd;
}

int overlapping(int n, const double *a, const double *b, double *c)
{
    int i, j, k;
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
            c[i * n + j] = tanh(c[i * n + j]);
        }
    return i;
}

void row_table(int n, double **a, const double *v, double *restrict y)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i][j] * v[j];
}

void solve(int n, const double *restrict l, double *restrict b)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) b[i] -= l[i * n + j] * b[j];
        b[i] /= l[i * n + i];
L10:;
    }
}

void switching(char mode, int n, const double *a, double *restrict y)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            switch (mode) {
            case 'N': y[i] += a[i * n + j] * a[j]; break;
            default: y[i] += a[j * n + i] * a[j];
            }
}

double never_called(int n, const double *a)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * a[i];
    return sum;
}

static void *work(void *unused)
{
    for (int round = 0; round < 50; round++) sink = cancelling(N, x, ones);
    return unused;
}

int main(void)
{
    double *rows[N], y[N];
    pthread_t threads[2];
    for (int i = 0; i < N; i++) {
        /* In this order every partial sum is exact; in the library's, the ones are lost. */
        x[i] = i == 0 ? 1e17 : i == 1 ? -1e17 : 1;
        ones[i] = y[i] = 1;
        rows[i] = malloc(N * sizeof(double));
        for (int j = 0; j < N; j++) rows[i][j] = matrix[i * N + j] = sin(i * N + j) + 9 * (i == j);
    }
    sink = partial_sums(N, matrix, ones);
    row_table(N, rows, matrix, y);
    switching('N', N, matrix, y);
    solve(N, matrix, y);
    matrix[3] = NAN, matrix[70] = INFINITY;
    sink = overlapping(40, matrix, matrix, product) + overlapping(40, matrix, product, product);
    if (fork() == 0) {
        work(NULL);
        _exit(0);
    }
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    wait(NULL);
    return 0;
}
