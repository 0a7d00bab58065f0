"""Programs whose loops run on a device. Each has a word in capitals, or a %s, to fill in."""

PRODUCT = """for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {{
    {0}[i * n + j] = 0;
    for (int k = 0; k < n; k++) {0}[i * n + j] += {1}[i * n + k] * {2}[k * n + j];
}}
"""
CHAIN = f"""#include "support.h"
void chain(int n, double *a, double *b, double *c, double *d, double *e, double *f, double *g) {{
{PRODUCT.format(*"cab")} {PRODUCT.format(*"ecd")} BETWEEN
{PRODUCT.format(*"gef")}
}}
#define M doubles(400)
int main(void) {{ chain(20, M, M, M, M, M, M, M); }}
"""
STENCIL = """#include "support.h"
void relax(int steps, int n, double *now, double *next) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                next[i * n + j] = (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j - 1]) / 3;
        double *held = now;
        now = next, next = held;
        BETWEEN
    }
}
int main(void) { relax(STEPS, 20, doubles(400), doubles(400)); }
"""
WEIGH = """#include "support.h"
#include <math.h>
void weigh(int n, const double *w, double *x) {
    // recognize: %s
    for (int i = 0; i < n; i++) x[i] = cos(w[i]);
}
int main(void) { double *w = doubles(100); for (int i = 0; i < 5; i++) weigh(100, w, doubles(100)); }
"""
SCOPED = """#include "support.h"
#include <vector>
void smooth(int n, const double *x, double *y, double *z) {
    {
        std::vector<double> squares(n);
        for (int i = 0; i < n; i++) squares[i] = x[i] * x[i];
        for (int i = 1; i < n; i++) y[i] = squares[i] - squares[i - 1];
    }
    for (int i = 0; i < n; i++) z[i] = y[i] * y[i];
}
int main() { smooth(100, doubles(100), doubles(100), doubles(100)); }
"""
THROWS = """#include "support.h"
#include <stdexcept>
#include <vector>
void relax(int steps, int n, std::vector<double> &a, std::vector<double> &b) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) b.at(i) = 0.5 * (a.at(i - 1) + a.at(i + 1));
        for (int i = 1; i < n - 1; i++) a.at(i) = b.at(i);
    }
}
void square(int n, const double *x, double *y) { for (int i = 0; i < n; i++) y[i] = x[i] * x[i]; }
int main() {
    std::vector<double> a(50, 1), b(50);
    try { relax(3, 60, a, b); } catch (const std::out_of_range &) { showi(1); }
    square(100, doubles(100), doubles(100));
}
"""
