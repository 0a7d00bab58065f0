"""What moves between the host and a device, counted by the stand-in."""

import pytest

from tests import standin
from tests.device_programs import CHAIN, SCOPED, STENCIL, THROWS, WEIGH
from tests.programs import CASES, assert_same, build, rewrite_to, run
from tests.runtime.building import RELEASE


@pytest.fixture
def moved(source, tmp_path, support, libraries):
    """Rewrites a program and checks its results. Gives the stand-in's counters."""

    def count(text, target, failing=False, name="input.c", sanitize=False):
        path, report = source(text, name), tmp_path / "report"
        _, sources = rewrite_to(tmp_path, path, target=target)
        expected = run(build([path, support], tmp_path / "old", sanitize=False))
        program = build([*sources, support], tmp_path / "new", (), libraries["cuda"], sanitize)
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
    assert counters["bytes_to_device"] == 4 * 400 * 8 + 8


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


def test_failing_each_cuda_call_changes_nothing_and_leaks_nothing(tmp_path, support, libraries):
    path, report = CASES / "plain" / "several_products.c", tmp_path / "report"
    _, sources = rewrite_to(tmp_path, path, target="cublas")
    sources[-1].write_text(sources[-1].read_text() + RELEASE)
    expected = run(build([path, support], tmp_path / "old", sanitize=False))
    program = build([*sources, support], tmp_path / "new", (), libraries["cublas"], False)
    settings = {"STANDIN_REPORT": str(report), "RELEASE_KEPT": "1"}
    run(program, **settings)
    calls = standin.read_report(report)["calls"]
    assert calls > 20
    for failing in range(1, calls + 1):
        assert_same(expected.output, run(program, STANDIN_FAIL=str(failing), **settings).output)
        counts = standin.read_report(report)
        assert (counts["live_allocations"], counts["live_handles"]) == (0, 0), failing


@pytest.mark.parametrize(("text", "launches"), [(SCOPED, 3), (THROWS, 1)], ids=["scope", "throw"])
def test_a_hold_outlives_no_array_and_no_exception(moved, text, launches):
    counters = moved(text, "cuda", name="input.cpp", sanitize=True)
    assert counters["cudaLaunchKernel"] == launches


def test_a_resident_input_is_uploaded_once(moved):
    assert moved(WEIGH % "resident(w)", "cuda")["bytes_to_device"] == 800
    assert moved(WEIGH % "no-alias", "cuda")["bytes_to_device"] == 5 * 800
