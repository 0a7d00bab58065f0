"""What each pass adds to the program's build: its run-time code, and flags."""

from collections.abc import Iterable, Mapping, Sequence

from recognizer.base.resources import REPOSITORY
from recognizer.dynamic.harness import Instrumented
from recognizer.dynamic.profile.marks import Marked, numbered
from recognizer.dynamic.profile.outline import Shape
from recognizer.ir.statements import Span

_RUNTIME = REPOSITORY / "runtime/profile"
_JUMPS = ("longjmp", "_longjmp", "siglongjmp", "__longjmp_chk")
_COPIES = ("memcpy", "memmove", "memset")
# These optimizations are turned off. They pass a stored value to the next iteration in a register,
# which hides the load, or they merge the hooks of two accesses into one call.
_GCC_PASSES = "tree-pta tree-pre tree-loop-im tree-sink code-hoisting tree-tail-merge crossjumping"
_GCC_PASSES += " ipa-icf ipa-modref ipa-reference ipa-sra"
_LLVM = "disable-basic-aa enable-scoped-noalias=0 enable-tbaa=0 tsan-instrument-read-before-write"
_LLVM += " tsan-instrument-func-entry-exit=0 enable-tail-merge=0 simplifycfg-sink-common=0"


def for_timing(marked: Marked, nests: Sequence[Shape]) -> Instrumented:
    return Instrumented(
        files=marked.files(),
        support=_support("timing.c"),
        compile=_common("timing.h", numbered(nests)),
        link=_wrapped(_JUMPS),
    )


def for_tracking(marked: Marked, nests: Sequence[Shape]) -> Instrumented:
    """OpenMP gets one thread, so that the accesses come in the order of the serial program."""
    source = ["-g1", "-gdwarf-4", "-gcolumn-info", "-gno-split-dwarf", "-fno-lto"]
    source += ["-fno-optimize-sibling-calls", "-U_FORTIFY_SOURCE"]
    source += [f"-fno-builtin-{name}" for name in _COPIES]
    return Instrumented(
        files=marked.files(),
        support=_support("tracking.c"),
        compile=_common("tracking.h", numbered(nests)),
        for_gcc=(
            *source,
            f"-specs={_RUNTIME / 'tracking.specs'}",
            "-fstack-reuse=none",
            *(f"-fno-{name}" for name in _GCC_PASSES.split()),
        ),
        for_clang=(
            *source,
            "-fno-sanitize=all",
            "-fsanitize=thread",
            "-fno-sanitize-link-runtime",
            "-Qunused-arguments",
            *(word for name in _LLVM.split() for word in ("-mllvm", f"-{name}")),
        ),
        link=(*_wrapped((*_JUMPS, *_COPIES)), "-ldl"),
        environment={"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"},
    )


def _support(source: str) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (_RUNTIME / source, *_RUNTIME.glob("*.h"))}


def _common(header: str, numbers: Mapping[Span, int]) -> tuple[str, ...]:
    return "-include", str(_RUNTIME / header), f"-DRECOGNIZE_LOOPS={len(numbers)}"


def _wrapped(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"-Wl,--wrap={name}" for name in names)
