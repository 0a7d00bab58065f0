// The form from which parallel loops are made must mean just what the source does.
#include "support.h"
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

struct shape { int columns; };

void multiply_modulo(size_t n, const double *a, const double *b, double p, double *r) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        double high = a[i] * b[i], low = fma(a[i], b[i], -high), q = floor(high / p);
        high = fma(-q, p, high);
        r[i] = high + low;
    }
}

double fused_sum(int n, const double *x) {
    double s = 0;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) s = fma(x[i], cos(x[i]), s);
    return s;
}

void search(size_t n, int limit, const double *x, int *found) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        int count = 0;
        for (int j = 0; j != limit; j++) {
            if (count * count > i) break;
            count++;
        }
        found[i] = count + (x[i] > 0);
    }
}

void flat_search(size_t n, int m, int *found) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        found[i] = 0;
        for (int k = 0; k < m * m; k++) {
            if (k / m + k % m > i) break;
            found[i]++;
        }
    }
}

void sign_extend(size_t n, double *y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = (i << 24) >> 24;
}

void scatter_bits(size_t n, double *y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        unsigned long hash = i * 6364136223846793005ul;
        double weights[4] = {0};
        weights[hash >> 62] = 1;
        y[i] = weights[0] - weights[3];
    }
}

void narrow(int n, const float *in, short *out) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) out[i] = (short)(in[i] * 32767);
}

void history(int n, int m, const double *a, double *d) {
    double rows[2 * m];
    for (int i = 0; i < n; i++) {
        // expect: guarded parallel_loop
        for (int j = 0; j < m; j++) rows[j] = a[i * m + j];
        d[i] = i ? rows[0] - rows[m] : 0;
        rows[m] = rows[0];
    }
}

void ping_pong(int n, const double *a, double *d) {
    double row[4], other[4] = {0};
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) {
        row[0] = a[i];
        d[i] = i ? (a[i] > 0 ? row : other)[1] : 0;
        (a[i] > 2 ? other : row)[1] = a[i];
    }
}

void optional_rows(int n, int pitch, const struct shape *p, const int *used, double *y) {
    for (int i = 0; i < n; i++)
        if (used[i])
            // expect: guarded parallel_loop
            for (int j = 0; j < p->columns; j++) y[i * pitch + j] = j;
}

int main(void) {
    double a[16], b[16], r[16];
    for (int i = 0; i < 16; i++) a[i] = 123456789012.0 + opaque(i), b[i] = 987654321098.0 - i;
    multiply_modulo(16, a, b, 1099511627689.0, r);
    for (int i = 0; i < 16; i++) showi((long)r[opaque(i)]);
    show(fused_sum(100, doubles(100)));

    search(50, 5, doubles(50), ints(50)), search(50, opaque(-1), doubles(50), ints(50));
    flat_search(12, 5, ints(12));
    sign_extend(100, doubles(100));
    scatter_bits(100, doubles(100));

    int n = 200000;
    float *samples = malloc(n * sizeof *samples);
    short *apart = malloc(n * sizeof *apart), *same = (short *)samples;
    for (int i = 0; i < n; i++) samples[i] = opaque(i % 100) / 100.0f;
    narrow(n, samples, apart), narrow(n, samples, same);
    long differences = 0;
    for (int i = 0; i < n; i++) differences += opaque(apart[i] != same[i]);
    showi(differences);
    free(samples), free(apart);

    history(40, 10, doubles(400), doubles(40));
    ping_pong(40, doubles(40), doubles(40));
    int unused[20] = {0};
    optional_rows(20, 4, NULL, unused, doubles(80));
    optional_rows(20, 4, &(struct shape){4}, ints(20), doubles(80));
}
