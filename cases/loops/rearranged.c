/* Loops that threads can share once they are rearranged, and some that only look like them. */
// goal: array_reduction_r
// goal: record_search_r
// goal: scratch_array_r
// goal: prefix_sum_r
#include "support.h"
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct { double x, force; } Atom;

void tally(int n, const unsigned char *bytes, const double *x, int *counts, double *restrict sums) {
    // expect: guarded privatized_loop
    for (int i = 0; i < n; i++) {
        counts[bytes[i] & 7] -= i;
        sums[bytes[i] & 7] += x[i];
    }
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) sums[bytes[i] & 7] = sums[bytes[i] & 7] / 2 + x[i];
}

/* The bins are not bounded. Some lie beyond a thread's copy, and some before it. */
void binned(int n, const double *x, long *middle) {
    // expect openmp: guarded privatized_loop
    // expect cuda opencl: refused carried-dependence
    for (int i = 0; i < n; i++) middle[(int)(x[i] * 70000)] += 2;
}

double repel(int n, Atom *atoms) {
    double energy = 0;
    // expect: guarded privatized_loop
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double d = atoms[i].x - atoms[j].x;
            if (d > 1) continue;
            atoms[i].force += d, atoms[j].force -= d, energy += d * d;
        }
    return energy;
}

void extremes(int n, const double *x, const int *labels) {
    double least = 9, most = -9;
    int first = -1, last = -1, label = 0;
    // expect: guarded privatized_loop
    for (int i = 0; i < n; i++) {
        if (x[i] < least) least = x[i], first = i;
        if (labels[i] != 3 && most <= x[i]) last = i, most = x[i], label = labels[i];
    }
    show(least), show(most), showi(first), showi(last), showi(label);
    // expect openmp: refused carried-dependence
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++)
        if (!(x[i] <= least)) least = x[i], first = i;
    showi(first);
}

void flags(int n, const int *k, int seen, int *is_large) {
    bool is_sorted = true;
    unsigned mixed = 5;
    // expect: guarded parallel_loop
    for (int i = 1; i < n; i++) {
        if (k[i] < k[i - 1]) is_sorted = false;
        if (k[i] == 4) seen = 1;
        if (k[i] > 20) *is_large = 1;
        mixed ^= 77u * (unsigned)k[i];
    }
    showi(is_sorted), showi(seen), showi(mixed);
}

void sweeps(int m, int n, const double *in, double *out, double *work) {
    // expect: guarded privatized_loop
    for (int i = 0; i < m; i++) {
        work[0] = in[i * n];
        for (int j = 1; j < n; j++) work[j] = in[i * n + j] - work[j - 1] / 4;
        for (int j = 0; j < n; j++) out[i * n + j] = work[n - 1 - j];
    }
}

/* What the buffer holds afterwards depends on which rows were passed over. */
void some_sweeps(int m, int n, const double *in, double *out, double *work) {
    // expect: refused carried-dependence
    for (int i = 0; i < m; i++) {
        if (in[i] > 0) continue;
        work[0] = in[i];
        for (int j = 1; j < n; j++) work[j] = in[j] - work[j - 1] / 4;
        out[i] = work[n - 1];
    }
}

void own_buffers(int m, int n, const double *in, double *out) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused unsupported-construct
    for (int i = 0; i < m; i++) {
        double *work = calloc((size_t)n, sizeof *work);
        for (int j = 1; j < n; j++) work[j] = in[i * n + j] - work[j - 1] / 4;
        out[i] = work[n - 1];
        free(work);
    }
}

static double slowly(double v) {
    for (int k = 0; k < 5; k++) v = v * v - 0.5;
    return v;
}

void cumulate(int n, const double *x, double *sums) {
    double state = 0;
    // expect: guarded prefix_sum
    for (int i = 0; i < n; i++) {
        sums[i + 1] = sums[i] + slowly(x[i]);
        if (x[i] > 0) state = state / 2 + slowly(-x[i]);
    }
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) state = slowly(state / 9 + x[i] / 9);
    show(state);
}

/* The diagonal is negative in places, so a step changes its own pivot row. */
void routes(int n, double *d) {
    for (int k = 0; k < n; k++)
        // expect: guarded closure_step
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
}

int main(void) {
    double *x = doubles(300);
    long *bins = calloc(140001, sizeof *bins), weighted = 0;
    tally(opaque(300), (const unsigned char *)doubles(40), x, ints(8), doubles(8));
    binned(opaque(300), x, bins + 70000);
    // expect: guarded parallel_loop
    for (long i = 0; i < 140001; i++) weighted += bins[i] * i;
    showi(weighted), free(bins);
    show(repel(opaque(40), (Atom *)doubles(80)));
    sweeps(opaque(9), 8, x, doubles(72), doubles(8)), some_sweeps(opaque(9), 8, x, doubles(9), doubles(8));
    own_buffers(opaque(9), 8, x, doubles(9));
    cumulate(opaque(300), x, doubles(301)), routes(opaque(7), doubles(49));
    flags(opaque(300), ints(300), 0, NULL), flags(opaque(300), ints(300), 5, NULL);
    flags(opaque(2), (const int[]){0, 21}, 0, ints(1));
    x[3] = x[150] = x[290] = 2, x[5] = x[200] = -2, x[0] = x[151] = not_a_number();
    extremes(opaque(300), x, ints(300));
}
