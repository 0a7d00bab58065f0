"""What a program could notice of threads and devices besides their results, as errno."""

import re
from functools import lru_cache

from recognizer.base.reasons import Refused
from recognizer.frontend import lexer
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.text_checks import reads_errno

_READS_FLAGS = re.compile(
    rb"\b(?:fetestexcept|fegetexceptflag|_mm_getcsr|_MM_GET_EXCEPTION_STATE)\b"
)
_OWN_OPENMP = re.compile(rb"#\s*pragma\s+omp\b|\b_Pragma\b")
_THREAD_STORAGE = {"threadprivate", "thread_local", "_Thread_local", "__thread"}


def check_side_channels(region: Region, is_floating: bool, calls_math: bool) -> None:
    texts = region.file.program.texts.values()
    if is_floating and any(_holds(_READS_FLAGS, text) for text in texts):
        raise _refusal("the floating-point flags")
    if calls_math and reads_errno(region):
        raise _refusal("errno")


def check_driver(region: Region) -> None:
    """A driver's threads never end, and it may run a linker as a child process."""
    program, words = region.file.program, region.file.project_identifiers
    if "SIGCHLD" in words:
        detail = "the program handles SIGCHLD, and a driver may have children of its own"
        raise Refused("no-implementation", detail, own_remedy="use the target openmp")
    for name in sorted({"pthread_exit", "thrd_exit"} & words):
        if any(each.name == "main" for each in program.mentioning(name)):
            detail = f"main ends in {name}, so a driver's threads would keep the process alive"
            raise Refused("no-implementation", detail, own_remedy="use the target openmp")


def check_shared_workers(region: Region) -> None:
    """The program's own regions get the same workers, which block signals and end at a fork."""
    if not _has_own_openmp(region):
        return
    words = region.file.project_identifiers
    if words & {"raise", "pthread_kill"} and words & {"signal", "sigaction"}:
        raise Refused("pragma", "the program's own OpenMP workers may take signals")
    if words & _THREAD_STORAGE and words & {"fork", "daemon"}:
        raise Refused("pragma", "the program's own OpenMP workers keep variables across a fork")


def may_have_stale_workers(region: Region) -> bool:
    """Whether workers may hold an errno or flags from elsewhere, or the program could tell."""
    texts = region.file.program.texts.values()
    reads_flags = any(_holds(_READS_FLAGS, text) for text in texts)
    return reads_flags or reads_errno(region) or _has_own_openmp(region)


def _has_own_openmp(region: Region) -> bool:
    return any(_holds(_OWN_OPENMP, text) for text in region.file.program.texts.values())


@lru_cache(maxsize=128)
def _holds(pattern: re.Pattern[bytes], text: bytes) -> bool:
    return bool(pattern.search(text) and pattern.search(lexer.code_only(text)))


def _refusal(what: str) -> Refused:
    detail = f"the program reads {what}, which a device does not set"
    return Refused("no-implementation", detail, own_remedy="use the target openmp")
