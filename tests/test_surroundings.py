"""Statements around a nest that decide what is read after it, and what its pointers lead to."""

from tests.programs import library_calls

JUMP = """#include "support.h"
#define TRY(call) __extension__({ int failure = (call); if (failure) break; failure; })
int main(void) {
    double *x = doubles(50), *y = doubles(50);
    int n = opaque(50), i = -1;
    do {
        for (i = 0; i < n; i++) y[i] += 2 * x[i];
        TRY(opaque(1));
        i = 0;
    } while (0);
    showi(i);
}
"""
PLACEMENT = """#include <new>
#include "support.h"
static double pool[100];
int main() {
    int n = opaque(50);
    watch(pool, 100);
    for (int offset = 1; offset <= n; offset += n - 1) {
        double *y = static_cast<double *>(operator new(n * sizeof(double), pool + offset));
        for (int i = 0; i < n; i++) y[i] += pool[i] * pool[i] / 8;
    }
}
"""


def test_a_break_in_a_statement_expression_keeps_a_counter_live(both, source):
    assert library_calls(both(source(JUMP))[1])


def test_a_placement_allocates_nothing(both, source):
    result, _ = both(source(PLACEMENT, "placement.cpp"), target="openmp")
    assert any("overlaps" in str(verdict) for verdict in result.verdicts)
