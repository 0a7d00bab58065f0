"""The names that some system headers mention."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from recognizer.frontend import lexer
from recognizer.frontend.parse import _errors, _translate


@lru_cache(maxsize=64)
def headers_read(includes: str, flags: Sequence[str], cxx: bool) -> frozenset[str] | None:
    """The paths of all that these #include lines read. None if they cannot be read here."""
    path = "headers.cpp" if cxx else "headers.c"
    unit = _translate(path, {path: lexer.encode(includes)}, [*flags, "-D_GNU_SOURCE"], 0)
    if _errors(unit, path):
        return None
    return frozenset(each.include.name for each in unit.get_includes())


@lru_cache(maxsize=64)
def names_in_headers(includes: str, flags: Sequence[str], cxx: bool) -> frozenset[str] | None:
    """In lower case, from every branch of every #if. None if the headers cannot be read here."""
    headers = headers_read(includes, flags, cxx)
    return None if headers is None else frozenset[str]().union(*map(_names_in, headers))


@cache
def _names_in(header: str) -> frozenset[str]:
    return frozenset(lexer.identifiers(Path(header).read_bytes().lower()))
