// goal: parallel_loop_r
#include "support.h"
#include <math.h>

#define GAIN 1.5

typedef struct { double x, y; } Point;
typedef struct { Point at; float weight; int visits; } Site;
typedef struct { int count; double step, *values; } Series;

static double smoothstep(double t) {
    if (t < 0) return 0;
    return t > 1 ? 1 : GAIN * t * t * (3 - 2 * t);
}

static int digits(unsigned n) {
    for (int count = 1;; count++, n /= 10)
        if (n < 10) return count;
}

double last_value(int n, const double *x, double *y) {
    double t = -1;
    int i;
    // expect: guarded parallel_loop
    for (i = n - 1; i >= 0; i--) {
        t = smoothstep(x[i]) + sqrt(fabs(x[i]));
        y[i] = t * t;
    }
    return t + i;
}

void walked(const Series *s, float *out, int stride) {
    const double *from = s->values;
    int left = s->count;
    // expect: guarded parallel_loop
    while (left--) {
        *out = sqrtf(fabsf((float)(*from++ * s->step)));
        out += stride;
    }
}

void hashed(int n, int *out) {
    // expect: guarded parallel_loop
    for (unsigned i = 0; i < (unsigned)n; i++) {
        unsigned h = i * 2654435761u;
        h ^= h >> 15;
        out[i] = digits(h * 31u + 7) + (int)(h % 1000);
    }
}

void fields(int n, Site *sites, double dt) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        sites[i].at.x += dt * sites[i].at.y * sites[i].weight;
        if (sites[i].at.x > 0) sites[i].visits = i;
    }
}

void totals(int n, const double *x, const int *k) {
    double sum = 1, top = x[0];
    int count = 0, least = 99;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        double v = sin(x[i]);
        sum += v * v;
        if (v > top) top = v;
        if (v < 0) count++;
        least = least < k[i] ? least : k[i];
    }
    show(sum), show(top), showi(count), showi(least);
}

void into_memory(int n, const double *x, Series *s, double *top) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        s->step += cos(x[i]);
        *top = fmax(*top, x[i] * x[i]);
    }
}

void escape(int width, int height, int steps[height][width]) {
    double re, im;
    int x, y, n;
    // expect: guarded parallel_loop
    for (y = 0; y < height; y++) {
        double level = (y - 10) / 8.0;
        for (x = 0; x < width; x++) {
            re = im = 0;
            for (n = 0; n < 20; n++) {
                double next = re * re - im * im + (x - 20) / 8.0;
                im = 2 * re * im + level;
                re = next;
                if (re * re + im * im > 4) break;
            }
            steps[y][x] = n;
        }
    }
}

void triangle(int n, const double *x, double *out) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) out[j * n + i] = out[i * n + j] = hypot(x[i], x[j]);
}

void block(int n, int ld, double *a) {
    // expect: guarded parallel_loop
    for (int j = 1; j < n; j++)
        for (int i = 1; i < n; i++)
            for (int k = 0; k < 2; k++) a[(i * ld + j) * 2 + k] = i * cos(j + k);
}

void looked_up(int n, const int *k, double *y) {
    static const double table[4] = {1, 2, 4, 8};
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i += 2) y[i] = table[k[i] & 3];
}

int main(void) {
    for (int n = 0; n < 700; n = 17 * n + 1) {
        Series series = {n, 0.25, doubles(n)};
        double *shared = doubles(n + 1), *spoiled = doubles(n + 1);
        spoiled[0] = not_a_number();
        show(last_value(n, doubles(n), doubles(n))), show(last_value(n, shared, shared + 1));
        walked(&series, floats(3 * n), 3), walked(&series, floats(1), 0);
        hashed(n, ints(n));
        into_memory(n, doubles(n), &series, doubles(1)), into_memory(n, shared, &series, shared + n / 2);
        show(series.step);
        totals(n, doubles(n + 1), ints(n)), totals(n, spoiled, ints(n));
        escape(n % 41 + 1, n % 23 + 1, (void *)ints(41 * 23));
        triangle(n % 40, doubles(40), doubles(1600));
        block(n % 30, 31, doubles(2 * 31 * 31));
        looked_up(n, ints(n), doubles(n));
    }
    Site sites[50];
    // expect: guarded parallel_loop
    for (int i = 0; i < 50; i++) sites[i] = (Site){{i - 20, i % 7}, 0.5f, -1};
    fields(50, sites, 0.5);
    for (int i = 0; i < 50; i++) show(sites[i].at.x), show(sites[i].at.y), showi(sites[i].visits);
}
