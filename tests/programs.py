"""The programs in cases/, and what builds and runs one beside its rewrite."""

import re

import recognizer
from recognizer.authoring.agreement import assert_same
from recognizer.authoring.checks import Builder
from recognizer.authoring.programs import Run, build, run
from recognizer.authoring.tracing import rewrite_to
from recognizer.base.resources import CASES

__all__ = ["CASES", "EVERY_CASE", "Run", "assert_same", "build", "case_name", "rewrite_to", "run"]

EVERY_CASE = sorted(path for path in CASES.glob("*/*") if path.suffix in (".c", ".cpp"))


class _Unoptimized(Builder):
    def compare(self, original, rewritten, flags):
        return super().compare(original, rewritten, ["-O0", *flags])


class _ForWarnings(Builder):
    def compare(self, original, rewritten, flags):
        level = "-O1" if "-Werror" in flags else "-O0"
        return super().compare(original, rewritten, [level, *flags])


def builder_for(target, folder, libraries, support, sanitize=True):
    """Optimizing doubles the time of a build. OpenMP's vector loops and warnings need it."""
    names = target.split(",")
    link = [flag for name in names for flag in libraries[name]]
    kind = Builder if "openmp" in names else _ForWarnings if "cblas" in names else _Unoptimized
    return kind(folder, link, support, sanitize)


def case_name(path):
    return f"{path.parent.name}/{path.name}"


def library_calls(ran):
    return [path for path in ran.paths if re.match(r"cblas_|cu|[sd]potrf|omp|clEnqueue", path)]


def rewritten(path, **options):
    result = recognizer.rewrite(
        path, recognizer.Options(**{"all": True, **options}), flags=[f"-I{CASES}"]
    )
    return result.files[str(path)]
