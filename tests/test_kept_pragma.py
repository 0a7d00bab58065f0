"""Loops that stay beside the calls keep the threads that the user gave their nest."""

import subprocess

from tests.programs import rewritten

PROGRAM = r"""
#include <stdio.h>
static void attend(int heads, int n, const double *q, double *s, double *out) {
#pragma omp parallel for collapse(2)
    for (int h = 0; h < heads; h++)
        for (int i = 0; i < n; i++) {
            double total = 0;
            for (int j = 0; j <= i; j++)
                for (int e = 0; e < n; e++) s[(h * n + i) * n + j] += q[i * n + e] * q[j * n + e];
            for (int j = 0; j <= i; j++) total += s[(h * n + i) * n + j] * j;
            for (int j = 0; j <= i; j++) out[(h * n + i) * n + j] = s[(h * n + i) * n + j] + total;
        }
}
static double q[6400], s[4 * 6400], out[4 * 6400];
int main(int count, char **words) {
    double sum = 0;
    for (int i = 0; i < 6400; i++) q[i] = i % 5;
    attend(3 + count, 79 + count, q, s, out);
    for (int i = 0; i < 4 * 6400; i++) sum += out[i] * (i % 7);
    printf("%.0f\n", sum);
}
"""


def test_a_softmax_between_products_keeps_its_threads(tmp_path, libraries):
    old, new = tmp_path / "old.c", tmp_path / "new.c"
    old.write_text(PROGRAM)
    new.write_bytes(rewritten(old))
    assert "#pragma omp parallel for collapse(2) private(total)\n" in new.read_text()

    def run(source):
        program = source.with_suffix("")
        subprocess.run(["gcc", "-fopenmp", source, "-o", program, *libraries["cblas"]], check=True)
        settings = {"OMP_NUM_THREADS": "3", "RECOGNIZE_LOG": "1"}
        return subprocess.run([program], env=settings, capture_output=True, text=True, check=True)

    before, after = run(old), run(new)
    assert after.stdout == before.stdout
    assert "cblas_dgemm" in after.stderr
