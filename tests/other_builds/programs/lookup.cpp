// In each function a name leads to another declaration under -DOTHER.
#include <math.h>
#include <stdlib.h>
#include "support.h"
#define EACH for (int i = 0; i < n; i++)
namespace a {
inline double f(double v) { return 2 * v; }
const int N = 1;
double g = 2;
typedef int idx;
struct M {
    double *p;
    double &at(int i) { return p[i]; }
};
inline double h(double v) { return 2 * v; }
const double G = 2;
}
namespace b {
inline double f(double v) { return 3 * v; }
const int N = 2;
double g = 3;
typedef unsigned char idx;
struct M {
    double *p;
    double &at(int i) { return p[2 * i]; }
};
inline double h(double v) { return 3 * v; }
const double G = 3;
}
#ifdef OTHER
using b::f;
using b::g;
using b::idx;
using b::M;
using b::N;
namespace u = b;
#else
using a::f;
using a::g;
using a::idx;
using a::M;
using a::N;
namespace u = a;
#endif
namespace v = u;

void function(int n, double *x, double *y) {
    EACH y[i] += f(x[i]);
}

void constant(int n, double *x, double *y) {
    EACH y[i] += 2 * x[i * N];
}

void variable(int n, double *x, double *y) {
    EACH y[i] += g * x[i];
}

void type(int n, double *x, double *y) {
    idx k[40];
    EACH k[i] = 8 * i;
    EACH y[i] += 2 * x[(idx)(8 * i)] + k[i];
}

void cls(int n, double *x, double *y) {
    M m{x};
    EACH y[i] += 2 * m.at(i);
}

void alias(int n, double *x, double *y) {
    EACH y[i] += v::G * x[i];
}

void directive(int n, double *x, double *y) {
#ifdef OTHER
    using namespace b;
#else
    using namespace a;
#endif
    EACH y[i] += h(x[i]);
}
inline double over(float v) { return 2 * v; }
#ifdef OTHER
inline double over(double v) { return 5 * v; }
#endif

void overload(int n, double *x, double *y) {
    EACH y[i] += over(x[i]);
}
template <class T> struct Traits {
    static const int stride = 1;
    static double k() { return 2; }
};
template <class T> T gen(T v) { return 2 * v; }
#ifdef OTHER
template <> struct Traits<double> {
    static const int stride = 0;
    static double k() { return 4; }
};
template <> double gen<double>(double v) { return 7 * v; }
#endif

void special(int n, double *x, double *y) {
    EACH y[i * Traits<double>::stride] += 2 * x[i];
}

void special2(int n, double *x, double *y) {
    EACH y[i] += Traits<double>::k() * x[i];
}

void special3(int n, double *x, double *y) {
    EACH y[i] += gen(x[i]);
}
struct A {
    double w(double v) const { return 2 * v; }
};
struct B {
    double w(double v) const { return 3 * v; }
};
struct D :
#ifdef OTHER
    B
#else
    A
#endif
{
    void go(int n, double *x, double *y) {
        EACH y[i] += w(x[i]);
    }
};

void base(int n, double *x, double *y) {
    D d;
    d.go(n, x, y);
    EACH y[i] += d.w(x[i]);
}
#ifdef OTHER
#define VIRTUAL virtual
#define REF &
#else
#define VIRTUAL
#define REF
#endif
struct P {
    VIRTUAL double q(double v) const { return 2 * v; }
};
struct Q : P {
    double q(double v) const { return 3 * v; }
};

void use(int n, const P &p, double *x, double *y) {
    EACH y[i] += p.q(x[i]);
}

void virt(int n, double *x, double *y) { use(n, Q(), x, y); }

void byref(int n, double REF s, double *x, double *y) {
    EACH y[i] += s * x[i];
}

void ref(int n, double *x, double *y) { byref(n, y[3], x, y); }
static double dflt(double v, int k =
#ifdef OTHER
                                 3
#else
                                 2
#endif
) {
    return k * v;
}

void defaults(int n, double *x, double *y) {
    EACH y[i] += dflt(x[i]);
}
#ifndef KK
#define KK 2
#endif
static double dflt2(double v, int k = KK) { return k * v; }

void defaults2(int n, double *x, double *y) {
    EACH y[i] += dflt2(x[i]);
}
struct A2 {
    double w2(double v) const { return 2 * v; }
    static constexpr int lanes = 1;
};
struct E2 : A2 {
#ifdef OTHER
    double w2(double v) const { return 9 * v; }
    static constexpr int lanes = 0;
#endif
};

void hides(int n, double *x, double *y) {
    E2 e;
    EACH y[i] += e.w2(x[i]);
    EACH x[i * E2::lanes] += 2 * y[i];
}
namespace lib {
#ifndef OTHER
inline
#endif
    namespace v1 {
inline double z(double v) { return 2 * v; }
}
#ifdef OTHER
inline
#endif
    namespace v2 {
inline double z(double v) { return 3 * v; }
}
}

void inl(int n, double *x, double *y) {
    EACH y[i] += lib::z(x[i]);
}
namespace fast {
inline double fabs(double v) { return v; }
}

void math(int n, double *x, double *y) {
#ifdef OTHER
    using fast::fabs;
#endif
    double s = 0;
    EACH s += fabs(x[i]);
    y[0] = s;
}
struct Counted {
    double v;
#ifdef OTHER
    Counted() = default;
    Counted(const Counted &o) : v(2 * o.v) {}
#endif
};
static double get(Counted c) { return c.v; }

void copy(int n, double *x, double *y) {
    Counted c;
    c.v = 2;
    EACH y[i] += get(c) * x[i];
}
constexpr int pick() {
#ifdef OTHER
    return 0;
#else
    return 1;
#endif
}
constexpr int picked = pick();

void cexpr(int n, double *x, double *y) {
    EACH y[i * picked] += 2 * x[i];
}
#ifdef OTHER
constexpr bool flip = true;
#else
constexpr bool flip = false;
#endif
template <bool F = flip> double sg(double v) {
    if constexpr (F)
        return -v;
    else
        return v;
}

void targ(int n, double *x, double *y) {
    EACH y[i] += 2 * sg(x[i]);
}
enum class Mode {
    A,
#ifdef OTHER
    X,
#endif
    B
};

void enums(int n, double *x, double *y) {
    EACH y[i + (int)Mode::B - 1] = 2 * y[i] + x[i];
}
struct Op {
    double v;
};
inline double operator*(Op o, float v) { return o.v * v; }
#ifdef OTHER
inline double operator*(Op o, double v) { return o.v + v; }
#endif

void oper(int n, double *x, double *y) {
    Op o{2};
    EACH y[i] += o * x[i];
}

#ifndef SPACE
#define SPACE a
#endif
#ifndef UNIT
#define UNIT 1
#endif
namespace chosen = SPACE;
inline double by_type(int) { return 2; }
inline double by_type(double) { return 3; }

void macro_alias(int n, double *x, double *y) {
    EACH y[i] += chosen::G * x[i];
}

void number_types(int n, double *x, double *y) {
    decltype(UNIT) t;
    EACH y[i] += by_type(UNIT) * x[i];
    EACH {
        t = 5 * x[i];
        y[i] += t;
    }
}

int main(void) {
    void (*const all[])(int, double *, double *) = {
        function, constant, variable, type, cls,   alias,    directive,   overload,    special,
        special2, special3, base,     virt, ref,   defaults, defaults2,   hides,       inl,
        math,     copy,     cexpr,    targ, enums, oper,     macro_alias, number_types};
    for (unsigned k = 0; k < sizeof all / sizeof *all; k++)
        all[k](opaque(40), doubles(400), doubles(400));
}
