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
