"""Builds and runs C programs around the rendered wrappers."""

import os
import shutil
import subprocess
import sysconfig
from itertools import product
from pathlib import Path

import pytest

from recognizer.transform.support.templates import templates_of
from tests.standin import header_flags

HERE = Path(__file__).resolve().parent
CLANG = next(filter(shutil.which, (f"clang-{n}" for n in range(30, 13, -1))), "clang")
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
STRICT = ["-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Werror"]
C_ONLY = ["-Wdeclaration-after-statement", "-Wmissing-prototypes", "-Wstrict-prototypes"]
DIALECTS = [
    *product(["gcc", CLANG], ["c89", "c99", "c11"]),
    *product(["g++", CLANG.replace("clang", "clang++")], ["c++11", "c++20"]),
]
REFERENCE = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "blas")
REFERENCE_FLAGS = [f"-L{REFERENCE}", f"-Wl,-rpath,{REFERENCE}", "-lblas"]
RELEASE = (HERE / "release.h").read_text()
ALWAYS = {"RECOGNIZE_MIN_WORK": 0}
AT_ONCE = "-DRECOGNIZE_NO_START_UP"
LOGGED = {**ALWAYS, "RECOGNIZE_LOG": 1}

TYPES = {
    "s": "float",
    "d": "double",
    "l": "long double",
    "c": "float _Complex",
    "z": "double _Complex",
}


def in_every_dialect(*targets):
    """Parametrizes a test. Outside `thorough`, two targets take turns, so that each meets every
    compiler, and each dialect is built once."""
    trials = [
        pytest.param(*dialect, target, marks=[pytest.mark.thorough] * (at != turn))
        for dialect, turn in zip(DIALECTS, (0, 1, 0, 1, 0, 1, 0, 1, 1, 0), strict=True)
        for at, target in enumerate(targets)
    ]
    return pytest.mark.parametrize(("compiler", "standard", "target"), trials)


def operand(address, *strides, conjugate=False):
    return {
        "address": address,
        "strides": list(strides),
        "conjugate": conjugate,
        "element": f"*{address}",
    }


def single_file(target, units, code, shield=None):
    """`code` between the declarations and the definitions, as `transform` lays a file out."""
    rendered = templates_of(target)
    release = RELEASE * (shield is None)
    support = rendered.definitions(units, False, shield, code + release) + release
    return rendered.declarations(units, False, code + release) + code + support


def compile_c(*arguments, compiler="gcc"):
    done = subprocess.run([compiler, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr[:4000]


def build(folder, source, *flags, compiler="gcc", name="program"):
    path = folder / f"{name}.{'cpp' if '++' in compiler else 'c'}"
    path.write_text(source)
    compile_c(path, "-o", folder / name, *flags, compiler=compiler)
    return folder / name


def build_strictly(folder, source, compiler, standard, *flags):
    flags = [f"-std={standard}", *STRICT, *([] if "++" in compiler else C_ONLY), *flags]
    flags += ["-fopenmp", "-march=native"] * (standard in ("c89", "c++20"))
    build(folder, source, f"-I{HERE}", *header_flags(), *flags, compiler=compiler)


def link(folder, objects, *flags):
    compile_c(*objects, *SANITIZE, *flags, "-pthread", "-lm", "-o", folder / "program")
    return folder / "program"


def run(program, *arguments, status=0, **settings):
    """Run a program with these environment variables, and no other of ours."""
    ours = ("RECOGNIZE_", "STANDIN_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    # With no device visible, NVIDIA's libraries act the same on a machine that has one.
    environment |= {"OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    environment |= {name: str(value) for name, value in settings.items()}
    command = [program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def paths_taken(log):
    """The pairs (wrapper, path) in what RECOGNIZE_LOG printed."""
    return {(line.split()[1], line.split()[-1]) for line in log.splitlines() if " -> " in line}
