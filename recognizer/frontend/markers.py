"""The comments that enclose generated code, by which a later run knows it."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.frontend.lexer import blanked, comments, line_at, skip_blank

END = "/* recognize: end */"
HOLD = "/* recognize: begin hold */"
PROTOTYPES = "/* recognize: begin prototypes */"
_FORMAT = 1
_WIDTH = 120
_MOST_OPENING_BYTES = 16_384


def _pattern(text: str) -> re.Pattern[bytes]:
    """A formatter may break a comment at any space, and start the next line with a star."""
    return re.compile(text.replace(" ", r"[\s*]+").encode(), re.S)


_TO_THE_END = r".*?/\* recognize: end \*/"
_SECTION_BODY = r"(?:[^/]++|/(?!\* recognize: (?:begin |end \*/|\w+ -> )))*+/\* recognize: end \*/"
"""It holds no other marker: if its end is lost, a later end would take in the user's code."""
_ANY = _pattern(r"/\* recognize: (\w+ -> |begin |end \*/)")
_AT_THE_END = _pattern(r"\bend \*/\s*\Z")
_HELD = _pattern(r"/\* recognize: begin hold \*/[\s{]*recognize_hold\b.*?recognize_let_go")
_HOLD_SECTION = _pattern(rf"/\* recognize: begin hold \*/{_SECTION_BODY}")
_BEGINS_SUPPORT = _pattern(r"/\* recognize: begin support")
_KERNEL = _pattern(rf"/\* recognize: begin kernel (\w+) \*/{_SECTION_BODY}")
_REGION = _pattern(rf"/\* recognize: \w+ -> {_TO_THE_END}")
_DECLARATIONS, _SUPPORT = (
    _pattern(
        rf"/\* recognize: begin {kind}, format (\d+), for ([^\s:]+)(?: if (\w+))?:(.*?)\*/"
        rf"({_SECTION_BODY}(?:\r?\n)?)?"
    )
    for kind in ("declarations", "support")
)


@dataclass(frozen=True)
class Support:
    """The declarations or the definitions that an earlier run left in a file."""

    start: int
    end: int
    target: str
    units: frozenset[tuple[str, str]]
    ifdef: str | None


def is_marker(comment: bytes) -> bool:
    return bool(_ANY.match(comment))


def ends_generated(text: bytes) -> bool:
    return bool(_AT_THE_END.search(text))


def holds(raw: bytes) -> list[tuple[int, int]]:
    """Where an earlier run has left the host's arrays stale, trusting the code that stood there."""
    return [found.span() for found in _HELD.finditer(raw)]


def regions(raw: bytes) -> list[tuple[int, int]]:
    return [found.span() for found in _REGION.finditer(raw)]


def kernel(name: str) -> str:
    return f"/* recognize: begin kernel {name} */"


def kernels(raw: bytes) -> list[tuple[str, int, int]]:
    """The name and the extent of each kernel that an earlier run left."""
    return [(found[1].decode(), *found.span()) for found in _KERNEL.finditer(raw)]


def declarations(raw: bytes, path: str) -> Support | None:
    return _find(_DECLARATIONS, raw, path)


def support(raw: bytes, path: str) -> Support | None:
    return _find(_SUPPORT, raw, path)


def around_generated(raw: bytes, path: str) -> tuple[bytes, bytes]:
    """What the user has added to a file of kernels: before its support code, and elsewhere."""
    if not (shared := support(raw, path)):
        return b"", b""
    rest = _KERNEL.sub(b"", raw[shared.end :]).strip(b"\r\n")
    return _KERNEL.sub(b"", raw[: shared.start]), rest and b"\n" + rest + b"\n"


def with_regions_unmarked(raw: bytes) -> bytes:
    """The text as if the user had written its regions and holds, so that their loops are read."""
    text = bytearray(raw)
    spans = [*regions(raw), *(found.span() for found in _HOLD_SECTION.finditer(raw))]
    for comment in comments(raw):
        if is_marker(comment[0]) and any(start <= comment.start() < end for start, end in spans):
            text[comment.start() : comment.end()] = blanked(comment[0])
    return bytes(text)


def is_support_file(file: Path) -> bool:
    """Only comments, such as a licence, may come before its marker."""
    try:
        if not file.is_file():  # reading a pipe would block, or take its text
            return False
        with file.open("rb") as stream:
            head = stream.read(_MOST_OPENING_BYTES)
        return bool(_BEGINS_SUPPORT.search(head, 0, skip_blank(head, 0)))
    except OSError:
        return False


def _find(section: re.Pattern[bytes], raw: bytes, path: str) -> Support | None:
    if not (found := section.search(raw)):
        return None
    if int(found[1]) > _FORMAT:
        raise RecognizeError(f"{path}: its support code was written by a newer version")
    if not found[5]:
        line = line_at(raw, found.start())
        raise RecognizeError(f"{path}:{line}: this generated code has lost its `{END}`")
    units = (word.partition(":") for word in found[4].decode().replace("*", " ").split())
    named = frozenset((name, variant) for name, _, variant in units)
    return Support(*found.span(), found[2].decode(), named, found[3].decode() if found[3] else None)


def begin(kind: str, target: str, units: frozenset[tuple[str, str]], ifdef: str | None) -> str:
    """The marker that opens the `declarations` or the `support`."""
    listed = " ".join(f"{name}:{variant}".rstrip(":") for name, variant in sorted(units))
    when = f" if {ifdef}" if ifdef else ""
    return _wrapped(f"/* recognize: begin {kind}, format {_FORMAT}, for {target}{when}: {listed}")


def _wrapped(comment: str) -> str:
    lines = textwrap.wrap(
        comment, _WIDTH - len(" *  */"), break_long_words=False, break_on_hyphens=False
    )
    return "\n * ".join(lines) + " */"


def section(begin: str, code: str, ifdef: str | None) -> str:
    body = f"#ifdef {ifdef}\n{code}#endif\n" if ifdef else code
    return f"{begin}\n{body}{END}\n"
