"""errno and the floating-point flags, which a device cannot set for the program to read."""

import re
from functools import lru_cache

from recognizer import text as lexer
from recognizer.reasons import Refused
from recognizer.transform.region import Region

_READS_FLAGS = re.compile(
    rb"\b(?:fetestexcept|fegetexceptflag|_mm_getcsr|_MM_GET_EXCEPTION_STATE)\b"
)
_AWAITS_ERRNO = re.compile(rb"\bEDOM\b|\berrno\s*=\s*0\s*;(?![^;]*\bstrto)")
"""A math function's errno means something only if it was cleared, as it is for `strtol` too."""


def check_side_channels(region: Region, is_floating: bool, calls_math: bool) -> None:
    texts, span = region.file.program.texts.values(), region.function.span
    if is_floating and any(_holds(_READS_FLAGS, text) for text in texts):
        raise _refusal("the floating-point flags")
    names_errno = "errno" in lexer.identifiers(region.file.code[span.start : span.end])
    if calls_math and (names_errno or any(_holds(_AWAITS_ERRNO, text) for text in texts)):
        raise _refusal("errno")


@lru_cache(maxsize=128)
def _holds(pattern: re.Pattern[bytes], text: bytes) -> bool:
    return bool(pattern.search(text) and pattern.search(lexer.code_only(text)))


def _refusal(what: str) -> Refused:
    detail = f"the program reads {what}, which a device does not set"
    return Refused("no-implementation", detail, own_remedy="use the target openmp")
