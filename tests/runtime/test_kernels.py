"""Generated kernels against plain loops, on the stand-in and on PoCL."""

import pytest

from recognizer.transform.support.shield import Shield
from recognizer.transform.support.templates import templates_of
from tests.runtime.building import (
    ALWAYS,
    AT_ONCE,
    HERE,
    LOGGED,
    SANITIZE,
    STRICT,
    build,
    build_strictly,
    compile_c,
    in_every_dialect,
    paths_taken,
    run,
)
from tests.runtime.counting import counted, fail_each_call
from tests.runtime.kernel_trials import KERNELS
from tests.runtime.kernels import UNITS, build_kernels, sources
from tests.standin import header_flags, nvcc

TRIALS = (HERE / "kernels.c").read_text()
# PoCL's compiler leaks. Our own memory is checked on the stand-in, and by opencl_faults.c.
POCL = {**ALWAYS, "ASAN_OPTIONS": "detect_leaks=0"}
WARNING = "recognize: cannot use"


@pytest.fixture(scope="module")
def cuda(tmp_path_factory, standin_flags):
    folder = tmp_path_factory.mktemp("cuda")
    return build_kernels(folder, "cuda", KERNELS, TRIALS, "-O1", AT_ONCE, *SANITIZE, *standin_flags)


@pytest.fixture(scope="module")
def opencl(tmp_path_factory):
    folder, faults = tmp_path_factory.mktemp("opencl"), HERE / "opencl_faults.c"
    return build_kernels(folder, "opencl", KERNELS, TRIALS, faults, *SANITIZE, "-lOpenCL")


def on_opencl(program, *arguments, **settings):
    """The counts of opencl_faults.c, and standard error."""
    done = run(program, *arguments, RELEASE_KEPT=1, **POCL, **settings)
    words = done.stdout.split()
    counts = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    assert counts["live"] == 0
    return counts, done.stderr


def every_kernel_took(path):
    return {(each["name"], path) for each in KERNELS.values()}


@pytest.mark.parametrize("order", [{}, {"STANDIN_REVERSE": 1}])
@pytest.mark.parametrize("holds", [0, 1])
@pytest.mark.parametrize("size", [1, 5, 37, 130])
def test_cuda_gives_the_loops_results(cuda, size, holds, order):
    _, log = counted(cuda, "all", holds, 2, size, **LOGGED, **order)
    assert paths_taken(log) == every_kernel_took("cudaLaunchKernel")


@pytest.mark.parametrize("lacks", ["", "unified"])
@pytest.mark.parametrize("holds", [0, 1])
def test_opencl_gives_the_loops_results_and_builds_once(opencl, holds, lacks):
    counts, log = on_opencl(opencl, "all", holds, 2, 37, RECOGNIZE_LOG=1, FAULT_LACKS=lacks)
    assert paths_taken(log) == every_kernel_took("clEnqueueNDRangeKernel")
    assert counts["builds"] == len(KERNELS)


@pytest.mark.parametrize("holds", [0, 1])
def test_threads_share_the_device(cuda, holds):
    assert counted(cuda, "all", holds, 3, 20, 3, **ALWAYS)[1] == ""


def moved(program, *arguments):
    counts, _ = counted(program, *arguments, **ALWAYS)
    return counts["bytes_to_device"], counts["bytes_to_host"]


def test_wide_gaps_and_overwritten_arrays_stay_where_they_are(cuda):
    rows, box = 21 * 40 * 8, 3 * 11 * 40 * 8
    assert moved(cuda, "rows", 0, 1, 40) == (2 * rows, rows)
    assert moved(cuda, "box", 0, 1, 40) == (0, box)


def test_a_held_stencil_moves_the_same_bytes_however_long_it_runs(cuda):
    grid, interior = (42 * 43 - 2) * 8, 40 * 41 * 8
    border = grid - interior
    assert moved(cuda, "stencil", 1, 2, 40) == moved(cuda, "stencil", 1, 50, 40)
    assert moved(cuda, "stencil", 1, 50, 40) == (grid + border, 2 * interior)
    assert moved(cuda, "stencil", 0, 50, 40) == (100 * grid, 100 * interior)


def test_a_resident_array_is_uploaded_once(cuda):
    up, down = moved(cuda, "window", 0, 1, 10)
    assert moved(cuda, "window", 0, 5, 10) == (up, 5 * down)


def test_light_work_stays_on_the_cpu_unless_a_hold_shares_the_transfers(cuda):
    assert counted(cuda, "stencil", 0, 50, 300)[0]["calls"] == 0
    assert counted(cuda, "stencil", 1, 50, 300)[0]["cudaLaunchKernel"] == 100
    assert counted(cuda, "stencil", 1, 50, 20)[0]["calls"] == 0


@pytest.mark.parametrize("holds", [0, 1])
@pytest.mark.parametrize("memory", [1000, 15000])
def test_data_larger_than_the_device_takes_the_loop(cuda, holds, memory):
    _, log = counted(cuda, "all", holds, 2, 10, STANDIN_MEMORY=memory, **LOGGED)
    assert log.count(WARNING) == 1 and "-> loop" in log
    assert memory == 1000 or "-> cudaLaunchKernel" in log


@pytest.mark.parametrize("holds", [0, 1])
@pytest.mark.parametrize("trial", ["mixed", "stencil"])
def test_failing_each_cuda_call_in_turn(cuda, trial, holds):
    assert fail_each_call(cuda, trial, holds, 2, 8)["cudaLaunchKernel"] >= 4


@pytest.mark.parametrize(
    ("trial", "holds", "lacks"), [("stencil", 1, ""), ("select", 0, "unified")]
)
def test_failing_each_opencl_call_in_turn(opencl, trial, holds, lacks):
    counts, _ = on_opencl(opencl, trial, holds, 1, 37, FAULT_LACKS=lacks)
    # The last call may be the wait at exit.
    for call in range(1, counts["calls"]):
        _, log = on_opencl(opencl, trial, holds, 1, 37, FAULT_LACKS=lacks, FAULT_AT=call)
        assert log.count(WARNING) == 1


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"FAULT_LACKS": "double"}, "the device has no double precision"),
        ({"FAULT_LACKS": "room"}, "out of memory"),
        ({"RECOGNIZE_OPENCL_DEVICE": "99"}, "no device matches RECOGNIZE_OPENCL_DEVICE"),
        ({"RECOGNIZE_OPENCL_DEVICE": "no such"}, "no device matches RECOGNIZE_OPENCL_DEVICE"),
        ({"RECOGNIZE_OPENCL_DEVICE": "cpu"}, None),
        ({"RECOGNIZE_OPENCL_DEVICE": "0"}, None),
    ],
)
def test_an_unfit_opencl_device_is_named_once(opencl, settings, reason):
    _, log = on_opencl(opencl, "reverse", 0, 2, 37, **settings)
    assert log == (f"{WARNING} OpenCL ({reason}); using the CPU\n" if reason else "")


def test_a_driver_that_refuses_rectangles_is_sent_rows(opencl):
    usual, _ = on_opencl(opencl, "stencil", 0, 1, 37, FAULT_LACKS="unified")
    by_rows, log = on_opencl(opencl, "stencil", 0, 1, 37, FAULT_LACKS="unified rectangles")
    assert log == "" and by_rows["calls"] > usual["calls"]


def test_a_full_journal_makes_the_host_current(tmp_path, cuda, standin_flags):
    flags = ["-DRECOGNIZE_JOURNAL=4", *standin_flags]
    short = build_kernels(tmp_path, "cuda", KERNELS, TRIALS, *flags)
    (up, down), usual = moved(short, "stencil", 1, 10, 40), moved(cuda, "stencil", 1, 10, 40)
    assert up == usual[0] and down > usual[1]


CALLER = """
int call(long l, long m, long n, long ld, long plane, long limit, double *a, double *b);
int call(long l, long m, long n, long ld, long plane, long limit, double *a, double *b) {
    double *p = a, *sum = b, top = 0, bottom = 0, t;
    unsigned hash = 1;
    int positive = 0;
    return CALLS;
}
""".replace("CALLS", " + ".join(f"@{name}" for name in KERNELS))


@in_every_dialect("cuda", "opencl")
def test_no_warnings(tmp_path, target, compiler, standard):
    flags = ["-c", "-O3"] if compiler == "gcc" and standard != "c11" else ["-fsyntax-only"]
    build_strictly(tmp_path, sources(target, KERNELS, CALLER)[0], compiler, standard, *flags)


@pytest.mark.parametrize("target", ["cuda", "opencl"])
def test_a_support_file_builds_alone(tmp_path, target):
    source = templates_of(target).definitions(UNITS, True)
    build_strictly(tmp_path, source, "gcc", "c89", "-c")


@pytest.mark.parametrize("target", ["cuda", "opencl"])
def test_the_users_names_do_not_reach_the_support_code(tmp_path, target):
    names = {"copy", "wait", "clear", "map", "launch", "twin", "release", "job", "pitch"}
    shield = Shield(frozenset({"width", "count"}), frozenset(names), frozenset())
    assert templates_of(target).can_shield(UNITS, shield)
    code = f"#define width 3\n#define count 4\nint {', '.join(sorted(names))};\n{CALLER}"
    source, _ = sources(target, KERNELS, code, shield=shield)
    build(tmp_path, source, "-fsyntax-only", *STRICT, *header_flags())


def test_nvcc_has_no_warnings(tmp_path):
    (tmp_path / "kernels.cu").write_text(sources("cuda", KERNELS, CALLER)[1])
    flags = ["--fmad=false", "-Xcompiler", "-Wall,-Wextra", "-c", "-o", tmp_path / "kernels.o"]
    compile_c(*flags, tmp_path / "kernels.cu", compiler=nvcc())
