"""Another build changes what a struct holds, or how it is made."""

import recognizer
from tests.programs import CASES

OBJECTS = """#include "support.h"
#include <array>
#include <limits>
#ifndef DIM
#define DIM 2
#endif
#ifdef SINGLE
typedef float real;
#define SCALED(v) (3 * (v))
#else
typedef double real;
#define SCALED(v) (v)
#endif
#define EACH for (int i = 0; i != n; i++)
typedef std::array<double, DIM> Row;
template <int N> struct Fixed { double e[N]; };
struct Plain { double e[DIM]; };
struct Outer { Fixed<DIM> inner; };
struct Made { double a, b = DIM; Made(double v) : a(v) {} };
struct Scaled { double a; Scaled(double v) : a(SCALED(v)) {} };
struct Default { double a, b = SCALED(a + 1); Default(double v) : a(v) {} };
static Row listed(double v) { return {v}; }

int main() {
    const int n = opaque(10);
    double *y = doubles(10);
    Plain *p = (Plain *)doubles(40);
    Outer *o = (Outer *)doubles(40);
    EACH { Row own{}; y[i] += own.size(); }
    EACH y[i] += listed(y[i]).size();
    EACH { Plain own = p[i]; for (double e : own.e) y[i] += e; }
    EACH o[i] = Outer{};
    EACH y[i] += Made(y[i]).b;
    EACH y[i] += Scaled(y[i]).a;
    EACH y[i] += Default(y[i]).b;
    EACH y[i] += 1e7 * std::numeric_limits<real>::epsilon();
}
"""


def test_lengths_and_initializers_may_change(builds_of, source):
    """The loops' headers make the pragma stand on printed code, which rests on this build."""
    _, run = builds_of(source(OBJECTS, "input.cpp"), "openmp")
    assert len(run().regions_reached) >= 6
    assert len(run("-DDIM=4", "-DSINGLE").regions_reached) == 1


MEMBERS = """#include "support.h"
#ifndef PART
#define PART Small
#endif
#define EACH for (int i = 0; i != n; i++)
typedef struct { double a; } Small;
typedef struct { double a, b; } Large;
typedef struct { PART part; } Chosen;
struct Growing {
    double a;
#ifdef MORE
    double more;
#endif
#ifdef __cplusplus
    friend bool operator==(const Growing &, const Growing &) = default;
#endif
};
struct Holder { struct Growing inner; };

int main(void) {
    const int n = opaque(10);
    double *to = doubles(20), *from = doubles(20);
    Chosen *c = (Chosen *)to, *d = (Chosen *)from;
    struct Holder *h = (struct Holder *)to, *k = (struct Holder *)from;
    EACH c[i] = d[i];
    EACH h[i] = k[i];
#ifdef __cplusplus
    double *y = doubles(10);
    EACH y[i] = h[i].inner == k[i].inner;
#endif
    return 0;
}
"""


def test_a_struct_that_a_macro_picks_is_tested(builds_of, source):
    _, run = builds_of(source(MEMBERS), "openmp")
    assert len(run().regions_reached) == 1
    assert not run("-DPART=Large").regions_reached


def test_a_default_operator_is_not_followed_if_members_may_change(source):
    options = recognizer.Options(target="openmp", all=True)
    flags = ["-std=c++20", f"-I{CASES}"]
    _, *others = recognizer.rewrite(source(MEMBERS, "input.cpp"), options, flags=flags).verdicts
    assert [each.code for each in others] == ["unsupported-construct"] * 2
