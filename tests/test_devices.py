"""What the kernel targets move, and what a user can tell them."""

import shutil
import subprocess

import pytest

import recognizer
from recognizer.authoring.cases import Case
from recognizer.targets import load_target
from tests import standin
from tests.programs import CASES, EVERY_CASE, assert_same, build, case_name, rewrite_to, run
from tests.trees import edited

PRODUCT = """for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {{
    {0}[i * n + j] = 0;
    for (int k = 0; k < n; k++) {0}[i * n + j] += {1}[i * n + k] * {2}[k * n + j];
}}
"""
CHAIN = f"""#include "support.h"
void chain(int n, double *a, double *b, double *c, double *d, double *e, double *f, double *g) {{
{PRODUCT.format(*"cab")} {PRODUCT.format(*"ecd")} BETWEEN
{PRODUCT.format(*"gef")}
}}
#define M doubles(400)
int main(void) {{ chain(20, M, M, M, M, M, M, M); }}
"""
STENCIL = """#include "support.h"
void relax(int steps, int n, double *now, double *next) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                next[i * n + j] = (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j - 1]) / 3;
        double *held = now;
        now = next, next = held;
        BETWEEN
    }
}
int main(void) { relax(STEPS, 20, doubles(400), doubles(400)); }
"""
WEIGH = """#include "support.h"
#include <math.h>
void weigh(int n, const double *w, double *x) {
    // recognize: %s
    for (int i = 0; i < n; i++) x[i] = cos(w[i]);
}
int main(void) { double *w = doubles(100); for (int i = 0; i < 5; i++) weigh(100, w, doubles(100)); }
"""


@pytest.fixture
def moved(source, tmp_path, support, libraries):
    """Rewrites a program and checks its results. Gives the stand-in's counters."""

    def count(text, target, failing=False):
        path, report = source(text), tmp_path / "report"
        _, sources = rewrite_to(tmp_path, path, target=target)
        expected = run(build([path, support], tmp_path / "old", sanitize=False))
        program = build([*sources, support], tmp_path / "new", (), libraries["cuda"], False)
        assert_same(expected.output, run(program, STANDIN_REPORT=str(report)).output)
        counters = standin.read_report(report)
        for call in range(1, counters["calls"] + 1) if failing else ():
            assert_same(expected.output, run(program, STANDIN_FAIL=str(call)).output)
        return counters

    return count


@pytest.mark.parametrize("target", ["cublas", "cuda", "cublas,cuda"])
def test_a_chain_of_products_uploads_each_input_once(moved, target):
    counters = moved(CHAIN.replace("BETWEEN", ""), target, failing=True)
    assert counters["bytes_to_device"] == 4 * 400 * 8


def test_a_kernel_between_library_calls_shares_their_copies(moved):
    between = "for (int i = 0; i < n * n; i++) e[i] = e[i] > 0 ? e[i] : 0;"
    counters = moved(CHAIN.replace("BETWEEN", between), "cublas,cuda", failing=True)
    assert (counters["cublasDgemm_v2"], counters["cudaLaunchKernel"]) == (3, 1)
    assert counters["bytes_to_device"] == 4 * 400 * 8


def test_the_host_changes_a_matrix_between_products(moved):
    counters = moved(CHAIN.replace("BETWEEN", "e[7] = 100;"), "cublas")
    assert counters["bytes_to_device"] == 5 * 400 * 8


def test_the_bytes_of_a_stencil_do_not_grow_with_its_steps(moved):
    text = STENCIL.replace("BETWEEN", "")
    few = moved(text.replace("STEPS", "4"), "cuda", failing=True)
    many = moved(text.replace("STEPS", "100"), "cuda")
    assert many["cudaLaunchKernel"] == 100
    assert all(many[way] == few[way] > 0 for way in ("bytes_to_device", "bytes_to_host"))


@pytest.mark.parametrize(
    "between",
    [
        "now[50] += 1;",
        "if (t % 4 == 1) now[50] = next[51];",
        "if (now[21] > 9) break;",
        "if (t == 5) return;",
    ],
)
def test_the_host_sees_and_changes_the_data_between_steps(moved, between):
    counters = moved(STENCIL.replace("BETWEEN", between).replace("STEPS", "9"), "cuda")
    assert counters["cudaLaunchKernel"] >= 6


def test_failing_each_cuda_call_changes_nothing_and_leaks_nothing(both, tmp_path):
    _, healthy = both(CASES / "plain" / "several_products.c", target="cublas", sanitize=False)
    report = tmp_path / "report"
    run(tmp_path / "new", STANDIN_REPORT=str(report))
    calls = standin.read_report(report)["calls"]
    assert calls > 20
    for failing in range(1, calls + 1):
        ran = run(tmp_path / "new", STANDIN_REPORT=str(report), STANDIN_FAIL=str(failing))
        assert_same(healthy.output, ran.output)
        counts = standin.read_report(report)
        assert (counts["live_allocations"], counts["live_handles"]) == (0, 0), failing


def test_a_resident_input_is_uploaded_once(moved):
    assert moved(WEIGH % "resident(w)", "cuda")["bytes_to_device"] == 800
    assert moved(WEIGH % "no-alias", "cuda")["bytes_to_device"] == 5 * 800


@pytest.mark.parametrize("target", ["cuda", "opencl"])
@pytest.mark.parametrize(
    ("directive", "group"), [("tile(4, 16)", "4, 16"), ("tile(99, 50)", "8, 32")]
)
def test_a_tile_directive_shapes_the_groups(source, both, target, directive, group):
    text = (CASES / "loops" / "stencils.c").read_text()
    text = text.replace("void relax", f"// recognize: {directive}\nvoid relax")
    result, ran = both(source(text), target=target)
    assert f", {group}, RECOGNIZE_ANY" in " ".join(
        b" ".join(result.files.values()).decode().split()
    )
    assert "relax" in ran.log


def test_what_a_directive_assumes_is_reported(source):
    path = source(WEIGH % "parallel, no-alias, resident(w)")
    options = recognizer.Options(target="opencl")
    notes = " ".join(recognizer.rewrite(path, options, flags=[f"-I{CASES}"]).verdicts[0].notes)
    assert all(each in notes for each in ("x overlaps w", "independent", "w never changes"))


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("paralel", "input.c:4: unknown directive 'paralel'; did you mean 'parallel'"),
        ("resident", "as in 'resident\\(x, y\\)'"),
        ("tile(0)", "as in 'tile"),
        ("ignore(x)", "as in 'ignore'"),
        ("tile(8", "cannot read"),
        ("parallel\n n++;", "before no loop"),
    ],
)
def test_a_wrong_directive_is_an_error(source, directive, message):
    with pytest.raises(recognizer.RecognizeError, match=message):
        recognizer.rewrite(source(WEIGH % directive), flags=[f"-I{CASES}"])


@pytest.mark.parametrize(
    ("target", "routine"), [("cblas,openmp", "cblas_dgemm"), ("openmp,cblas", "omp parallel for")]
)
def test_targets_are_tried_in_order(source, both, target, routine):
    result, ran = both(source(CHAIN.replace("BETWEEN", "")), target=target)
    assert {verdict.routines for verdict in result.verdicts} == {(routine,)}
    assert len(ran.library_calls) == 3


@pytest.mark.parametrize("target", ["openmp", "cuda", "opencl"])
def test_a_second_run_changes_nothing(target, tmp_path):
    options, flags = recognizer.Options(target=target), [f"-I{CASES}"]
    once = tmp_path / "stencils.c"
    shutil.copy(CASES / "loops" / "stencils.c", once)
    text = recognizer.rewrite(once, options, flags=flags).files[str(once)]
    assert text != once.read_bytes()
    once.write_bytes(text)
    again = recognizer.rewrite(once, options, flags=flags)
    assert (again.files[str(once)], again.kernels) == (text, None)


def test_a_later_run_adds_its_kernels_to_the_earlier_ones(source, tmp_path, support, libraries):
    path = source((WEIGH % "no-alias").replace("int main", "/* later */\nint main"))
    added = "void twice(int n, double *x) { for (int i = 0; i < n; i++) x[i] = sin(x[i]); }"
    for replacement in ("/* later */", added):
        path.write_text(edited(path, "/* later */", replacement))
        result = recognizer.rewrite(path, recognizer.Options(target="cuda"), flags=[f"-I{CASES}"])
        path.write_bytes(result.files[str(path)])
        kernels = tmp_path / "input.kernels.cu"
        kernels.write_bytes(result.kernels[1])
    assert kernels.read_text().count("begin kernel") == 2
    program = build([path, kernels, support], tmp_path / "new", (), libraries["cuda"], False)
    assert run(program).library_calls == ["cudaLaunchKernel"] * 5


@pytest.mark.parametrize("path", [p for p in EVERY_CASE if p.parent.name == "loops"], ids=case_name)
def test_nvcc_builds_the_kernels_without_warnings(path, tmp_path):
    result, _ = rewrite_to(tmp_path, path, Case(path).flags, target="cuda")
    _, *flags = load_target("cuda").kernel_compiler
    command = [standin.nvcc(), *flags, "-c", result.kernels[0], "-o", tmp_path / "kernels.o"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize("target", ["openmp", "opencl"])
def test_the_output_builds_as_strictly_as_the_original(both, target):
    path = CASES / "plain" / "strict_c89.c"
    assert both(path, Case(path).flags, target=target)[1].library_calls
