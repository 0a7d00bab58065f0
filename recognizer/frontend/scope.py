"""The variables that one function can see."""

import re
import typing
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor
from recognizer.frontend.source import Source
from recognizer.frontend.types import Types, is_reference
from recognizer.ir.expressions import Expr, Named, Variable
from recognizer.ir.frozen import remembered
from recognizer.ir.statements import Span
from recognizer.ir.types import Type, pointer_to


@remembered
def key_of(declaration: Cursor) -> int:
    """A number for a declaration that is the same on every run."""
    return int(declaration.canonical.location.int_data)


def function_key(definition: Cursor) -> int:
    """The instances of a template all stand in one place, so their names must tell them apart."""
    if libclang.template_of(definition) is None:
        return key_of(definition)
    return key_of(definition) + (zlib.crc32(definition.get_usr().encode()) << 32)


@remembered
def qualified_name(declaration: Cursor) -> str:
    name: str = declaration.spelling
    parent = declaration.semantic_parent
    while parent is not None and libclang.kind(parent) in _SCOPES:
        plain_enum = libclang.kind(parent) == "ENUM_DECL" and not parent.is_scoped_enum()
        if parent.spelling.isidentifier() and not plain_enum:
            name = f"{parent.displayname}::{name}"
        parent = parent.semantic_parent
    return name


_SCOPES = {"NAMESPACE", "CLASS_DECL", "STRUCT_DECL", "ENUM_DECL", "CLASS_TEMPLATE"}


@dataclass
class Scope:
    """What lowering one function needs to know, and what it finds on the way."""

    source: Source
    types: Types
    cxx: bool
    span: Span
    register: Callable[[Cursor], int | None]
    """Makes a function's definition available for inlining, and gives its key."""
    methods_of: Callable[[Cursor], tuple[int, ...]]
    """The keys of a class's public methods."""
    this: Variable | None = None
    in_template: bool = False
    sums: list[tuple[Expr, Span]] = field(default_factory=list)
    """The calls to standard algorithms that hide a loop."""
    other_names: set[str] = field(default_factory=set)
    """What the function declares besides automatic variables: enumerators, types, statics."""
    _variables: dict[int, Variable] = field(default_factory=dict)
    _own: set[int] = field(default_factory=set)

    def declare(self, declaration: Cursor, lengths: tuple[Named, ...] = ()) -> Variable:
        """A parameter or a variable of this function."""
        self.source.meet(declaration)
        if declaration.storage_class.name not in ("STATIC", "EXTERN"):
            self._own.add(key_of(declaration))
        return self.variable(declaration, lengths)

    def owns(self, variable: Variable) -> bool:
        return variable.key in self._own

    def named(self, names: Collection[str]) -> set[Variable]:
        return {variable for variable in self._variables.values() if variable.name in names}

    def public_methods(self, field: Cursor) -> tuple[int, ...] | None:
        """For a field that is not public, the keys of the methods that may give access to it."""
        if not self.cxx or field.access_specifier.name not in ("PRIVATE", "PROTECTED"):
            return None
        return self.methods_of(field.semantic_parent)

    def variable(self, declaration: Cursor, lengths: tuple[Named, ...] = ()) -> Variable:
        key = key_of(declaration)
        if key not in self._variables:
            self._variables[key] = self._lower(declaration, key, lengths)
        return self._variables[key]

    def _lower(self, declaration: Cursor, key: int, lengths: tuple[Named, ...]) -> Variable:
        type = self.types.declared(declaration)
        is_parameter = libclang.kind(declaration) == "PARM_DECL"
        restrict = declaration.type.get_canonical().is_restrict_qualified()
        if is_parameter and type.kind == "array":
            type = pointer_to(type.pointee)
            restrict = bool(re.search(r"\[[^]]*restrict", declaration.type.spelling))
        storage: typing.Literal["local", "parameter", "global"] = "global"
        if key in self._own:
            storage = "parameter" if is_parameter else "local"
        name = qualified_name(declaration) if self.cxx else declaration.spelling
        value = None if is_parameter else _constant(declaration, type)
        refers = is_reference(declaration.type)
        return Variable(name, type, key, storage, refers, restrict, value, lengths)

    def temporary(self, name: str, type: Type, place: Cursor) -> Variable:
        """A variable that the source implies, such as the position of a range-based loop."""
        return Variable(f"recognize_{name}", type, key_of(place))


def _constant(declaration: Cursor, type: Type) -> int | None:
    if type.kind != "integer" or not declaration.type.get_canonical().is_const_qualified():
        return None
    value = libclang.evaluate(declaration)
    return value if isinstance(value, int) else None
