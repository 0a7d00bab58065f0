// goal: triangular_contraction_r
// goal: softmax_gradient_r
// goal: formed_product_r
#include "support.h"
#include <math.h>

typedef double real;

/* Queries, keys and values lie side by side in each row of x. */
void attend(int heads, int n, int size, const float *x, float *weights, float *out) {
    const int width = heads * size;
    // expect: guarded triangular_contraction
    for (int t = 0; t < n; t++)
        for (int h = 0; h < heads; h++) {
            const float *query = x + t * 3 * width + h * size;
            float *row = weights + (h * n + t) * n, total = 0;
            for (int u = 0; u <= t; u++) {
                float score = 0;
                for (int e = 0; e < size; e++) score += query[e] * x[u * 3 * width + width + h * size + e];
                row[u] = score * 0.25f;
            }
            for (int u = 0; u <= t; u++) total += row[u] = expf(row[u]);
            for (int u = 0; u <= t; u++) row[u] /= total;
            for (int e = 0; e < size; e++) {
                float mixed = 0;
                for (int u = 0; u <= t; u++) mixed += row[u] * x[u * 3 * width + 2 * width + h * size + e];
                out[t * width + h * size + e] = mixed;
            }
        }
}

void gradient(int heads, int n, int size, double scale, double p[heads][n][n], double dp[heads][n][n],
              double ds[heads][n][n], double q[heads][n][size], double dk[heads][n][size]) {
    // expect: guarded softmax_gradient triangular_contraction
    for (int h = 0; h < heads; h++)
        for (int t = 0; t < n; t++) {
            for (int u = 0; u <= t; u++)
                for (int v = 0; v <= t; v++)
                    ds[h][t][v] += p[h][t][u] * ((u == v ? 1 : 0) - p[h][t][v]) * dp[h][t][u];
            for (int u = 0; u <= t; u++)
                for (int e = 0; e < size; e++) dk[h][u][e] += scale * ds[h][t][u] * q[h][t][e];
        }
}

void jacobian(int n, const real *p, const real *d, real *y) {
    // expect: guarded softmax_gradient
    for (int i = 0; i < n; i++) {
        y[i] = 0;
        for (int j = 0; j < n; j++) y[i] += (i == j ? p[i] * (1 - p[i]) : -p[i] * p[j]) * d[j];
    }
}

void above_diagonal(int n, int m, real **a, real **b, real **c) {
    // expect: guarded triangular_contraction
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            for (int k = 0; k < m; k++) c[i][j] -= a[i][k] * b[k][j];
}

/* The first row has no terms, and is still cleared. One matrix serves the whole batch. */
void earlier_rows(int count, int n, int m, const double *a, const double *b, double *c) {
    // expect: guarded triangular_contraction
    for (int s = 0; s < count; s++)
        for (int i = 0; i < n; i++)
            for (int k = 0; k < m; k++) {
                c[(s * n + i) * m + k] = 0;
                for (int j = 0; j < i; j++) c[(s * n + i) * m + k] += a[i * n + j] * b[(s * n + j) * m + k];
            }
}

void covariance(int samples, int traits, double **x, const double *mean, double **c) {
    // expect: guarded formed_product
    for (int i = 0; i < traits; i++)
        for (int j = i; j < traits; j++) {
            double sum = 0;
            for (int s = 0; s < samples; s++) sum += (x[s][i] - mean[i]) * (x[s][j] - mean[j]);
            c[i][j] = c[j][i] = sum / (samples - 1);
        }
}

void scatter(int samples, int traits, const float *x, const float *mean, const float *weight, float *c) {
    // expect: guarded formed_product
    for (int s = 0; s < samples; s++)
        for (int i = 0; i < traits; i++) {
            const float offset = x[s * traits + i] - mean[i];
            for (int j = 0; j < traits; j++)
                c[i * traits + j] += weight[s] * offset * (x[s * traits + j] - mean[j]) / samples;
        }
}

void rectified(int m, int n, int p, const real *x, const real *w, real *y) {
    // expect: guarded formed_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            real sum = 0;
            for (int k = 0; k < p; k++) sum += (x[i * p + k] > 0 ? x[i * p + k] : 0) * w[k * n + j];
            y[i * n + j] = sum;
        }
}

int main(void) {
    const int n = opaque(70), size = opaque(6);
    attend(opaque(2), n, size, floats(70 * 36), floats(2 * 70 * 70), floats(70 * 12));
    for (int tiny = 0; tiny < 2; tiny++) {
        double *q = doubles(2 * 20 * 6);
        if (tiny) q[7] = 1e300;
        gradient(opaque(2), opaque(20), size, tiny ? 1e-300 : 0.5, (void *)doubles(800), (void *)doubles(800),
                 (void *)doubles(800), (void *)q, (void *)doubles(2 * 20 * 6));
    }
    double *large = doubles(30);
    large[4] = 50;
    jacobian(opaque(30), doubles(30), large, doubles(30));
    above_diagonal(n, size, rows(70, 6), rows(6, 70), rows(70, 70));
    double *b = doubles(2 * 70 * 6);
    b[40 * 6 + 1] = not_a_number();
    earlier_rows(opaque(2), n, size, doubles(70 * 70), b, doubles(2 * 70 * 6));
    covariance(opaque(15), opaque(11), rows(15, 11), doubles(11), rows(11, 11));
    scatter(opaque(15), opaque(11), floats(15 * 11), floats(11), floats(15), floats(11 * 11));
    rectified(opaque(9), opaque(10), opaque(11), doubles(99), doubles(110), doubles(90));
}
