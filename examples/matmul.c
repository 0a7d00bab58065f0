/* A textbook matrix product on fixed arrays. Prints its time, and writes the result to a file. */
#include <stdio.h>
#include <time.h>

#define N 800

static double a[N][N], b[N][N], c[N][N];

static void multiply(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            c[i][j] = 0;
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec + now.tv_nsec / 1e9;
}

/* Whole numbers, so that the sums are exact in any order. */
static double element(int place)
{
    return place % 23 - place % 7;
}

int main(int argc, char **argv)
{
    FILE *result = argc == 2 ? fopen(argv[1], "wb") : NULL;
    if (!result) {
        fputs("usage: matmul RESULT_FILE\n", stderr);
        return 2;
    }
    for (int i = 0; i < N * N; i++) {
        a[i / N][i % N] = element(i);
        b[i / N][i % N] = element(3 * i + 1);
    }
    double start = seconds();
    multiply();
    printf("%.6f\n", seconds() - start);
    return fwrite(c, sizeof c, 1, result) != 1 || fclose(result) != 0;
}
