"""The elements and sizes of a library's matrix, as the description of its type gives them.

    a(i, j)      becomes      check(0 <= i && i < a.rows() && ...), a.data()[i + j * a.rows()]

The check stands for the library's own in every build, whether that asserts, throws or is left out.
"""

from collections.abc import Sequence
from functools import reduce

from recognizer.frontend import libclang
from recognizer.frontend.calls import LowerAll
from recognizer.frontend.categories import category
from recognizer.frontend.descriptions import Description, Layout, description_of
from recognizer.frontend.libclang import Cursor, kind, operands
from recognizer.frontend.library import evaluated_once
from recognizer.frontend.scope import Scope
from recognizer.ir.expressions import Expr, Literal, Op, address_of, cast, deref
from recognizer.ir.types import INT, LONG, OTHER, SIZE, Type, pointer_to


def lower(cursor: Cursor, scope: Scope, lower_all: LowerAll) -> Expr | None:
    """A call of a method or the use of a member; None unless a description covers it."""
    member = libclang.referenced(cursor) if scope.cxx else None
    if member is None or not (written := _operands(cursor, member)):
        return None
    (owner, *subscripts), type = written, scope.types.at(cursor)
    if not (description := _description(owner, scope)):
        return None
    text = member.spelling + "()" * (kind(member) == "CXX_METHOD")
    layout = next((e for e in description.layouts if len(e.sizes) == len(subscripts)), None)
    is_property = not subscripts and description.has_property(text) and type.is_index
    is_element = member.spelling in (*description.checked, *description.unchecked)
    is_element &= type.is_scalar and all(scope.types.at(c).kind == "integer" for c in subscripts)
    if not (is_property or (is_element and layout)) or not _assume_class(cursor, owner, scope):
        return None
    first, *rest = lower_all(written)
    pointer = first if first.type.kind == "pointer" else address_of(first)

    def meaning(values: Sequence[Expr]) -> Expr:
        matrix = _Matrix(deref(values[0]), description)
        if layout and is_element:
            is_checked = member.spelling in description.checked
            return matrix.element(layout, values[1:], type, is_checked)
        return matrix.address(type) if type.kind == "pointer" else cast(matrix.number(text), type)

    return evaluated_once((pointer, *rest), meaning)


def _operands(cursor: Cursor, member: Cursor) -> list[Cursor]:
    """The object in its own class, and the arguments. None, unless the member is a library's."""
    if kind(member) != ("CXX_METHOD" if kind(cursor) == "CALL_EXPR" else "FIELD_DECL"):
        return []
    if not libclang.in_system_header(member):
        return []
    if kind(member) == "FIELD_DECL":
        found = operands(cursor)
    elif len(found := list(cursor.get_arguments())) <= len(list(member.get_arguments())):
        owner = operands(operands(cursor)[0])  # only an operator lists it among the arguments
        found = [*owner, *found] if len(owner) == 1 else []
    while found and kind(found[0]) == "UNEXPOSED_EXPR" and len(operands(found[0])) == 1:
        found[0] = operands(found[0])[0]
    return found


def _description(owner: Cursor, scope: Scope) -> Description | None:
    """The project's own classes have none: a method that is inlined might change a size."""
    type = scope.types.at(owner)
    record = type.pointee if type.kind == "pointer" else type
    if record.kind != "record" or record.target or record.volatile:
        return None
    written = owner.type.get_canonical()
    declaration = (written.get_pointee() if type.kind == "pointer" else written).get_declaration()
    is_lasting = type.kind == "pointer" or category(owner) == "object"
    is_librarys = libclang.in_system_header(declaration)
    return description_of(record.name) if is_lasting and is_librarys else None


def _assume_class(use: Cursor, owner: Cursor, scope: Scope) -> bool:
    """False if another build may give the object a class for which new code would not compile."""
    if not scope.source.conditions.exist:
        return True
    macros, found = scope.source.macros, scope.behind([owner])
    named = [libclang.referenced(owner), *libclang.named_within(owner)]
    words = {w for each in named if each is not None for w in scope.lookup.words_behind(each)}
    varying = filter(scope.types.configuration.varies, words)
    others = (each for each in macros.reachable(varying) if not macros.is_floating_type(each.name))
    if any(token.isidentifier() for each in others for token in each.tokens):
        return False
    if any(isinstance(each, Type) and each.kind == "other" for each in found):
        return False
    scope.assume(use, found)
    return True


class _Matrix:
    def __init__(self, place: Expr, description: Description) -> None:
        self._place, self._description = place, description

    def address(self, type: Type) -> Expr:
        return Op(f".{self._description.address}", (self._place,), type)

    def number(self, text: str | int) -> Expr:
        if isinstance(text, int):
            return Literal(text, LONG)
        return Op(f".{text}", (self._place,), LONG if self._description.signed else SIZE)

    def element(
        self, layout: Layout, subscripts: Sequence[Expr], type: Type, is_checked: bool
    ) -> Expr:
        indices = [cast(each, LONG) for each in subscripts]
        terms = (
            Op("*", (index, cast(self.number(stride), LONG)), LONG)
            for index, stride in zip(indices, layout.strides, strict=True)
        )
        offset = reduce(lambda left, right: Op("+", (left, right), LONG), terms)
        item = deref(Op("+", (self.address(pointer_to(type)), offset), pointer_to(type)))
        tests = [Op("==", (self.number(a), self.number(b)), INT) for a, b in layout.expects.items()]
        for index, size in zip(indices, layout.sizes, strict=True) if is_checked else ():
            tests.append(Op(">=", (index, self.number(0)), INT))
            tests.append(Op("<", (index, cast(self.number(size), LONG)), INT))
        if not tests:
            return item
        every = reduce(lambda left, right: Op("&&", (left, right), INT), tests)
        return Op(",", (Op("check", (every,), OTHER), item), type)
