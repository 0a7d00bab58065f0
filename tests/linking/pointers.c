/* Each function is called with a pure activation, and then with one that sees its output. */
#include <math.h>
#include "support.h"

typedef double (*activation)(double);
struct layer { int inputs, outputs; const double *weights; activation activate; };
struct network { double (*activate)(const struct network *, double); int calls; };

static const double *seen;
static const double coefficients[] = {0.5, 0.25, -0.02};
static double ramp(double v) { return v > 0 ? v : 0; }
static double cubic(double v) { return coefficients[0] + v * (coefficients[1] + v * v * coefficients[2]); }
static double relative(double v) { return v - seen[5]; }
static double ignoring(const struct network *net, double v) { return v / (1 + fabs(v)); }
static double heeding(const struct network *net, double v) { return v + net->calls; }
static double later(double v);
static activation current, table[] = {ramp, relative};

void in_a_struct(const struct layer *l, const double *in, double *out) {
    const double *w = l->weights;
    for (int o = 0; o < l->outputs; o++) {
        double sum = 0;
        for (int i = 0; i < l->inputs; i++) sum += *w++ * in[i];
        *out++ = l->activate(sum);
    }
}

void in_a_parameter(int m, int n, const double *w, const double *in, double *out, double f(double)) {
    for (int o = 0; o < m; o++) {
        out[o] = 0;
        for (int i = 0; i < n; i++) out[o] += w[o * n + i] * in[i];
        if (f) out[o] = (*f)(out[o]);
    }
}

void in_a_table(int m, int n, const double *w, const double *in, double *out, int kind) {
    for (int o = 0; o < m; o++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
        out[o] = table[kind](sum);
    }
}

static double activated(const struct network *net, double v) { return net->activate(net, v); }

void with_a_context(int m, int n, const double *w, const double *in, double *out, const struct network *net) {
    for (int o = 0; o < m; o++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
        out[o] = activated(net, sum);
    }
}

void in_a_global(int m, double *out) {
    for (int o = 0; o < m; o++) out[o] = current(out[o]);
}

void not_if_it_changes(int m, double *out) {
    for (int o = 0; o < m; o++) {
        out[o] = current(out[o]);
        current = relative;
    }
}

void not_one_for_each_element(int m, double *out) {
    for (int o = 0; o < m; o++) out[o] = table[o % 2](out[o]);
}

typedef double pair __attribute__((vector_size(16)));
static int count;
static double counting(double v) { return v + count++; }
static double first(double one, double other) { return one; }
static double either(int which, double one, double other) { return which ? one : other; }

void not_for_its_effect(int m, const double *in, double *out, activation watch) {
    for (int o = 0; o < m; o++) {
        watch(in[o]);
        out[o] = in[o];
    }
}

void in_an_unused_operand(int m, const double *in, double *out, activation watch, int which) {
    for (int o = 0; o < m; o++) out[o] = first(in[o], watch(in[o]));
    show(out[0]);
    for (int o = 0; o < m; o++) out[o] = either(which, in[o], watch(in[o]));
    show(out[0]);
    for (int o = 0; o < m; o++) {
        switch ((int)watch(in[o])) {
        default:
            out[o] = in[o];
        }
    }
    show(out[0]);
    for (int o = 0; o < m; o++) out[o] = (pair){in[o], watch(in[o])}[0];
}

static double later(double v) { return v * v; }
static double undeclared(double v) { return -v; }

static double *output(int count) { return (double *)(seen = doubles(count)); }

int main(void) {
    int m = opaque(13), n = opaque(11);
    const double *w = doubles(m * n), *in = doubles(n);
    activation every[] = {ramp, cubic, tanh, later, undeclared, relative};
    struct network nets[] = {{ignoring, 1}, {heeding, 2}};
    for (int k = opaque(0); k < 6; k++) {
        struct layer l = {n, m, w, current = every[k]};
        in_a_struct(&l, in, output(m));
        in_a_parameter(m, n, w, in, output(m), every[k]);
        in_a_table(m, n, w, in, output(m), k == 5);
        with_a_context(m, n, w, in, output(m), &nets[k == 5]);
        in_a_global(m, output(m));
        not_if_it_changes(m, output(m));
        not_one_for_each_element(m, output(m));
        showi(k);
    }
    not_for_its_effect(m, w, output(m), counting);
    in_an_unused_operand(m, w, output(m), counting, opaque(1));
    showi(count);
}
