"""Breaking a long line of C at its loosest operators."""

import re
from collections.abc import Iterator
from itertools import pairwise

from recognizer.frontend import lexer

WIDTH = 112
_INDENT = b"    "
_LOOSEST_FIRST = (
    rb";",
    rb",",
    rb"[?:]",
    rb"\|\|",
    rb"&&",
    rb"[<>=!]=|[<>&|^]",
    rb"[-+]",
    rb"[*/%]",
)
_PLACES = re.compile(
    rb"([(\[])|([)\]])|(%s) |(%s) | (?=(?:%s) )| ([-+*/]?=) "
    % (*_LOOSEST_FIRST[:2], b"|".join(b"(%s)" % each for each in _LOOSEST_FIRST[2:]))
)
_OPENS, _CLOSES, _ASSIGNS = 1, 2, len(_LOOSEST_FIRST) + 3
_CLAUSE = re.compile(rb" (?=\w+\()")


def folded(text: str, width: int = WIDTH) -> str:
    """Only spaces become line ends, so the tokens stay the same. A directive gains backslashes."""
    lines: list[bytes] = []
    for before, line in pairwise([b"", *lexer.encode(text).split(b"\n")]):
        code = line.lstrip()
        is_directive = code.startswith(b"#") or b"\\" in (line[-1:], before[-1:])
        room = width - 2 * is_directive
        pieces = _fold(code, line[: len(line) - len(code)], room) if len(line) > width else [line]
        lines.append((b" \\\n" if is_directive else b"\n").join(pieces))
    return lexer.decode(b"\n".join(lines))


def _fold(code: bytes, indent: bytes, width: int) -> list[bytes]:
    places = list(_places(code)) if len(indent + code) > width else []
    if not places:
        return [indent + code]
    loosest = min(places)[0]
    cuts = [-1, *(at for rank, at in places if rank == loosest), len(code)]
    first, *rest = (code[start + 1 : end] for start, end in pairwise(cuts))
    lines = _fold(first, indent, width)
    is_open = len(lines) == 1
    for piece in rest:
        if is_open and len(lines[-1]) + 1 + len(piece) <= width:
            lines[-1] += b" " + piece
        else:
            more = _fold(piece, indent + _INDENT, width)
            lines += more
            is_open = len(more) == 1
    return lines


def _places(code: bytes) -> Iterator[tuple[tuple[int, int], int]]:
    """Each space at which the line may break, after how tightly its two sides belong together."""
    depth, blanked = 0, lexer.code_only(code)
    for found in _CLAUSE.finditer(blanked) if code.startswith(b"#pragma") else ():
        yield (-1, 0), found.start()
    for found in _PLACES.finditer(blanked):
        kind, at = found.lastindex or 0, found.end() - 1
        depth += (kind == _OPENS) - (kind == _CLOSES)
        # A blanked string or comment looks like a space. A call's arguments break before its `=`.
        if code[at] == ord(" ") and code[at + 1 :].strip(b" \\"):
            yield (depth + (kind == _ASSIGNS), kind), at
