/* No library has a stencil, but threads can share it. Try openmp too. */
#include <stdio.h>

#define N 1000

static float now[N][N], next[N][N];

static void diffuse(int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                next[i][j] = 0.25f * (now[i - 1][j] + now[i + 1][j] +
                                      now[i][j - 1] + now[i][j + 1]);
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                now[i][j] = next[i][j];
    }
}

int main(void)
{
    now[N / 2][N / 2] = 1000;
    diffuse(20);
    printf("%.3f\n", now[N / 2][N / 2]);
    return 0;
}
