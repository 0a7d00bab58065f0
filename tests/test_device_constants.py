"""A CUDA kernel is specialized for this build's constants, and stays right with others."""

from tests import standin
from tests.programs import assert_same, build, rewrite_to, run

FILTER = """#include "support.h"
#ifndef TAPS
#define TAPS 5
#endif
void smooth(int n, const double *w, const double *x, double *y) {
    for (int i = 0; i < n; i++) {
        double most = 0;
        for (int t = 0; t < TAPS; t++) most = w[t] * x[i + t] > most ? w[t] * x[i + t] : most;
        y[i] = most;
    }
}
int main(void) { for (int i = 0; i < 2; i++) smooth(50, doubles(TAPS), doubles(60), doubles(50)); }
"""


def test_a_small_table_goes_to_constant_memory(source, tmp_path, support, libraries):
    path, report = source(FILTER), tmp_path / "report"
    _, sources = rewrite_to(tmp_path, path, target="cuda")
    for flags, copies in (([], 2), (["-DTAPS=7"], 0)):
        expected = run(build([path, support], tmp_path / "old", flags, sanitize=False))
        program = build([*sources, support], tmp_path / "new", flags, libraries["cuda"], False)
        assert_same(expected.output, run(program, STANDIN_REPORT=str(report)).output)
        counters = standin.read_report(report)
        assert counters["cudaLaunchKernel"] == 2
        assert counters.get("cudaMemcpyToSymbolAsync", 0) == copies
