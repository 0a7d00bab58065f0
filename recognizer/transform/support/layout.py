"""What stands around linked support code, in each place where it can go."""

import re
from collections.abc import Iterable, Sequence

from recognizer.transform.support.linking import INLINE, Linked

OLD_STYLE_CAST = "-Wold-style-cast"
C_IDIOMS = (OLD_STYLE_CAST, "-Wzero-as-null-pointer-constant")
"""What a C++ compiler may warn of in C."""
FLOAT_EQUAL = "-Wfloat-equal"
_CAST_OR_NULL = re.compile(r"\([\w *]+\)[\w(&*-]|\bNULL\b|\* ?\w+ = 0")
_IGNORE = '#pragma GCC diagnostic ignored "{}"'
_PUSH, _POP = "#pragma GCC diagnostic push", "#pragma GCC diagnostic pop"
# Unlike `static inline`, this may follow a plain prototype, and be called from the user's `inline`.
_ONLY_FOR_INLINING = f"""\
/* A call that is not inlined goes to the support file's copy. */
#ifndef {INLINE}
#define {INLINE} extern __inline__ __attribute__((__gnu_inline__))
#endif"""
_THE_ONE_COPY = f"""\
/* This file has the one out-of-line copy of each inline function. */
#ifdef __cplusplus
#define {INLINE} __inline__ __attribute__((__used__))
#else
#define {INLINE} __inline__ __attribute__((__gnu_inline__))
#endif"""


def join(blocks: Iterable[str], separator: str = "\n\n") -> str:
    """The blocks that are not empty, ending in one newline."""
    text = separator.join(block.strip("\n") for block in blocks if block)
    return text and text + "\n"


def has_c_idioms(code: str) -> bool:
    """Whether it may have a cast or a null pointer. In doubt it does."""
    return bool(_CAST_OR_NULL.search(code))


def silenced(code: str, warnings: Sequence[str]) -> str:
    if not warnings or not code:
        return code
    return join([_PUSH, *map(_IGNORE.format, warnings), code, _POP], "\n")


def header(linked: Linked) -> str:
    """The declarations for the files that a support file serves, in C or in C++."""
    inline = _ONLY_FOR_INLINING * (INLINE in linked.declarations)
    quiet = [_PUSH, _IGNORE.format(OLD_STYLE_CAST)] * has_c_idioms(linked.declarations)
    closing = _in_cplusplus("}", *[_POP] * bool(quiet))
    blocks = [inline, _in_cplusplus(*quiet, 'extern "C" {'), linked.declarations, closing]
    # A header that includes this one may be shared with assembly code.
    return f"#ifndef __ASSEMBLER__\n{join(blocks)}#endif\n" if linked.declarations else ""


def support_file(linked: Linked, header_name: str | None = None, shield: str = "") -> str:
    """Without the name of a header to include, it has its own declarations."""
    quiet = f"{_IGNORE.format(FLOAT_EQUAL)}\n{_in_cplusplus(*map(_IGNORE.format, C_IDIOMS))}"
    opening = join([shield, quiet, _THE_ONE_COPY * (INLINE in linked.declarations)])
    declared = f'#include "{header_name}"' if header_name else header(linked)
    return join([opening, declared, linked.includes, linked.definitions])


def _in_cplusplus(*lines: str) -> str:
    return "\n".join(["#ifdef __cplusplus", *lines, "#endif"])
