"""The file-scope names that a project has taken, which the support code must stay clear of."""

from collections.abc import Iterator

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, children, kind
from recognizer.frontend.macros import Macros
from recognizer.ir.program import Names

_TRANSPARENT = {"LINKAGE_SPEC", "UNEXPOSED_DECL", "ENUM_DECL"}
_SCOPES = {"NAMESPACE", "CLASS_DECL", "STRUCT_DECL", "UNION_DECL", "CLASS_TEMPLATE"}


def taken_names(top_level: list[Cursor], macros: Macros) -> Names:
    system: set[str] = set()
    defined: set[str] = set()
    declared: set[str] = set()
    functions: set[str] = set()
    for cursor in _file_scope(top_level):
        if libclang.in_system_header(cursor) or cursor.spelling.startswith("recognize_"):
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


def nested_names(cursors: list[Cursor], inside: bool = False) -> set[str]:
    """What is declared in classes and named namespaces, at any depth."""
    found: set[str] = set()
    for cursor in cursors:
        found |= {cursor.spelling} if inside else set()
        if kind(cursor) in _SCOPES or kind(cursor) in _TRANSPARENT:
            opens = kind(cursor) in _SCOPES and bool(cursor.spelling)
            found |= nested_names(children(cursor), inside or opens)
    return found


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
