"""Faults that the generator found only with clang's OpenMP."""

from tests.programs import assert_same, rewrite_to, run
from tests.runtime.building import CLANG, compile_c

UNEVEN = """#include <stdio.h>
int last(int n, const int *x) {
    int t = -1;
    for (int i = 0; i < n; i++) {
        t = i;
        while (t < 1000 && x[t % 8]) t += 3;
    }
    return t;
}
int main(void) {
    int x[8] = {1, 1, 0, 1}, total = 0;
    for (volatile int round = 0; round < 3000; round++) total += last(9, x);
    printf("i %d\\n", total);
}
"""


def test_threads_that_share_uneven_work_keep_the_last_value(source, tmp_path):
    path = source(UNEVEN)
    _, sources = rewrite_to(tmp_path, path, target="openmp")
    compile_c(path, "-o", tmp_path / "old", compiler=CLANG)
    compile_c("-fopenmp", *sources, "-o", tmp_path / "new", compiler=CLANG)
    found = run(tmp_path / "new", OMP_NUM_THREADS="4", OMP_WAIT_POLICY="passive")
    assert "omp" in found.paths
    assert_same(run(tmp_path / "old").output, found.output)
