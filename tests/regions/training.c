/* Training steps with column sums, a scatter and causal mixing by heads. All numbers stay small
 * integers, so the output is exact. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWO sqrtf(4.0f)

static void scatter(int rows, int n, const int *key, const float *x, float *table) {
    for (int r = 0; r < rows; r++)
        for (int i = 0; i < n; i++)
            table[key[r] * n + i] += x[r * n + i];
}

static void center(int batches, int times, int n, const float *x, float *y, float *sums) {
    for (int b = 0; b < batches; b++)
        for (int t = 0; t < times; t++) {
            int row = b * times + t;
            float total = 0;
            for (int i = 0; i < n; i++)
                total += x[row * n + i];
            for (int i = 0; i < n; i++) {
                float twice = TWO * x[row * n + i];
                sums[i] += twice;
                y[row * n + i] = fmodf(twice + total + t, 7);
            }
        }
}

static void mix(int batches, int times, int heads, int n, const float *y, float *x) {
    for (int b = 0; b < batches; b++)
        for (int t = 0; t < times; t++)
            for (int h = 0; h < heads; h++)
                for (int u = 0; u <= t; u++)
                    for (int i = 0; i < n; i++) {
                        float *to = x + ((b * times + u) * heads + h) * n;
                        to[i] = fmodf(2 * to[i] + y[((b * times + t) * heads + h) * n + i], 5);
                    }
}

/* Not by columns: each term needs a sum over its whole row. */
static void weigh(int rows, int n, const float *x, float *sums) {
    for (int r = 0; r < rows; r++) {
        float total = 0;
        for (int i = 0; i < n; i++)
            total += x[r * n + i];
        for (int i = 0; i < n; i++)
            sums[i] += fmodf(total, 3);
    }
}

/* Nor this: neighbouring columns meet. */
static void smear(int rows, int n, const int *key, const float *x, float *table) {
    for (int r = 0; r < rows; r++)
        for (int i = 0; i < n; i++)
            table[key[r] + i] += x[r * n + i];
}

int main(void) {
    int steps = atoi(getenv("STEPS")), n = atoi(getenv("WIDTH")), rows = 3 * 4;
    int *key = malloc(rows * sizeof *key);
    float *x = calloc(2 * (rows + 3) * n, sizeof *x), *y = x + rows * n;
    float *table = y + rows * n, *sums = table + 5 * n;
    for (int r = 0, last = 0; r < rows; r++)
        key[r] = r * r % 25 / 5, last = (last * last + r) % n, x[r * n + last] = r;
    for (int step = 0; step < steps; step++) {
        center(3, 4, n, x, y, sums);
        mix(3, 4, 2, n / 2, y, x);
        if (step > 0)
            memset(table, 0, 5 * n * sizeof *table);
        scatter(rows - 2 * step, n, key + 2 * step, x, table); /* over a range that varies */
        if (step == 0) {
            weigh(rows, n, x, sums);
            smear(rows, n, key, x, table);
        }
    }
    for (int i = 0; i < 2 * (rows + 3) * n; i++)
        printf("%g ", x[i]);
    free(key);
    free(x);
    return 0;
}
