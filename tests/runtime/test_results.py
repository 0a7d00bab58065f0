"""Every wrapper against the naive loop, on every library."""

import subprocess

import pytest

from tests import standin
from tests.runtime.building import (
    HERE,
    LOGGED,
    REFERENCE,
    REFERENCE_FLAGS,
    SANITIZE,
    compile_c,
    link,
    paths_taken,
    run,
)
from tests.runtime.counting import counted
from tests.runtime.product_adapters import RANKS, VARIANTS, adapters, harness

DOUBLE = [("d", "dd")]


def compile_adapters(folder, target, *flags):
    (folder / "adapters.c").write_text(adapters(target))
    for source in (folder / "adapters.c", HERE / "harness.c"):
        compile_c("-c", source, f"-I{HERE}", *SANITIZE, *flags, "-o", folder / f"{source.stem}.o")
    return [folder / "adapters.o", folder / "harness.o"]


@pytest.fixture(scope="module")
def cblas_objects(tmp_path_factory):
    return compile_adapters(tmp_path_factory.mktemp("cblas"), "cblas")


@pytest.fixture(scope="module")
def cublas_objects(tmp_path_factory):
    return compile_adapters(tmp_path_factory.mktemp("cublas"), "cublas", *standin.header_flags())


def expected_paths(print_c):
    """Each wrapper with the routine that it stands for; a thin gemm uses gemv."""
    paths = set()
    for variant in {variant for variant, _ in VARIANTS} - {"real"}:
        letter = "d" if "d" in variant else variant
        for name in RANKS:
            paths.add((variant + name, print_c(letter, name.rpartition("_")[2])))
        paths.add((variant + "gemm", print_c(letter, "gemv")))
    return paths - {("sdsdot", print_c("d", "dot"))}  # it calls dsdot


def cblas_name(letter, routine):
    return f"cblas_{letter}{routine}" + "u_sub" * (routine == "dot" and letter in "cz")


def cublas_name(letter, routine):
    return f"cublas{letter.upper()}{routine}" + "u" * (routine == "dot" and letter in "cz")


@pytest.mark.parametrize(
    ("flags", "loaded"), [(["-lopenblas"], "libopenblas"), (REFERENCE_FLAGS, f"{REFERENCE}/")]
)
def test_cblas(tmp_path, cblas_objects, flags, loaded):
    program = link(tmp_path, cblas_objects, *flags)
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    blas = [line for line in libraries.splitlines() if "blas" in line]
    assert blas and all(loaded in line for line in blas)
    done = run(program, 150, **LOGGED)
    assert not done.stdout, "BLAS complained of an argument"
    assert expected_paths(cblas_name) <= paths_taken(done.stderr)


def test_default_thresholds(tmp_path, cblas_objects):
    done = run(link(tmp_path, cblas_objects, "-lopenblas"), 150)
    assert not done.stdout and not done.stderr


def test_loops_alone(tmp_path, cblas_objects):
    program = link(tmp_path, cblas_objects, "-lopenblas")
    done = run(program, 100, RECOGNIZE_MIN_WORK="1e18", RECOGNIZE_LOG=1)
    assert {path for _, path in paths_taken(done.stderr)} == {"loop"}


def test_standin(tmp_path, cublas_objects, standin_flags):
    counts, log = counted(link(tmp_path, cublas_objects, *standin_flags), 100, **LOGGED)
    assert expected_paths(cublas_name) <= paths_taken(log)
    assert "cannot use the GPU" not in log
    assert counts["cublasCreate_v2"] == 1


def test_real_libraries_without_a_device(tmp_path, cublas_objects):
    done = run(link(tmp_path, cublas_objects, *standin.real_flags()), 30, **LOGGED)
    assert done.stderr.count("cannot use the GPU") == 1
    assert {path for _, path in paths_taken(done.stderr)} == {"loop"}


def test_real_libraries_fall_back_to_cblas(tmp_path):
    flags = [*standin.real_flags(), "-DRECOGNIZE_USE_CBLAS", "-lopenblas"]
    done = run(harness(tmp_path, adapters("cublas", variants=DOUBLE), *flags), 100, **LOGGED)
    assert done.stderr.count("cannot use the GPU") == 1
    wanted = {("dgemm", "cblas_dgemm"), ("dgemv", "cblas_dgemv"), ("ddot", "cblas_ddot")}
    assert wanted <= paths_taken(done.stderr)


@pytest.mark.parametrize("target", ["cblas", "cublas"])
def test_many_blocks_and_panels(tmp_path, target, standin_flags):
    """Tiny limits stand for sizes past INT_MAX and for operands larger than a panel."""
    limits = ["-DRECOGNIZE_MAX_INDEX=160", "-DRECOGNIZE_PANEL=4"]
    library = REFERENCE_FLAGS if target == "cblas" else standin_flags
    source = adapters(target, variants=[*DOUBLE, ("sds", "ss")])
    done = run(harness(tmp_path, source, *SANITIZE, *limits, *library), 100, RECOGNIZE_MIN_WORK=0)
    assert not done.stdout and not done.stderr


def test_threads(tmp_path, standin_flags):
    source = adapters("cublas", ["gemm", "dot"], DOUBLE)
    program = harness(tmp_path, source, "-fsanitize=thread", *standin_flags)
    done = run(program, 60, 4, **LOGGED)
    assert ("dgemm", "cublasDgemm") in paths_taken(done.stderr)
    assert run(program, 60, 4, RECOGNIZE_MIN_WORK=0, STANDIN_FAIL=200).stderr.count("\n") == 1
