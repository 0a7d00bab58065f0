"""The file-scope names that a project has taken, which the support code must stay clear of."""

from collections.abc import Iterator

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, children, kind
from recognizer.frontend.macros import Macros
from recognizer.ir.program import Names

_TRANSPARENT = {"LINKAGE_SPEC", "UNEXPOSED_DECL", "ENUM_DECL"}


def taken_names(top_level: list[Cursor], macros: Macros) -> Names:
    system: set[str] = set()
    defined: set[str] = set()
    declared: set[str] = set()
    functions: set[str] = set()
    for cursor in _file_scope(top_level):
        if libclang.in_system_header(cursor):
            system.add(cursor.spelling)
        elif _is_only_declared(cursor):
            declared.add(cursor.spelling)
        elif cursor.spelling.isidentifier():
            defined.add(cursor.spelling)
            if kind(cursor) == "FUNCTION_DECL":
                functions.add(cursor.spelling)
    return Names(
        macros.names,
        frozenset(defined - system),
        frozenset(declared - defined - system),
        frozenset(functions),
    )


def _file_scope(cursors: list[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if cursor._kind_id < 100 and kind(cursor) not in ("CXX_METHOD", "USING_DIRECTIVE"):
            yield cursor
            if kind(cursor) in _TRANSPARENT or (
                kind(cursor) == "NAMESPACE" and not cursor.spelling
            ):
                yield from _file_scope(children(cursor))


def _is_only_declared(cursor: Cursor) -> bool:
    if kind(cursor) == "VAR_DECL":
        return bool(cursor.storage_class.name == "EXTERN")
    return kind(cursor) == "FUNCTION_DECL" and not cursor.is_definition()
