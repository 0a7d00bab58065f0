"""Another build switches assertions on or off."""

import pytest

from tests.programs import library_calls

ASSERTIONS = """#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include "support.h"
#define CHECK(x) assert(x)
#ifndef EXPECT
#define EXPECT(x) ((void)0)
#endif
#ifndef NDEBUG
static int capacity = 100;
#endif
static sigjmp_buf back;
static void caught(int signal) { showi(signal), siglongjmp(back, 1); }
static double at(const double *x, int i) { CHECK(i < 30); return x[i]; }
#define EACH for (int i = 0; i < n; i++)

int main(void) {
    static int n, tests;
    static double *x, *y;
    n = opaque(40), x = doubles(40), y = doubles(40);
    signal(SIGABRT, caught);
    if (!sigsetjmp(back, 1)) EACH { assert(i < 20); y[i] += 2 * x[i]; }
    if (!sigsetjmp(back, 1)) EACH y[i] += 2 * at(x, i);
    if (!sigsetjmp(back, 1)) EACH { EXPECT(i < 10); y[i] += 2 * x[i]; }
    EACH { assert(i < capacity); y[i] += 2 * x[i]; }
    EACH { assert(++tests); y[i] += 2 * x[i]; }
    EACH y[i] += 2 * x[i];
    showi(tests);
}
"""


@pytest.mark.parametrize("target", ["cblas", "cuda"])
def test_assertions_may_be_switched_on(builds_of, source, target):
    _, run = builds_of(source(ASSERTIONS), target, ["-DNDEBUG"])
    assert len(run("-DNDEBUG").regions_reached) == 6
    assert len(library_calls(run("-DEXPECT=assert"))) == 1


def test_assertions_may_be_switched_off(both, source):
    assert both(source(ASSERTIONS), build_flags=["-DNDEBUG"])[1].regions_reached


def test_no_hold_keeps_data_from_an_assertion_that_is_switched_on(both, source):
    path = source("""#include <assert.h>
#include "support.h"
int main(void) {
    int n = opaque(40);
    double *x = doubles(40), *y = doubles(40);
    for (int i = 0; i < n; i++) y[i] = 5 + x[i] * x[i];
    assert(y[7] >= 5);
    for (int i = 0; i < n; i++) x[i] = y[i] * y[i];
}
""")
    assert len(library_calls(both(path, ["-DNDEBUG"], [], target="cuda")[1])) == 2
