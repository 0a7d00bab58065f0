"""Compiles the driver, and each build of a kernel as a shared library."""

import shlex
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from bench.catalog import HERE, Kernel
from bench.programs import RECOGNIZE, BenchError, rewrite, run

# Without interposition, the code of a shared library is as it would be in an executable.
_FLAGS = ("-O3", "-march=native", "-shared", "-fPIC", "-fno-semantic-interposition")
_POLLY = ("-mllvm", "-polly")
_POLLY_PARALLEL = (*_POLLY, "-mllvm", "-polly-parallel", "-lgomp")


@cache
def polly_compiler() -> str:
    """The newest clang that has Polly."""
    for name in filter(shutil.which, [*(f"clang-{n}" for n in range(30, 13, -1)), "clang"]):
        try:
            run(name, "-O3", *_POLLY, "-S", "-x", "c", "/dev/null", "-o", "-")
        except BenchError:
            continue
        return name
    raise SystemExit("found no clang with Polly (Debian and Ubuntu: `make bench` installs one)")


@cache
def cblas_flags() -> list[str]:
    return shlex.split(run(*RECOGNIZE, "flags", "--target", "cblas").stdout)


def build_driver(folder: Path) -> Path:
    run("gcc", "-O2", HERE / "driver.c", "-o", folder / "driver", "-ldl", "-lm")
    return folder / "driver"


def build_kernel(kernel: Kernel, folder: Path) -> dict[str, Path]:
    """The library of each build, by name."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    runtime = ["-lstdc++"] if kernel.source.suffix == ".cpp" else []

    def library(name: str, compiler: str, sources: Sequence[Path], flags: Sequence[str]) -> Path:
        output = folder / f"{name}.so"
        run(compiler, *_FLAGS, f"-I{HERE}", *sources, "-o", output, *flags, *runtime)
        return output

    recipes: dict[str, tuple[str, Sequence[Path], Sequence[str]]] = {
        "rewritten": ("gcc", rewrite(kernel, "cblas", folder), cblas_flags()),
        "original": ("gcc", [kernel.source], []),
        "polly": (polly_compiler(), [kernel.source], _POLLY),
        "polly-parallel": (polly_compiler(), [kernel.source], _POLLY_PARALLEL),
        "direct": ("gcc", [kernel.direct("cblas")], cblas_flags()),
    }
    return {name: library(name, *recipe) for name, recipe in recipes.items()}
