"""The names that some system headers mention."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from recognizer.frontend import lexer
from recognizer.frontend.libclang import Unit, children
from recognizer.frontend.names import file_scope
from recognizer.frontend.parse import _errors, _translate


@lru_cache(maxsize=64)
def headers_read(includes: str, flags: Sequence[str], cxx: bool) -> frozenset[str] | None:
    """The paths of all that these #include lines read. None if they cannot be read here."""
    unit = _parsed(includes, flags, cxx)
    return None if unit is None else frozenset(each.include.name for each in unit.get_includes())


@lru_cache(maxsize=64)
def declared_in_headers(includes: str, flags: Sequence[str], cxx: bool) -> frozenset[str]:
    """What they declare at file scope, if they can be read here."""
    unit = _parsed(includes, flags, cxx)
    return frozenset(each.spelling for each in file_scope(children(unit.cursor) if unit else []))


@lru_cache(maxsize=64)
def names_in_headers(includes: str, flags: Sequence[str], cxx: bool) -> frozenset[str] | None:
    """In lower case, from every branch of every #if. None if the headers cannot be read here."""
    headers = headers_read(includes, flags, cxx)
    return None if headers is None else frozenset[str]().union(*map(_names_in, headers))


def _parsed(includes: str, flags: Sequence[str], cxx: bool) -> Unit | None:
    path = "headers.cpp" if cxx else "headers.c"
    unit = _translate(path, {path: lexer.encode(includes)}, [*flags, "-D_GNU_SOURCE"], 0)
    return None if _errors(unit, path) else unit


@cache
def _names_in(header: str) -> frozenset[str]:
    return frozenset(lexer.identifiers(Path(header).read_bytes().lower()))
