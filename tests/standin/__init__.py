"""A stand-in for CUDA and its libraries, behind NVIDIA's real headers. See standin.h."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags

HERE = Path(__file__).resolve().parent


def _nvidia():
    """The flags for NVIDIA's own files, without the CBLAS fallback."""
    target = load_target("cublas")
    flags = build_flags(replace(target, fallback=None))
    if flags.missing:
        raise RuntimeError(f"{flags.missing[0]} is missing: {target.library.remedy}")
    return flags


def header_flags() -> list[str]:
    """Flags that find NVIDIA's headers."""
    return list(_nvidia().compile)


def real_flags() -> list[str]:
    """Compile and link flags for NVIDIA's real libraries."""
    flags = _nvidia()
    return [*flags.compile, *flags.link]


def nvcc():
    """NVIDIA's compiler: that of its wheel, or else the one on PATH."""
    wheels = (file for site in sys.path for file in Path(site).glob("nvidia/cu*/bin/nvcc"))
    return next(wheels, None) or shutil.which("nvcc")


def build(folder) -> list[str]:
    """Build the stand-in in `folder`; return compile and link flags for a program that uses it."""
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    sources = sorted(HERE.glob("*.c"))
    options = ["-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread"]
    library = folder / "libcudastandin.so"
    subprocess.run(["gcc", *options, *header_flags(), *sources, "-o", library, "-lm"], check=True)
    headers = ["-isystem", str(HERE / "include"), *header_flags()]
    return [*headers, f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcudastandin", "-pthread"]


def read_report(path) -> dict[str, int]:
    """The counters that a program wrote to the file named by STANDIN_REPORT."""
    return {name: int(count) for name, count in map(str.split, Path(path).read_text().splitlines())}
