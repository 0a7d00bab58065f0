/* Under -DREAL=float, the pointer and `halved` have different types. */
#include "support.h"

#ifndef REAL
#define REAL double
#endif
typedef REAL real;

static int count;
static real counting(real v) { return v + count++; }
static double halved(double v) { return v / 2; }

void layer(int n, const real *w, const real *in, real *out, real (*f)(real)) {
    for (int o = 0; o < n; o++) {
        real sum = 0;
        for (int i = 0; i < n; i++) sum += w[o * n + i] * in[i];
        out[o] = f(sum);
    }
}

int main() {
    double (*report)(double) = halved;
    real w[144], in[12], out[12];
    for (int i = 0; i < 144; i++) w[i] = in[i % 12] = i % 7 - opaque(2);
    layer(opaque(12), w, in, out, counting);
    for (int i = 0; i < 12; i++) show(report(out[i]));
}
