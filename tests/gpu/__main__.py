"""`python -m tests.gpu BUNDLE [PROGRAM...]` adds the tests that need a real GPU to a bundle.

The wrappers' random trials and the programs in cases/, or those named, each become a job.
"""

import shutil
import sys
from pathlib import Path

import recognizer
from bench.bundle import users_command
from bench.gpu.script.jobs import Job
from recognizer.authoring.cases import Case
from recognizer.transform.support.templates import Unit, templates_of
from tests.programs import CASES, EVERY_CASE
from tests.runtime import test_hold, test_sparse, test_tensors, test_tuned
from tests.runtime.building import HERE
from tests.runtime.dense_adapters import EVERY_TYPE, dense_adapters
from tests.runtime.kernel_trials import KERNELS
from tests.runtime.kernels import sources
from tests.runtime.product_adapters import adapters
from tests.trees import write


def write_trial(folder, files, flags=(), runs=("",), original=None):
    """The folder's name starts with its target. The trial must print what `original` does."""
    flags, builds = [*flags, "-I.", "-I../../include"], {}
    target = folder.name.partition("-")[0]
    for build, texts, its_target in (("gpu", files, target), ("original", original, None)):
        if texts:
            write({name: text for name, text in texts.items() if text}, folder / build)
            builds[build] = users_command(folder / build, its_target, flags)
            if original:
                builds[build] = f"cc -c data/support.c && {builds[build]}"
    Job(folder, builds, list(runs)).save()


def beside(*names):
    return {name: (HERE / name).read_text() for name in names}


def write_wrapper_trials(folder):
    products = {"adapters.c": adapters("cublas"), **beside("harness.c")}
    write_trial(
        folder / "cublas-products", products, ["-DRECOGNIZE_OVERLAP_FROM=8"], ["300", "20 4"]
    )
    dense = {"adapters.c": dense_adapters("cublas", variants=EVERY_TYPE[:2])}
    write_trial(
        folder / "cublas-dense", dense | beside("dense.c", "dense_naive.c"), runs=["200", "20 4"]
    )
    write_trial(folder / "cublas-held", {"main.c": test_hold.random_steps()}, runs=["0 200 30"])
    for letter, element in (("d", "double"), ("s", "float")):
        tensors = {"adapters.c": test_tensors.adapters("cublas", Unit("contract", letter))}
        flags = [f"-DELEMENT={element}"]
        write_trial(
            folder / f"cublas-{letter}contract", tensors | beside("tensors.c"), flags, ["300"]
        )
        sparse = {"main.c": test_sparse.source(letter, (element, "long", "int"))}
        write_trial(folder / f"cublas-{letter}sparse", sparse, runs=["1500"])
    for target in ("cuda", "opencl"):
        main, device = sources(target, KERNELS, (HERE / "kernels.c").read_text())
        runs = [f"all {holds} 2 {size}" for holds in (0, 1) for size in (1, 37, "130 3")]
        write_trial(folder / f"{target}-kernels", {"main.c": main, "kernels.cu": device}, runs=runs)
        for variant, flags in test_tuned.TYPES.items():
            units, rendered = test_tuned.units(variant), templates_of(target)
            files = beside("tuned.c") | {
                "declarations.h": rendered.declarations(units, separate=True),
                "support.c": rendered.definitions(units, separate=True),
                "kernels.cu": rendered.device_code(units),
            }
            write_trial(
                folder / f"{target}-tuned-{variant}", files, [f"-DVARIANT={variant}", *flags]
            )


def write_program(folder, path, target):
    home = next(each for each in path.parents if (each / "support.h").exists())
    flags, options = Case(path).flags, recognizer.Options(target=target, all=True)
    result = recognizer.rewrite(path, options, flags=[f"-I{home}", *flags], output=folder / "new")
    files = {f"new{path.suffix}": result.files[str(path)]}
    files |= {Path(name).name: text for name, text in result.added.items()}
    support = {f"data/{name}": (home / name).read_text() for name in ("support.c", "support.h")}
    if any(verdict.status != "refused" for verdict in result.verdicts):
        name = f"{target}-{path.parent.name}-{path.stem}"
        original = {f"old{path.suffix}": path.read_bytes(), **support}
        write_trial(
            folder / name, files | support, [*flags, "-Idata", "support.o"], original=original
        )


def main(bundle, *programs):
    if not (Path(bundle) / "run.sh").exists():
        sys.exit(f"{bundle} is not a bundle; `python -m bench.bundle` writes one")
    folder = Path(bundle) / "trials"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE, folder / "include", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    if not programs:
        write_wrapper_trials(folder)
    for path in [*map(Path, programs)] or EVERY_CASE:
        has_kernels = path.parent.name == "loops" or path.parent == CASES / "plain"
        for target in ["cublas", *["cuda", "opencl"] * has_kernels]:
            write_program(folder, path, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
