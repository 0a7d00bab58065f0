// An argument that is passed by value is a copy, and a constant keeps its type in new code.
#include "support.h"
#include <array>
#include <cstdint>
#include <stddef.h>

struct Point {
    double x, y;
    double halved() { x /= 2; return x + y; }
    double square() const { return x * x + y * y; }
};
typedef std::array<double, 3> Triple;

static void rotate(Point p, double *x, double *y) { *x = 0.6 * p.x - 0.8 * p.y; *y = 0.8 * p.x + 0.6 * p.y; }
static void flip(const Point &p, Point &q) { q.x = p.y; q.y = p.x; }
static Point copy_of(const Point &p) { return p; }
static double length(Point p) { return p.square(); }
static double height(Triple v) { v[2] -= 1.5; return v[2]; }
static double nudged(Triple v, int k) { v[k] += 1; return v[0]; }
static double through(Point p) { double *x = &p.x; *x = 1; return p.x + p.y; }
static void clear(Triple v) { v[0] = 0; }

void by_value(size_t n, Point *p, Triple *t, double *y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) rotate(p[i], &p[i].x, &p[i].y);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) flip(copy_of(p[i]), p[i]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] += Point(p[i]).halved();
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] += length(p[i]) + copy_of(p[i]).square();
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] += height(t[i]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] += nudged(t[i], i % 2);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] += through(p[i]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) { clear(t[i]); y[i] += t[i][0]; }
}

#define POSITIVE(v) ((v) > 0)
#define SET(v, to) v = to
#define BOTH(a, b) a; b

void initializers(int n, const double *x, double *y) {
    double d;
    bool b;
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) if (d = x[i] - 0.1; POSITIVE(d)) y[i] = d;
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) if (BOTH(b = x[i] > 0.2, b)) y[i] += 1;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) if (x[i] > 0) SET(y[i], y[i] + 1); else y[i] -= 1;
}

static double kind(int) { return 1; }
static double kind(long) { return 2; }

void literals(size_t count, int n, const int *key, int *out, double *y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < count; i++) out[i] = ((uint32_t)key[i] * (uint32_t)2654435761) >> 20;
    // expect: guarded parallel_loop
    for (int i = 0; i < count; i++) y[i] += (long)n / 2 * 2000000000 + ((long)i | 1) * 2000000000;
    // expect: guarded parallel_loop
    for (int i = 0; i < count; i++) y[i] += (long)4096 >> (key[i] & 63);
    // expect: guarded parallel_loop
    for (int i = 0; i < count; i++) y[i] += kind(i + 1) + 4 * kind((long)3);
}

static double bent(double v) { return v * v; }
static double bent_twice(const double *v) { return bent(bent(*v)); }

void hidden_functions(size_t n, double *y) {
    auto bent = [](double v) { return v + 1; };
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = ::bent(y[i]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = bent(bent_twice(&y[i]));
}

static int advance(int &k) { return k += 1; }
static double take(double &v) { double old = v; v = 0; return old; }

void changed_operands(size_t n, int *k, double *x, double *y) {
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) { int t = k[i] & 3; k[i] = t << advance(t); }
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) { int t = 0; y[i] += (t = k[i]) + advance(t); }
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) y[i] += 2 * x[i] + take(x[i]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) { int t = k[i]; y[i] += i * x[i] * advance(t); }
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) x[i] += k[i] + take(y[i]);
}

int main() {
    changed_operands(60, ints(60), doubles(60), doubles(60));
    hidden_functions(60, doubles(60));
    by_value(60, (Point *)doubles(120), (Triple *)doubles(180), doubles(60));
    initializers(60, doubles(60), doubles(60));
    literals(60, 60, ints(60), ints(60), doubles(60));
}
