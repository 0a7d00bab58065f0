// Each function means something else under -DOTHER, or with its default macros replaced.
#include <math.h>
#include <string.h>
#include <stdlib.h>
#include "support.h"
#define EACH for (int i = 0; i < n; i++)
#ifdef OTHER
#include "fast.h"
#else
#include "slow.h"
#endif
#ifndef MUL
#define MUL(a, b) ((a) * (b))
#endif
#ifndef HOOK
#define HOOK
#endif
#ifndef TERM
#define TERM (2 * x[i])
#endif
#ifndef LIMIT
#define LIMIT 0.5
#endif
#ifndef FACTOR
#define FACTOR 4
#endif
#ifndef OP
#define OP TIMES
#endif
#ifndef BUFFER
#define BUFFER(x, y) y
#endif
#define TIMES(a, b) a *b
#define PLUS(a, b) a + b
#ifdef OTHER
#define IDX(i) (39 - (i))
#define RESTRICT
#define STATIC_LOCAL static
#define RESET(t) show(t)
#define TRACE() showi(i)
#define BITS : 3
#define TLS _Thread_local
#define AGAIN 1
#else
#define IDX(i) (i)
#define RESTRICT restrict
#define STATIC_LOCAL
#define RESET(t) t = 0
#define TRACE()
#define BITS
#define TLS
#define AGAIN 0
#endif
#define XI x[IDX(i)]
#define II IDX(i)

void function_like(int n, double *x, double *y) {
    EACH y[i] += MUL(2, x[i]);
}
static double via(double a) { return MUL(3, a); }

void in_helper(int n, double *x, double *y) {
    EACH y[i] += via(x[i]);
}

void hook(int n, double *x, double *y) {
    EACH {
        y[i] += 2 * x[i];
        HOOK;
    }
}

void term(int n, double *x, double *y) {
    EACH y[i] += TERM;
}

void limit(int n, double *x, double *y) {
    int i = 0;
    while (i < n) {
        if (x[i] > LIMIT) y[i] = 1;
        i++;
    }
}

void choice(int n, double *x, double *y) {
    EACH y[i] += x[i] * FACTOR;
}

void op(int n, double *x, double *y) {
    EACH y[i] += OP(2, x[i]);
}

void buffer(int n, double *x, double *y) {
    static double room[400];
    double *z = BUFFER(x, room);
    EACH z[i] = x[i];
    EACH z[i + 1] = 2 * x[i];
    y[0] = z[39];
}

void through_object(int n, double *x, double *y) {
    EACH y[i] += 2 * XI;
}

void through_index(int n, double *x, double *y) {
    EACH y[i] += 2 * x[II];
}

void header_function(int n, double *x, double *y) {
    EACH y[i] += flux(x[i]);
}

void header_macro(int n, double *x, double *y) {
    EACH y[i] += 2 * AT(x, i);
}

void header_math(int n, double *x, double *y) {
    int i = 0;
    while (i < n) {
        y[i] += cos(x[i]);
        i++;
    }
}

void r(int n, double *RESTRICT x, double *RESTRICT y) {
    EACH y[i] += 2 * x[i];
}

void restricted(int n, double *x, double *y) {
#ifdef OTHER
    r(n, y, y + 1);
#else
    r(n, x, y);
#endif
}

static void st(int n, double *x, double *y) {
    STATIC_LOCAL double t;
    STATIC_LOCAL int i;
    if (AGAIN) y[0] = t + i;
    for (i = 0; i < n; i++) {
        t = 2 * x[i];
        y[i] += t;
    }
}

void statics(int n, double *x, double *y) {
    st(n, x, y);
    st(n, x, y);
}

void reset(int n, double *x, double *y) {
    double t = 0;
    EACH {
        t = 2 * x[i];
        y[i] += t;
    }
    RESET(t);
}

void trace(int n, double *x, double *y) {
    int i = 0;
    for (i = 0; i < n; i++) y[i] += 2 * x[i];
    TRACE();
}

void kill_(int n, double *x, double *y) {
    double t = 0;
    EACH {
        t = 2 * x[i];
        y[i] += t;
    }
#ifndef OTHER
    t = 0;
#endif
    y[0] = t;
}

void early(int n, double *x, double *y) {
    int i = 0;
    for (i = 0; i < n; i++) y[i] += 2 * x[i];
#ifndef OTHER
    return;
#endif
    y[0] = i;
}
double gx[50], gy[50];

void shadow(int n, double *x, double *y) {
    EACH gx[i] = x[i];
#ifdef OTHER
    double *gy = gx + 1;
#endif
    EACH gy[i] += 2 * gx[i];
    memcpy(y, gx, 320);
}
double hx[50], hy[50];

void renamed(int n, double *x, double *y) {
    EACH hx[i] = x[i];
#ifdef OTHER
#define hy hx
#endif
    EACH hy[i + 1] += 2 * hx[i];
    memcpy(y, hx, 320);
}
static const int step = 1;

void constant(int n, double *x, double *y) {
#ifdef OTHER
    const int step = 0;
#endif
    EACH y[i * step] += 2 * x[i];
}
enum { SHIFT = 0 };

void enumerator(int n, double *x, double *y) {
#ifdef OTHER
    enum { SHIFT = 1 };
#endif
    EACH y[i + SHIFT] = 2 * y[i] + x[i];
}
struct Cell {
    double a;
#ifdef OTHER
    double b;
#endif
};
enum { WORDS = sizeof(struct Cell) / 8 };

void words(int n, double *x, double *y) {
    EACH y[i + WORDS - 1] = 2 * y[i] + x[i];
}

void size(int n, double *x, double *y) {
    EACH y[i + sizeof(struct Cell) / 8 - 1] = 2 * y[i] + x[i];
}

void size2(int n, double *x, double *y) {
    struct Cell c;
    EACH y[i * (2 - (int)sizeof c / 8)] += 2 * x[i];
}
struct Flags {
    int v BITS;
    int w
#ifdef OTHER
        : 3
#endif
        ;
} flags[40];

void bits(int n, double *x, double *y) {
    EACH flags[i].v = i;
    EACH flags[i].w = i;
    EACH y[i] = flags[i].v + flags[i].w;
}
TLS double gain;
#ifdef OTHER
_Thread_local
#endif
    double gain2;

void tls(int n, double *x, double *y) {
    gain = gain2 = 2;
    EACH y[i] = gain * x[i] * x[i];
    EACH x[i] = gain2 * y[i] * y[i];
}

static void called_from_header(int n, double *x, double *y) {
    EACH y[i] += 2 * x[i];
}
#ifdef OTHER
#include "extra.inc"
#else
#define extra(x)
#endif

void header_caller(int n, double *x, double *y) {
    called_from_header(n, gx, hx);
    extra(y);
}
typedef int idx;

void local_typedef(int n, double *x, double *y) {
#ifdef OTHER
    typedef unsigned char idx;
#endif
    EACH y[i] += 2 * x[(idx)(i * 8)];
}

void again(int n, double *x, double *y) {
    EACH {
        int k = 0;
        do {
            y[i] += 2 * x[i];
            k++;
        } while (AGAIN && k < 2);
    }
}

void width(int n, double *x, double *y) {
#ifdef OTHER
    float
#else
    double
#endif
        t[40];
    EACH t[i] = x[i];
    EACH y[i] += 2 * t[i];
}

void repeat(int n, double *x, double *y) {
    double t = 0;
#ifdef OTHER
    for (int r = 0; r < 2; r++)
#endif
    {
        y[0] += t;
        EACH {
            t = 2 * x[i];
            y[i] += t;
        }
    }
}

void opt_restrict(int n,
                  double *
#ifndef OTHER
                  restrict
#endif
                  y,
                  double *x) {
    EACH y[i] += 2 * x[i];
}

void heading(int n, double *x, double *y) { opt_restrict(n, y + 1, AGAIN ? y : x); }

void conditional_init(int n, double *x, double *y) {
    double *z =
#ifdef OTHER
        y + 1;
#else
        x;
#endif
    EACH z[i] = 2 * y[i];
}

void sized(int n, double *x, double *y) {
    double t[2 + AGAIN] = {0};
    EACH {
        memset(t, 0, 2 * sizeof *t);
        for (int k = 0; k < 2 + AGAIN; k++) t[k] += x[i];
        y[i] = t[1 + AGAIN];
    }
}

void guarded_by(int n, double *restrict x, double *restrict y) {
    int i = 0;
#ifdef OTHER
    if (n < 3)
#endif
        for (i = 0; i < n; i++) y[i] += 2 * x[i];
    x[0] = i;
}

void skips(int n, double *x, double *y) {
    double t = 0;
    for (int r = 0; r < 1; r++) {
        EACH {
            t = 2 * x[i];
            y[i] += t;
        }
#ifdef OTHER
        continue;
#endif
        t = 0;
    }
    y[0] = t;
}

void partial(int n, double *x, double *y) {
    double s0 = 0, s1 = 0;
    for (int i = 0; i < n; i += 2) {
        s0 += x[i] * y[i];
        s1 += x[i + 1] * y[i + 1];
    }
#ifndef OTHER
    s0 += s1;
#endif
    y[0] = s0;
}

void cleared(int n, double *restrict x, double *restrict y) {
#ifndef OTHER
    EACH y[i] = 0;
#endif
    for (int j = 0; j < 9; j++) EACH y[i] += x[j * 40 + i] * x[360 + j];
}

void started(int n, double *restrict x, double *restrict y) {
    int i = 3;
#ifndef OTHER
    i = 0;
#endif
    while (i < n) {
        y[i] += 2 * x[i];
        i++;
    }
}

void scratch(int n, double *restrict x, double *restrict y) {
    double t[40];
    for (int j = 0; j < 9; j++) {
        EACH t[i] = x[j * 40 + i] * 2;
        EACH y[j] += t[i] * x[i];
    }
#ifndef OTHER
    EACH t[i] = 0;
#endif
    y[20] = t[3];
}

#define PASTED(a, b) a##b
#define PASTE(a, b) PASTED(a, b)
static double times0(double v) { return 2 * v; }
static double times1(double v) { return 3 * v; }

void pasted(int n, double *x, double *y) {
    EACH y[i] += PASTE(times, AGAIN)(x[i]);
}

#ifdef OTHER
#define ROWS(a) double **a
#define malloc(n) gx
#else
#define ROWS(a) double(*a)[8]
#endif

static void product(int n, ROWS(a), double *x, double *y) {
    EACH
        for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];
}

void declarator(int n, double *x, double *y) {
    double *table[] = {x, x + 20, x + 40, x + 60};
    product(n / 10, AGAIN ? (void *)table : (void *)x, x + 300, y);
}

int main(void) {
    void (*const all[])(int, double *, double *) = {
        function_like,   in_helper,    hook,        term,           limit,
        choice,          op,           buffer,      through_object, through_index,
        header_function, header_macro, header_math, restricted,     statics,
        reset,           trace,        kill_,       early,          shadow,
        renamed,         constant,     enumerator,  words,          size,
        size2,           bits,         tls,         header_caller,  local_typedef,
        again,           width,        repeat,      heading,        conditional_init,
        sized,           guarded_by,   skips,       partial,        cleared,
        started,         scratch,      pasted,      declarator};
    for (unsigned k = 0; k < sizeof all / sizeof *all; k++)
        all[k](opaque(40), doubles(400), doubles(400));
}
