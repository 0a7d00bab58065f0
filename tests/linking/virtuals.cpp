/* Each function is called with pure activations, and then with one that keeps a total. */
#include <cmath>
#include <functional>
#include <memory>
#include "support.h"

class Layer {
public:
    virtual ~Layer() = default;
    void on_itself(int m, int n, const double *w, const double *in, double *out) {
        for (int o = 0; o < m; o++) {
            double sum = 0;
            for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
            out[o] = activate(sum);
        }
    }
    virtual double activate(double v) { return v; }
};

namespace layers {
struct Squash final : Layer {
    double activate(double v) override { return 1 / (1 + std::exp(-v)); }
};

class Leaky : public Layer {
    double slope_;

public:
    explicit Leaky(double slope) { slope_ = slope; }
    double activate(double v) override { return v > 0 ? v : slope_ * v; }
};

class Exposed : public Layer {
    double slope_ = 0.5;

public:
    double *slope() { return &slope_; }
    double activate(double v) override { return slope_ * v; }
};

struct Running : Leaky {
    double total = 0;
    Running() : Leaky(0) {}
    double activate(double v) override { return total = total / 2 + v; }
};
}  // namespace layers

static double total;
static double running(double v) { return total = total / 2 + v; }
struct Activations {
    static double ramp(double v) { return v > 0 ? v : 0; }
};

void by_a_smart_pointer(const std::unique_ptr<Layer> &f, int m, int n, const double *w, const double *in, double *out) {
    for (int o = 0; o < m; o++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
        out[o] = f->activate(sum);
    }
}

void by_a_wrapper(const std::function<double(double)> &f, int m, int n, const double *w, const double *in, double *out) {
    for (int o = 0; o < m; o++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
        out[o] = f(sum);
    }
}

void by_a_pointer(double (*f)(double), int m, int n, const double *w, const double *in, double *out) {
    for (int o = 0; o < m; o++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
        out[o] = f(sum);
    }
}

static void try_layer(Layer *layer, int m, int n, const double *w, const double *in) {
    std::unique_ptr<Layer> owned(layer);
    layer->on_itself(m, n, w, in, doubles(m));
    by_a_smart_pointer(owned, m, n, w, in, doubles(m));
}

static void try_function(double (*f)(double), int m, int n, const double *w, const double *in) {
    by_a_wrapper(f, m, n, w, in, doubles(m));
    by_a_pointer(f, m, n, w, in, doubles(m));
}

int main() {
    int m = opaque(13), n = opaque(11);
    const double *w = doubles(m * n), *in = doubles(n);
    try_layer(new Layer, m, n, w, in);
    try_layer(new layers::Squash, m, n, w, in);
    try_layer(new layers::Leaky(0.25), m, n, w, in);
    try_layer(new layers::Running, m, n, w, in);
    layers::Exposed exposed;
    exposed.on_itself(1, n, w, in, exposed.slope());
    show(*exposed.slope());
    try_function(Activations::ramp, m, n, w, in);
    try_function(std::tanh, m, n, w, in);
    try_function(running, m, n, w, in);
    by_a_wrapper([](double v) { return running(v); }, m, n, w, in, doubles(m));
}
