// What stays a loop beside a call must mean what it did, in its new scope and with its old header.
#include "support.h"
#include <stdint.h>

enum { top = 3 };
struct Stats { long flops; };

static double clip(double v) {
    double limit = v;
    if (v > 0.5) limit = 0.5;
    return limit;
}

static double cap(double v) {
    double top = v;
    if (v > 0.5) top = 0.5;
    return top;
}

struct Filter {
    double limit = 3;

    double member_named_as_a_helpers_local(int n, const double *x, double *z, double *w) {
        double s = 0;
        // expect: guarded dot_product
        for (int i = 0; i < n; i++) {
            w[i] = clip(x[i]);
            z[i] = limit * x[i];
            s += x[i] * x[i];
        }
        return s;
    }
};

double enumerator_named_as_a_helpers_local(int n, const double *x, double *z, double *w) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        w[i] = cap(x[i]);
        z[i] = top * x[i];
        s += x[i] * x[i];
    }
    return s;
}

double enumerator_named_as_a_counter(int n, const double *x, double *z) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        double t = top * x[i];
        for (int top = 0; top < 3; top++) z[3 * i + top] = t;
        s += x[i] * x[i];
    }
    return s;
}

double size_of_a_temporary(int n, const double *x, double *z) {
    double s = 0;
    char t = 1;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        double t = x[i];
        z[i] = sizeof t;
        s += t * x[i];
    }
    return s + t;
}

typedef int cell;

double own_type(int n, const double *x, double *z) {
    double s = 0;
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) {
        typedef bool cell;
        z[i] = (cell)x[i];
        s += x[i] * x[i];
    }
    return s + (cell)s;
}

#define TICK(by) (marks[__COUNTER__] += (by))

double numbered(int n, const double *x, int *marks) {
    double s = 0;
    // expect: refused macro
    for (int i = 0; i < n; i++) {
        TICK(1);
        s += x[i] * x[i];
    }
    TICK(7);
    return s;
}

double store_in_the_header(int n, const double *x, double *z, Stats *stats) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; ++i, stats->flops += 2) {
        z[i] = 2 * x[i];
        s += x[i] * x[i];
    }
    return s;
}

int counter_restored(int n, int j, const double *a, const double *x, double *y, double *z) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        int kept = j;
        for (j = 0; j < n; j++) {
            z[i * n + j] = 1 + a[i * n + j];
            y[i] += a[i * n + j] * x[j];
        }
        j = kept;
    }
    return j;
}

double loads_that_cancel(int n, const double *x, int *counts, const int *seen, int *growth) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        int before = seen[i];
        counts[i] += 1;
        growth[i] = seen[i] - before;
        s += x[i] * x[i];
    }
    return s;
}

double hashes(int n, const double *x, const uint8_t *key, uint64_t hash, uint64_t seed) {
    double s = 0;
    // expect: proved dot_product
    for (; n > 0; n--, x++) {
        hash = hash * 33 + *key++;
        seed += 0x9E3779B97F4A7C15u;
        s += *x * *x;
    }
    showi(hash % 1000003), showi(seed % 1000003);
    return s;
}

double timestamps(int n, double *x, const long *t, long start, long rate, double *z) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        long elapsed = t[i] - start;
        z[i] = elapsed * elapsed;
        s += x[i] * x[i];
    }
    long end = t[3];
    // expect: proved scale
    for (int i = 0; i < n; i++) x[i] *= (end - start) * rate;
    return s;
}

int main() {
    double *x = doubles(40);
    show(Filter().member_named_as_a_helpers_local(40, x, doubles(40), doubles(40)));
    show(enumerator_named_as_a_helpers_local(40, x, doubles(40), doubles(40)));
    show(enumerator_named_as_a_counter(40, x, doubles(120)));
    show(size_of_a_temporary(40, x, doubles(40)));
    show(own_type(40, x, doubles(40)));
    show(numbered(40, x, ints(4)));
    Stats stats = {0};
    show(store_in_the_header(40, x, doubles(40), &stats));
    showi(stats.flops);
    showi(counter_restored(20, 7, doubles(400), x, doubles(20), doubles(400)));
    int *counts = ints(40);
    show(loads_that_cancel(40, x, counts, counts, ints(40)));
    show(loads_that_cancel(40, x, counts, ints(40), ints(40)));
    const uint8_t key[] = "the quick brown fox jumps over the lazy dog";
    show(hashes(40, x, key, 5381, 5));
    long t[40];
    for (int i = 0; i < 40; i++) t[i] = 1700000000000000000 + opaque(i);
    show(timestamps(40, x, t, t[0], 1000, doubles(40)));
}
