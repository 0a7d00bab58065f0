"""`python -m bench.bundle [--opencl] FOLDER [KERNEL...]` writes sources to time on a GPU."""

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.catalog import HERE, Kernel, Loops, kernels, loops
from bench.generated import comparable
from bench.programs import BenchError, rewrite

_SHARED = (
    "driver.c",
    "problem.h",
    "floats.h",
    "gpu/device.h",
    "gpu/launch.h",
    "gpu/Makefile",
    "gpu/run.sh",
    "opencl/host.h",
)
_GPU_ROUTINE = re.compile(r"-> .*\bcu(blas|solver|sparse)[A-Z]")
_CUBLAS_GOAL = 0.95


def write_bundle(folder: Path, chosen: Sequence[Kernel | Loops], target: str = "cuda") -> None:
    """`target` is that of the loops which are no library routine."""
    for stale in ("kernels", "out"):
        shutil.rmtree(folder / stale, ignore_errors=True)
    (folder / "kernels").mkdir(parents=True)
    for name in _SHARED:
        shutil.copy(HERE / name, folder)
    for kernel in chosen:
        own = folder / "kernels" / kernel.name
        own.mkdir()
        shutil.copy(kernel.source, own / f"original{kernel.source.suffix}")
        settings = (
            _for_kernels(kernel, own, target)
            if isinstance(kernel, Loops)
            else _for_cublas(kernel, own)
        )
        (own / "settings").write_text("".join(f"{k}='{v}'\n" for k, v in settings.items()))


def _for_cublas(kernel: Kernel, folder: Path) -> dict[str, object]:
    settings: dict[str, object] = {"target": "cublas", "sizes": _sizes(kernel.size)}
    if not _GPU_ROUTINE.search(report := rewrite(kernel, "cublas", folder).report):
        print(f"{kernel.name} calls no GPU routine", file=sys.stderr)
        (folder / "cpu-only").write_text(report)
    if kernel.direct_cublas:
        shutil.copy(kernel.direct_cublas, folder / "direct.c")
        if kernel.operation == kernel.name:
            settings["goal"] = _CUBLAS_GOAL
    return settings


def _for_kernels(kernel: Loops, folder: Path, target: str) -> dict[str, object]:
    rewriting = rewrite(kernel, target, folder)
    if not rewriting.changed:
        raise BenchError(f"{kernel.name}: not rewritten: {rewriting.report.strip()}")
    reference = kernel.gpu_reference if target == "cuda" else kernel.opencl_reference
    shutil.copy(reference, folder / f"direct{reference.suffix}")
    return {
        "target": target,
        "sizes": _sizes(kernel.gpu_size),
        "goal": kernel.gpu_goal,
        "tolerance": kernel.tolerance,
    }


def _sizes(largest: int) -> str:
    return " ".join(map(str, sorted({max(2, largest // part) for part in (8, 2, 1)})))


def main(arguments: list[str]) -> None:
    target = arguments.pop(0).removeprefix("--") if arguments[:1] == ["--opencl"] else "cuda"
    if not arguments:
        sys.exit("usage: python -m bench.bundle [--opencl] FOLDER [KERNEL...]")
    folder, names = Path(arguments[0]), arguments[1:]
    known: list[Kernel | Loops] = [*kernels(), *loops()] if target == "cuda" else [*comparable()]
    if unknown := set(names) - {kernel.name for kernel in known}:
        sys.exit(f"unknown kernel '{min(unknown)}'")
    if folder.exists() and any(folder.iterdir()) and not (folder / "problem.h").exists():
        sys.exit(f"{folder} holds files and is not a bundle")
    try:
        write_bundle(folder, [k for k in known if not names or k.name in names], target)
    except BenchError as error:
        sys.exit(str(error))
    print(f"Copy {folder} to a machine with a GPU, nvcc and make, and run ./run.sh in it.")


if __name__ == "__main__":
    main(sys.argv[1:])
