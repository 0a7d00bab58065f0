"""Describes the hardware and software that the figures come from."""

import os
import platform
import re
from pathlib import Path

from bench.builds import cblas_flags, polly_compiler
from bench.programs import BenchError, run

_PRINT_CONFIGURATION = """\
#include <cblas.h>
#include <stdio.h>
int main(void) { printf("%s; kernel %s", openblas_get_config(), openblas_get_corename()); }
"""


def cores() -> int:
    return len(os.sched_getaffinity(0))


def describe(folder: Path) -> list[str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    compilers = [
        run(name, "--version").stdout.splitlines()[0] for name in ("gcc", polly_compiler())
    ]
    return [
        f"{model[1] if model else platform.machine()}, {cores()} cores",
        *compilers,
        _blas(folder),
    ]


def _blas(folder: Path) -> str:
    source = folder / "configuration.c"
    source.write_text(_PRINT_CONFIGURATION)
    try:
        run("gcc", source, "-o", source.with_suffix(""), *cblas_flags())
    except BenchError:
        return f"a CBLAS other than OpenBLAS: {' '.join(cblas_flags())}"
    return run(source.with_suffix("")).stdout
