"""What a conditional leaves out of this build may matter in another."""

import pytest

PROGRAM = """
#include "support.h"
#ifdef SMALL
%s
#else
%s
#endif
%s
static double a[144];
int main(void) {
    watch(a, 144), watch(IN, 12);
    for (int i = 0; i < 12; i++) {
        OUT[i] = 0;
        for (int j = 0; j < 12; j++) OUT[i] += a[i * 12 + j] * IN[j];
    }
    show(OUT[11]);
}
"""
MACRO = "#define lda 1", "", "double x[12], y[12];\n#define IN x\n#define OUT y"
UNION = "union {", "struct {", "double x[12], y[12]; } w;\n#define IN w.x\n#define OUT w.y"


@pytest.mark.parametrize("parts", [MACRO, UNION], ids=["macro", "union"])
def test_another_build_may_define_a_macro_or_pick_a_union(both, source, parts):
    result, _ = both(source(PROGRAM % parts), build_flags=["-DSMALL"])
    assert any(verdict.status != "refused" for verdict in result.verdicts)
