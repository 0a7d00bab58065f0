/* What a thread keeps for itself: its copies, its counter and its share of a total. */
#include "support.h"
#include <limits.h>
#include <math.h>
#include <pthread.h>

static long evaluations;
static double *out, latest;
static int cursor;

static double counted(double x) { evaluations++; return x * x; }
static void emit(double v) { *out++ = v; }
static void put(double *y, double v) { y[cursor++] = v; }
static double twice(double x) { latest = x + 1; return latest * latest; }
static double ticket(double x) { static int calls; return x + calls++; }

void helpers(int n, const double *restrict x, double *restrict y, double *restrict z) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = counted(x[i]);
    out = z;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) emit(x[i] * x[i] + y[i]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) put(z + n, x[i] / 3);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] += twice(x[i]);
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) y[i] += ticket(x[i]);
    showi(evaluations), showi(out - z), showi(cursor), show(latest);
}

struct Filter { int level; };

void total_feeds_itself(struct Filter *f, int n, const int *x, int *k) {
    int s = 3;
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) f->level += x[i] - f->level / 8;
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) k[0] += x[k[0] & 7] + x[i];
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) s += x[(s & 3) + i / 2];
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++)
        if (x[i] + k[1] % 5 > k[1]) k[1] = x[i] + k[1] % 5;
    showi(f->level), showi(s);
}

static long deep(long v, int depth) { return depth ? deep(v, depth - 1) : v; }

void signed_shares(int n, const int *x, const long *wide, struct Filter *f) {
    int s = -2000000000, count = 0;
    long t = LONG_MIN + 1, u = t;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) s += x[i] | 1, t = t + wide[i] * (i < 9);
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: guarded reduction
    for (int i = 0; i < n; i++) f->level += x[i];
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) count += x[i] > 0;
    /* recognize: parallel */
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused unsupported-construct
    for (int i = 0; i < n; i++) {
        long term = deep(wide[i], 2);
        u += term;
    }
    showi(s), showi(t), showi(u), showi(count), showi(f->level);
}

double product(int n, const double *x) {
    double p = 1;
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) p *= x[i];
    return p;
}

enum Level { LOW, MID, HIGH };

void extremes(int n, const double *x, const enum Level *levels) {
    double top = -INFINITY, bottom = INFINITY;
    enum Level worst = LOW;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        if (x[i] > top) top = x[i];
        bottom = fmin(bottom, -x[i]);
        if (levels[i] > worst) worst = levels[i];
    }
    showi(isinf(top) != 0), showi(isinf(bottom) != 0), showi(worst);
}

#define WIDE 600000

void large_copy(int n, const double *restrict x, double *restrict y) {
    double t[WIDE];
    for (int i = 0; i < n; i++) {
        // expect: guarded parallel_loop
        for (int j = 0; j < WIDE; j++) t[j] = x[i] + j;
        y[i] = t[i] * t[WIDE - 1 - i];
    }
}

void large_at_run_time(int n, int m, const double *restrict x, double *restrict y) {
    double t[m];
    // expect openmp: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        // expect cuda opencl: guarded parallel_loop
        for (int j = 0; j < m; j++) t[j] = x[i] + j;
        y[i] = t[0] * t[m - 1];
    }
}

void large_inside(int n, int m, double *y) {
    // expect openmp: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        double t[2][m + 1];
        // expect cuda opencl: guarded parallel_loop
        for (int j = 0; j <= m; j++) t[1][j] = y[i] + j;
        y[i] = t[1][0] * t[1][m];
    }
    for (int i = 0; i < n; i++) {
        double t[i + m];
        // expect: guarded parallel_loop
        for (int j = 0; j < m; j++) t[j] = y[i] + j;
        y[i] = t[0] * t[m - 1];
    }
}

/* Its thread has a far larger stack than a worker. */
static void *with_room(void *y) { return large_inside(2, 4 * WIDE, y), y; }

void start_is_private(int n, int j, double *y) {
    // expect: guarded parallel_loop
    for (int i = j; i < n; i++)
        for (j = 0; j < 4; j++) y[4 * i + j] *= 2;
}

double last_under_a_test(int n, int m, const double *x, double *restrict y) {
    double t = 7;
    for (int i = 0; i < n; i++) {
        if (x[i] > 0) t = x[i];
        else
            // expect: guarded parallel_loop
            for (int j = 0; j < m; j++) t = j;
        y[i] = x[i];
    }
    return t;
}

void beside_a_fixed_row(int i, int m, double x[][16], double *y) {
    // expect: guarded parallel_loop
    for (int j = 0; j < m; j++) y[j] = sqrt(fabs(x[2][j] * x[i][j]));
}

int main(void) {
    int x[20] = {2000000000, 2000000000};
    long wide[20] = {LONG_MAX, LONG_MAX};
    enum Level levels[20] = {LOW, MID};
    double numbers[400];
    struct Filter f = {1000}, g = {-2000000000};
    helpers(300, doubles(300), doubles(300), doubles(600));
    total_feeds_itself(&f, 300, ints(300), ints(2));
    signed_shares(20, x, wide, &g);
    for (int i = 0; i < opaque(400); i++) numbers[i] = i;
    show(product(400, numbers));
    for (int i = 0; i < opaque(20); i++) numbers[i] = -INFINITY;
    extremes(20, numbers, levels);
    large_copy(2, doubles(2), doubles(2));
    large_at_run_time(4, 20, doubles(4), doubles(4)), large_at_run_time(2, WIDE, doubles(2), doubles(2));
    pthread_t thread;
    pthread_attr_t roomy;
    pthread_attr_init(&roomy), pthread_attr_setstacksize(&roomy, 128 << 20);
    large_inside(4, 20, doubles(4));
    pthread_create(&thread, &roomy, with_room, doubles(2)), pthread_join(thread, 0);
    start_is_private(20, 3, doubles(80));
    beside_a_fixed_row(5, 16, (void *)doubles(96), doubles(16));
    show(last_under_a_test(50, 0, doubles(50), doubles(50)));
    show(last_under_a_test(50, 9, doubles(50), doubles(50)));
}
