// What is left around a call keeps the user's comments, temporaries and subscripts.
// flags: -Wall -Wextra -Wpedantic -Werror
#include "support.h"
#include <math.h>

void layer(int m, int n, int p, const float *x, const float *w, const float *bias, float *y, float *seen) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) { // one sample
        const float *in = x + i * p, *gain = bias + n;
        float *out = y + i * n;
        /* Each unit has a bias,
         * and then a gain. */
        for (int j = 0; j < n; j++) {
            float level = bias[j]; // start from the bias
            for (int k = 0; k < p; k++) level += in[k] * w[k * n + j]; // the weighted sum
            // The logistic function.
            const float e = expf(-level);
            const int at = i * n + j;
            out[j] = gain[j] / (1 + e);
            if (e > 1) seen[at] = e;
            else seen[at] = 0;
        }
    }
}

// In the old style, and with a temporary that the same statements use before and after a store.
double old_style(int m, int n, const double *x, double *y, double *z) {
    int i, j, at;
    double sum = 0, t;
    for (i = 0; i < m; i++)
        // expect: guarded dot_product
        for (j = 0; j < n; j++) {
            at = i * n + j;
            t = y[at] + 1; /* before the store */
            sum += x[at] * x[at];
            y[at] = t * t;
            {
                double half = y[at] / 2;
                z[at] = half * (t - half);
            }
        }
    return sum;
}

// The inner `row` is another pointer than the outer one, and `scale` is read after the nest.
double hidden(int m, int n, const double *a, const double *x, double *y, double *b) {
    double scale = 0;
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        double *row = b + i * n;
        y[i] = 0;
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
        scale = 2 * y[i];
        for (int j = 0; j < n; j++) {
            row[j] *= scale;
            {
                double *row = b + (m + i) * n;
                row[j] -= scale;
            }
        }
    }
    return scale;
}

int main(void) {
    layer(30, 20, 25, floats(750), floats(500), floats(40), floats(600), floats(600));
    show(old_style(30, 20, doubles(600), doubles(600), doubles(600)));
    show(hidden(30, 20, doubles(600), doubles(20), doubles(30), doubles(1200)));
    return 0;
}
