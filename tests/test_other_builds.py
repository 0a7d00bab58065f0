"""The output stays right when it is built with other macros, types or libraries."""

import sysconfig
from pathlib import Path

import pytest

import recognizer
from tests import standin
from tests.programs import CASES, assert_same, build, rewrite_to, run

TEXTBOOK = CASES / "plain" / "textbook.c"
FLAT = CASES / "plain" / "gemm_flat.c"


@pytest.mark.parametrize("path", [TEXTBOOK, FLAT], ids=["proved", "guarded"])
def test_ifdef_builds_with_and_without_the_library(both, tmp_path, support, path):
    _, ran = both(path, build_flags=["-DUSE_BLAS"], ifdef="USE_BLAS")
    plain = run(
        build([tmp_path / "rewritten.c", support], tmp_path / "plain", ["-Wall", "-Werror"])
    )
    assert_same(plain.output, ran.output)
    assert ran.library_calls and not plain.library_calls


@pytest.mark.parametrize(
    ("flags", "routine"), [(["-DREAL=float", "-DN=31"], "cblas_sgemm"), (["-DN=9"], "cblas_dgemm")]
)
def test_names_keep_the_output_right_in_another_build(both, flags, routine):
    _, ran = both(CASES / "plain" / "named_types.c", build_flags=flags)
    assert routine in ran.library_calls


def test_a_template_is_rewritten_before_anything_uses_it(both, source):
    case = (CASES / "cxx" / "function_template.cpp").read_text()
    unused = source(case.replace("int main", "#ifdef USED\nint main") + "#endif\n", "unused.cpp")
    _, ran = both(unused, build_flags=["-DUSED"])
    assert ran.library_calls == ["cblas_dgemm", "cblas_sgemm"]


def test_a_named_type_is_reported_with_this_builds_routine():
    path, flags = CASES / "plain" / "named_types.c", [f"-I{CASES}", "-DREAL=float"]
    assert recognizer.rewrite(path, flags=flags).verdicts[1].routines == ("cblas_sgemm",)


RESIZED = """
#include "support.h"
#ifndef K
#define K 12
#endif
typedef double window[K];
static double last(double x) {
    window w;
    for (int k = 0; k < K; k++) w[k] = x * k;
    return w[K - 1];
}
int main(void) {
    int n = opaque(30), *bin = ints(n);
    double *x = doubles(n + K), *y = doubles(n), total = 0;
    for (int i = 0; i != n; i++) {
        double t[K] = {0};
        t[(bin[i] + 29) % (sizeof t / sizeof *t)] = 1;
        y[i] += t[10] + last(x[i]);
    }
    double local[K];
    for (int k = 0; k < K; k++) show(local[k] = x[k]);
    for (unsigned long i = 0; i < sizeof local / sizeof *local; i++) total += local[i] * x[i];
    show(total);
}
"""


@pytest.mark.parametrize("target", ["cblas", "openmp", "opencl"])
def test_local_arrays_may_have_other_lengths_in_another_build(both, source, target):
    path = source(RESIZED)
    assert both(path, target=target)[1].library_calls
    both(path, target=target, build_flags=["-DK=40"])


def test_reference_blas_gives_the_same_results(tmp_path, support):
    folder = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "blas"
    for case in ("plain/factors.c", "traps/short_or_negative_strides.c", "spellings/helpers.c"):
        _, sources = rewrite_to(tmp_path, CASES / case)
        program = build(
            [*sources, support],
            tmp_path / "new",
            link=[f"-L{folder}", f"-Wl,-rpath,{folder}", "-lblas"],
        )
        ran = run(program, LD_DEBUG="libs")
        assert_same(run(build([CASES / case, support], tmp_path / "old")).output, ran.output)
        assert ran.library_calls and f"{folder}/libblas" in ran.log and "openblas" not in ran.log


def test_without_a_driver_nvidias_own_libraries_take_the_cpu_path(tmp_path, support):
    _, sources = rewrite_to(tmp_path, FLAT, target="cublas")
    program = build(
        [*sources, support], tmp_path / "new", link=standin.real_flags(), sanitize=False
    )
    ran = run(program, CUDA_VISIBLE_DEVICES="")
    assert_same(run(build([FLAT, support], tmp_path / "old")).output, ran.output)
    assert ran.regions_reached == {0} and "-> loop" in ran.log


def test_a_raw_string_hides_no_conditional(source):
    path = source(
        """
const char *pattern = R"(
    src/*.c)";
void twice(int n, double *x) {
    for (int i = 0; i < n; i++) {
        x[i] *= 2;
#if 0
        x[i] += 1;
#endif
    }
} /* end */
""",
        "input.cpp",
    )
    assert recognizer.rewrite(path).verdicts[0].code == "preprocessor-conditional"
