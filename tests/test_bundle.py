"""The GPU bundle builds, checks and times on the stand-in, and says when no GPU was used."""

import os
import shlex
import shutil
import subprocess

import pytest

from bench.bundle import write_bundle
from bench.catalog import kernels, loops
from tests.trees import edited

KERNELS = ["dot", "gemm", "gemv", "rows_scattered"]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    write_bundle(folder, [kernel for kernel in kernels() if kernel.name in KERNELS])
    return folder


@pytest.fixture(scope="module")
def cuda_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cuda_bundle")
    write_bundle(folder, loops())
    return folder


@pytest.fixture
def run_script(standin_flags):
    def run(bundle, status=0, **settings):
        kernels = shlex.join(["g++", "-fPIC", *standin_flags, "-xc++"])
        settings |= {"CHECK_SIZES": "3 13", "SIZES": "16", "ROUNDS": "1", "PATH": os.defpath}
        settings |= {"KERNEL_COMPILER": kernels, "ROUNDING": ""}
        settings |= {"COMPILER": "gcc -O1 -fPIC", "CUDA": shlex.join(standin_flags)}
        done = subprocess.run([bundle / "run.sh"], env=settings, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def test_the_library_path_runs(bundle, run_script):
    done = run_script(bundle)
    checks, times = done.stdout.split("Median")
    assert checks.count("right, on the GPU") == 2 * len(KERNELS)
    assert all(f"(cublasD{routine})" in checks for routine in ("dot", "gemm", "gemv"))
    assert all(f"  {name} " in times for name in KERNELS)


def test_generated_kernels_run_beside_their_references(cuda_bundle, run_script):
    done = run_script(cuda_bundle)
    checks, times = done.stdout.split("Median")
    assert checks.count("right, on the GPU (cudaLaunchKernel)") == 2 * len(loops())
    shares = [
        row[0]
        for row in map(str.split, times.splitlines())
        if row[1:2] == ["16"] and float(row[5]) > 0
    ]
    assert sorted(shares) == [each.name for each in loops()]


@pytest.mark.parametrize(("goal", "status", "verdict"), [(0, 0, "0 met"), (10**6, 4, "0 MISSED")])
def test_a_goal_is_judged_at_the_largest_size(goal, status, verdict, bundle, run_script, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "bundle")
    with (copy / "kernels" / "gemm" / "settings").open("a") as settings:
        settings.write(f"sizes='8 16' goal={goal}\n")
    done = run_script(copy, status)
    assert done.stdout.count(verdict) == 1


def test_a_fallback_to_the_cpu_is_not_passed_off_as_the_gpu(bundle, run_script):
    done = run_script(bundle, 3, STANDIN_FAIL="1")
    assert "THE GPU PATH DID NOT RUN" in done.stdout
    assert "Median" not in done.stdout


def test_a_wrong_result_fails(bundle, run_script, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "bundle")
    original = copy / "kernels" / "dot" / "original.c"
    original.write_text(edited(original, "sum += ", "sum -= "))
    done = run_script(copy, 1)
    assert "WRONG" in done.stdout


def test_a_kernel_without_a_direct_version_is_checked_and_timed(bundle, run_script, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "bundle")
    (copy / "kernels" / "gemv" / "direct.c").unlink()
    done = run_script(copy)
    rows = [line.split() for line in done.stdout.partition("Median")[2].splitlines()]
    assert [row[0] for row in rows if row[3:4] == ["-"]] == ["gemv"]
