"""The tuned kernels agree with naive loops on the stand-in and on OpenCL; nvcc accepts them."""

import re
import subprocess

import pytest

from recognizer.transform.support.templates import Unit, templates_of
from tests import standin
from tests.runtime.building import ALWAYS, HERE, SANITIZE, run

NAMES = ("gemm", "gemv", "dot", "sum", "asum", "search")
TYPES = {
    "s": ["-DTYPE=float"],
    "d": ["-DTYPE=double"],
    "i32": ["-DTYPE=recognize_bits32", "-DSIGNED_TYPE=int"],
    "i64": ["-DTYPE=recognize_bits64", "-DSIGNED_TYPE=long"],
}
WARNINGS = ["-O1", "-Wall", "-Wextra", "-Werror"]


def units(*variants):
    return [Unit(f"tuned_{name}", variant) for name in NAMES for variant in variants]


def build_tuned(folder, target, variant, flags, edit=str):
    templates, chosen = templates_of(target), units(variant)
    (folder / "declarations.h").write_text(templates.declarations(chosen, separate=True))
    (folder / "support.c").write_text(edit(templates.definitions(chosen, separate=True)))
    (folder / "kernels.cpp").write_text(templates.device_code(chosen))
    for source, standard in (("support.c", "c89"), ("kernels.cpp", "c++11")):
        command = ["gcc", f"-std={standard}", "-pedantic", *WARNINGS, *flags, "-c", source]
        subprocess.run(command, cwd=folder, check=True)
    harness = [HERE / "tuned.c", "-I.", f"-DVARIANT={variant}", *TYPES[variant]]
    command = ["gcc", *WARNINGS, *harness, "support.o", "kernels.o", *flags, "-lstdc++", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "a.out"


def launched(program, **settings):
    """Runs the trials, and returns the wrappers that reached the device."""
    log = run(program, RECOGNIZE_LOG=1, **settings).stderr
    assert [line for line in log.splitlines() if " -> " not in line] == []
    return set(re.findall(r"tuned_(?:[sd]|i\d\d)(\w+) .* -> (?!loop)", log))


@pytest.mark.parametrize("variant", TYPES)
def test_cuda(variant, standin_flags, tmp_path):
    program = build_tuned(tmp_path, "cuda", variant, [*SANITIZE, *standin_flags])
    assert launched(program, **ALWAYS) == {*NAMES}
    assert launched(program, STANDIN_REVERSE=1, **ALWAYS) == {*NAMES}
    assert launched(program) <= {"gemm"}


@pytest.mark.parametrize("variant", ["d", "i32"])
def test_opencl(variant, tmp_path):
    program = build_tuned(tmp_path, "opencl", variant, ["-pthread", "-lOpenCL"])
    assert launched(program, **ALWAYS) == {*NAMES}


def test_opencl_as_for_a_gpu(tmp_path):
    def without_cpu_code(text):
        assert " -DRECOGNIZE_CPU" in text
        return text.replace(" -DRECOGNIZE_CPU", "")

    program = build_tuned(tmp_path, "opencl", "s", ["-pthread", "-lOpenCL"], without_cpu_code)
    assert launched(program, **ALWAYS) == {*NAMES}


def test_nvcc_keeps_every_sum_in_registers(tmp_path):
    (tmp_path / "kernels.cu").write_text(templates_of("cuda").device_code(units(*TYPES)))
    flags = ["--fmad=false", "-Werror=all-warnings", "-Xptxas=-v"]
    command = [standin.nvcc(), *flags, "-c", "kernels.cu"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"(\d+) bytes stack frame", done.stderr) == ["0"] * len(units(*TYPES))
