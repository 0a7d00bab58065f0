// Forms that a compiler, a device or another build would trip over.
#include <math.h>

#include "support.h"

#define FOR(i, n) for ((i) = 0; (i) < (n); (i)++)

enum channel { FIRST, LAST = 40 };
struct gain {
    double factor, offset;
};
static union {
    double real[64];
    long bits[64];
} punned;
static __thread int depth;
static double level = 2;

void headers(int n, const double *x, double *y) {
    int i;
    // expect: guarded parallel_loop
    FOR(i, n) y[i] = x[i] * x[i] * level;
    // expect: guarded parallel_loop
    for (enum channel c = FIRST; c < LAST; c++) y[c] += sin(x[c]);
}

void own_depth(int n, double *y) {
    // expect: guarded parallel_loop
    // expect openmp: refused unsupported-construct
    for (int i = 0; i < n; i++) y[i] = sin(y[i]) + depth;
}

void reserved_names(int n, double not_eq, double FLT_MAX, double *get_global_id) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) get_global_id[i] = not_eq * sin(get_global_id[i]) + FLT_MAX;
}

void optional_gain(int n, const struct gain *gain, double *y) {
    // expect: refused conditional-read
    // expect openmp: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = gain ? gain->factor * y[i] : y[i] + 1;
}

double largest_finite(int n, const double *x) {
    double top = -INFINITY;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) top = fmax(top, isfinite(x[i]) && !isnan(x[i]) ? x[i] : -INFINITY);
    return top;
}

/* A NaN replaces the largest so far, and the next value replaces the NaN. */
double forgets_at_a_nan(int n, const double *x) {
    double top = 0;
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) top = top > sin(x[i]) ? top : sin(x[i]);
    return top;
}

long through_a_union(int n) {
    long seen = 0;
    for (int t = 0; t < 5; t++) {
        // expect: guarded parallel_loop
        for (int i = 0; i < n; i++) punned.real[i] = fabs(punned.real[i]) + 1;
        seen += punned.bits[3] >> 50;
    }
    // expect: guarded parallel_loop
    for (int i = 0; i < n - 1; i++) punned.bits[i + 1] = punned.real[i] > 0 ? 0 : 1L << 62;
    return seen + punned.bits[n - 1] / 7 + punned.bits[n - 2];
}

int counter_from_an_array(int *start, double *y) {
    int k = 0;
    for (int t = 0; t < 5; t++) {
        // expect: guarded parallel_loop
        for (int i = 0; i < 30; i++) start[i] = start[i] * start[i] % 7 + 1;
        // expect: guarded parallel_loop
        for (k = start[0]; k < start[0] + 20; k++) y[k - start[0]] += sin(k);
    }
    return k;
}

#define FIVE(each, s) each(s##1, 1), each(s##2, 2), each(s##3, 3), each(s##4, 4), each(s##5, 5)
#define ALL(each) FIVE(each, a), FIVE(each, b), FIVE(each, c), FIVE(each, d), FIVE(each, e)
#define START(sum, k) sum = k
#define ADD(sum, k) t = k - t / 2, sum += t
#define SHOW(sum, k) show(sum)

/* A tree for each of 25 sums would not fit in a GPU's shared memory. */
void many_sums(int n, const double *x) {
    double ALL(START);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        double t = sin(x[i]);
        ALL(ADD);
    }
    ALL(SHOW);
}

#define LONG 7

void names_like_keywords(int n, double default_, double *x) {
    int i = 0;
    // expect: guarded parallel_loop
    while (i < n) {
        double short_ = x[i] / LONG;
        x[i++] = short_ < 0 ? default_ : short_;
    }
}

void stride_never_taken(int n, long far, double *x, const int *k) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++)
        if (k[i] > 99) x[i * far] = 2;
}

void comma_in_the_start(int n, double *y) {
    int i;
    // expect: guarded parallel_loop
    for (i = 0, (void)n; i < n; i++) y[i] = sin(y[i]);
}

void store_moves_its_target(int n, const int *k, double *y) {
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) {
        int next[3];
        next[0] = 0, next[1] = 5, next[2] = 6;
        y[i] = next[next[0]] = 1 + (k[i] & 1);
    }
}

int main(void) {
    int n = opaque(64);
    struct gain gain = {2, 1};
    double *x = doubles(n);
    headers(n, x, doubles(n));
    names_like_keywords(n, 3, doubles(n));
    stride_never_taken(n, 1, doubles(n), ints(n));
    stride_never_taken(n, 1L << 58, doubles(1), ints(n));
    comma_in_the_start(n, doubles(n));
    store_moves_its_target(n, ints(n), doubles(n));
    depth = 3;
    own_depth(n, doubles(n));
    reserved_names(n, 2, 3, doubles(n));
    optional_gain(n, &gain, doubles(n));
    optional_gain(n, 0, doubles(n));
    x[5] = not_a_number(), x[9] = INFINITY;
    show(largest_finite(n, x));
    show(forgets_at_a_nan(12, x));
    showi(through_a_union(n));
    showi(through_a_union(2));
    showi(counter_from_an_array(ints(30), doubles(20)));
    many_sums(600, doubles(600));
}
