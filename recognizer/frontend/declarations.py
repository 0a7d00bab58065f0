"""Where declarations stand. Unlike their keys, that can be compared between two parses."""

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, Place, _declarations
from recognizer.frontend.scope import key_of
from recognizer.ir.frozen import memoized
from recognizer.ir.statements import LINKED_KEYS

_KEY_BITS = (1 << 32) - 1
"""The higher bits of a key tell the instances of a template apart."""


def declaration_of(unit: libclang.Unit, key: int) -> Cursor | None:
    """The variable or function with this key, if lowered code has named it."""
    named = (each for each in _declarations(unit).values() if each is not None)
    return next((each for each in named if key_of(each) == key & _KEY_BITS), None)


def declared_at(unit: libclang.Unit, key: int) -> Place | None:
    found = None if key >= LINKED_KEYS else declaration_of(unit, key)
    return None if found is None else place(found)


@memoized
def place(declaration: Cursor) -> Place:
    """A parameter has its function's place, since an instance may take it from a prototype."""
    first = declaration.canonical
    if libclang.kind(first) == "PARM_DECL" and (function := first.semantic_parent) is not None:
        first = function if (defined := function.get_definition()) is None else defined
    return libclang.place_of(first)[0], libclang.file_offset(first.location)
