"""From clang's expressions to the IR's."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from recognizer.base import limits
from recognizer.frontend import attributes, calls, libclang
from recognizer.frontend.assumptions import (
    has_other_namespace,
    pin_cast,
    pin_operands,
    pin_sign_of_char,
    pin_use,
    pin_written,
)
from recognizer.frontend.categories import CASTS, category, is_reference_cast
from recognizer.frontend.complexity import is_too_large
from recognizer.frontend.libclang import Cursor, kind, operands
from recognizer.frontend.macros import Use
from recognizer.frontend.scope import Scope, floating_sources
from recognizer.frontend.sizeof import size_of
from recognizer.frontend.types import is_reference
from recognizer.ir.expressions import (
    ASSIGNMENTS,
    INCREMENTS,
    Call,
    Expr,
    Literal,
    Member,
    Named,
    Op,
    Unknown,
    Variable,
    address_of,
    cast,
    deref,
)
from recognizer.ir.frozen import memoized
from recognizer.ir.statements import ASSERTIONS
from recognizer.ir.traversal import any_effect, has_effect, variables, walk
from recognizer.ir.types import LONG, Type, one_for_each_name, pointer_to

_LITERALS = {"INTEGER_LITERAL", "FLOATING_LITERAL", "CHARACTER_LITERAL", "CXX_BOOL_LITERAL_EXPR"}
_PLAIN_NEW = re.compile(r"new\s+(\w+)")
_TRANSPARENT = {"deref", "address", "plus", "extension"}
_ARITHMETIC = {"+", "-", "*", "/", "%", "<<", ">>"}
_QUALIFIERS = {"TYPE_REF", "TEMPLATE_REF", "NAMESPACE_REF"}


class _Position(NamedTuple):
    """Where in a full expression the lowering has got to."""

    around: tuple[tuple[list[Cursor], Cursor], ...]
    """The operands of every operator above, and the one that leads here."""
    inside: list[Use]
    """The macros that have already given their name to something above."""
    in_constant: bool = False
    depth: int = 0


class Expressions:
    def __init__(self, scope: Scope, lower_lambda: Callable[[Cursor], Expr]) -> None:
        self.scope = scope
        self._lower_lambda = lower_lambda
        self._position = _Position((), [])

    def lower(self, cursor: Cursor, siblings: list[Cursor] | None = None) -> Expr:
        """The expression, under the name of the macro that it is, if it is one."""
        outer = self._position
        around = (*outer.around, (siblings, cursor)) if siblings else outer.around
        here = self._position = _Position(around, outer.inside, outer.in_constant, outer.depth + 1)
        try:
            if here.depth > limits.EXPRESSION_DEPTH:
                return self._unread(cursor, f"nested more than {limits.EXPRESSION_DEPTH} deep")
            if here.depth == 1 and is_too_large(cursor):
                return self._unread(cursor, f"of more than {limits.EXPRESSION_NODES:,} nodes")
            may_be_named = not here.in_constant and kind(cursor) != "UNEXPOSED_EXPR"
            if not may_be_named or not libclang.starts_in_macro(cursor):
                return self._lower(cursor)
            others = (each for parts, own in around for each in parts if each is not own)
            naming = self.scope.source.naming(cursor, others, here.inside)
            if naming is None:
                return self._lower(cursor)
            if naming.text is None:
                return Unknown("a macro whose value is not one operand", (), self._type(cursor))
            inside = [*here.inside, naming.use] if naming.use else here.inside
            self._position = here._replace(inside=inside, in_constant=naming.constant)
            value = self._lower(cursor)
            types, is_number = self.scope.types, value.type.kind in ("integer", "real")
            is_settable = is_number and types.configuration.is_settable(naming.text)
            return Named(naming.text, value, value.type, types.varies(naming.text), is_settable)
        finally:
            self._position = outer

    def _unread(self, cursor: Cursor, excess: str) -> Expr:
        found: list[Expr] = []
        waiting = [cursor]
        while waiting:
            each = waiting.pop()
            waiting += libclang.children(each)
            if kind(each) == "DECL_REF_EXPR":
                found.append(self._reference(each, [], self._type(each)))
        return Unknown(f"an expression {excess}", tuple(found), self._type(cursor))

    def _all(self, cursors: list[Cursor]) -> tuple[Expr, ...]:
        return tuple(self.lower(cursor, cursors) for cursor in cursors)

    def _type(self, cursor: Cursor) -> Type:
        return self.scope.types.at(cursor)

    def _lower(self, cursor: Cursor) -> Expr:
        type = self._type(cursor)
        if type.kind == "integer":
            pin_sign_of_char(self.scope, cursor, type)
        match kind(cursor), operands(cursor):
            case "PAREN_EXPR", [inner]:
                return self.lower(inner)
            case "UNEXPOSED_EXPR", [inner] if type.kind == "pointer" and (
                row := self._row(inner, type)
            ):
                return row
            case "UNEXPOSED_EXPR", [inner] if _is_implicit(cursor, inner):
                return self.convert(self.lower(inner), type)
            case name, [*sizes, inner] if name in CASTS and not variables(*self._all(sizes)):
                return self._explicit_cast(cursor, self.lower(inner), type)
            case "INIT_LIST_EXPR", [inner] if type.is_scalar:
                return self.convert(self.lower(inner), type)
            case "INIT_LIST_EXPR" | "UNEXPOSED_EXPR" | "CALL_EXPR", [] if self._is_zero(cursor):
                return Literal(0, type)
            case "INIT_LIST_EXPR", items if type.element.kind == "record" and (
                self.scope.cxx and not cursor.type.is_pod()
            ):  # libclang does not show the initializers of the members that are left out
                return Unknown(f"the constructor of {type.element.name}", self._all(items), type)
            case "UNEXPOSED_EXPR", [] if not libclang.place_of(cursor)[0]:
                return Unknown("a default argument", (), type)
            case "INIT_LIST_EXPR", items if type.kind == "array":
                return Op("{}", self._all(items), type)
            case name, _ if name in _LITERALS:
                return self.scope.semantics.apply(self._literal(cursor, type))
            case "CXX_NULL_PTR_LITERAL_EXPR" | "GNU_NULL_EXPR", _:
                return Literal(0, type)
            case "DECL_REF_EXPR", [argument] if not cursor.spelling:  # a template's parameter
                return self.lower(argument)
            case "DECL_REF_EXPR" | "MEMBER_REF_EXPR" | "VARIABLE_REF", parts:
                return self._reference(cursor, parts, type)
            case "CXX_THIS_EXPR", _ if self.scope.this:
                return self.scope.this
            case "ARRAY_SUBSCRIPT_EXPR", [_, _] as parts:
                pointer, index = sorted(self._all(parts), key=lambda e: e.type.kind != "pointer")
                if pointer.type.kind == "pointer" and not type.volatile:
                    return deref(Op("+", (pointer, index), pointer.type))
            case "UNARY_OPERATOR", [inner]:
                op = libclang.unary_operator(cursor)
                pin_operands(self.scope, cursor, operand := self.lower(inner))
                value = self._unary(op, operand, type)
                return value if op in _TRANSPARENT else self._as_built(value, inner)
            case "BINARY_OPERATOR" | "COMPOUND_ASSIGNMENT_OPERATOR", [left, _] as parts:
                op = libclang.binary_operator(cursor)
                one, other = self._all(parts)
                if op in _ARITHMETIC:
                    pin_operands(self.scope, cursor, one, other)
                values = _converted_like(other, one, left), _converted_like(one, other, parts[1])
                return self._as_built(_binary(op, values, type), left)
            case "CONDITIONAL_OPERATOR", [test, then, otherwise] if _fails_assertion(
                otherwise
            ) and not any_effect(self.lower(then)):
                return self._assertion(test, type)
            case "StmtExpr", _ if asserted := _asserted(cursor):
                return self._assertion(asserted[0], type)
            case "CXX_THROW_EXPR", _:
                return Call("throw", (self.unknown(cursor),), type)
            case "CONDITIONAL_OPERATOR", [_, _, _] as parts:
                _, then, _ = choices = self._all(parts)
                is_alike = type.kind == "pointer" and then.type == type
                return Op("?:", choices, then.type if is_alike else type)
            case "CXX_UNARY_EXPR", parts:
                size = size_of(cursor, self.scope.source.own_text(cursor), self._all(parts))
                if isinstance(size, Literal):
                    pin_written(self.scope, cursor)
                return size
            case "CALL_EXPR", _:
                return calls.lower(cursor, self.scope, self._all)
            case "CXX_NEW_EXPR", _ if self._has_no_placement(cursor):
                return Call("operator new", (self.unknown(cursor),), type)
            case "LAMBDA_EXPR", _:
                return self._lower_lambda(cursor)
        return self.unknown(cursor)

    def _assertion(self, test: Cursor, type: Type) -> Expr:
        value = self.lower(test)
        if self.scope.types.configuration.is_for_debugging(test):
            return Unknown("an assertion on what only this build declares", (value,), type)
        if any_effect(value):
            self.scope.pin(test, [ASSERTIONS])
        return Op("check", (value,), type)

    def _as_built(self, operation: Expr, first: Cursor) -> Expr:
        """`first` is its first operand. The IR shows a temporary as what it is a copy of."""
        if self.scope.cxx and has_effect(operation) and category(first) == "temporary":
            return Unknown("a change to a temporary", (operation,), operation.type)
        return self.scope.semantics.apply(operation)

    def unknown(self, cursor: Cursor) -> Unknown:
        """Any construct at all, with the expressions that it holds."""
        parts: list[Expr] = []
        for child in libclang.children(cursor):
            parts += [self.lower(child)] if libclang.is_expression(child) else [self.unknown(child)]
        what = kind(cursor).lower().replace("cxx_", "").replace("_expr", "").replace("_", " ")
        return Unknown(f"an unsupported expression ({what})", tuple(parts), self._type(cursor))

    def _row(self, cursor: Cursor, pointer: Type) -> Expr | None:
        """`((double (*)[n])a)[i]`, as the pointer `a + i * n`."""
        if kind(cursor) != "ARRAY_SUBSCRIPT_EXPR" or self._type(cursor).rank != 1:
            return None
        rows, index = operands(cursor)
        while kind(rows) == "PAREN_EXPR":
            (rows,) = operands(rows)
        if kind(rows) != "CSTYLE_CAST_EXPR" or len(operands(rows)) != 2:
            return None
        width, start = self._all(operands(rows))
        if start.type.kind != "pointer" or width.type.kind != "integer":
            return None
        offset = Op("*", (cast(self.lower(index), LONG), cast(width, LONG)), LONG)
        flat = cast(start, pointer)
        return Op("+", (flat, offset), flat.type)

    def _has_no_placement(self, new: Cursor) -> bool:
        """libclang lists a placement's arguments just like a size or an initializer."""
        word = _PLAIN_NEW.match(self.scope.source.own_text(new) or "")
        return word is not None and "(" not in self.scope.source.macros.edges(word[1], 0)

    def _is_zero(self, cursor: Cursor) -> bool:
        """Whether it is `{}` or `T()` for a number."""
        if not self._type(cursor).is_scalar or not libclang.place_of(cursor)[0]:
            return False
        if kind(cursor) != "UNEXPOSED_EXPR":
            return True
        # Default arguments, `offsetof` and built-in traits look the same, but for their text.
        text = self.scope.source.own_text(cursor) or ""
        return bool(re.search(r"\(\s*\)$", text)) and libclang.evaluate(cursor) == 0

    def convert(self, value: Expr, type: Type) -> Expr:
        """An implicit conversion."""
        if value.type.volatile:
            return Unknown("a volatile access", (value,), type)
        if value.type.kind == "array" and type.kind in ("pointer", "array"):
            if type.kind == "array" and isinstance(value, Op) and value.op == "{}":
                return value
            # libclang gives an array parameter, and whatever it is passed as, its written type.
            decayed = Op("decay", (value,), pointer_to(value.type.pointee))
            return cast(decayed, pointer_to(type.pointee))
        if value.type.kind == "pointer" and type.kind == "array":
            return cast(value, pointer_to(type.pointee))
        if value == self.scope.this and type.pointee.kind == "record":
            return value  # as a pointer to a base class, whose members the user names directly
        if value.type.is_scalar and type.is_floating and value.type != type:
            return self.scope.semantics.apply(cast(value, type))
        if value.type.is_scalar and type.is_scalar:
            return cast(value, type)
        if value.type.kind == "record" == type.kind or value.type == type:
            return value
        if isinstance(value, Literal) and type.kind == "pointer":
            return Literal(0, type)
        return Unknown("a conversion", (value,), type)

    def _explicit_cast(self, cursor: Cursor, value: Expr, type: Type) -> Expr:
        if type.name == "void":
            return Op(",", (value, Literal(0, type)), type)
        if attributes.has_odd_typedef(cursor.type):
            return Unknown("a cast to a type with attributes", (value,), type)
        pun = self.scope.cxx and is_reference_cast(cursor)
        if pun or (type.pointee.kind == "array" and type.pointee.length is None):
            return Unknown("a cast to a reference or a run-time type", (value,), type)
        rows, old_rows = type.pointee.dimensions, value.type.pointee.dimensions
        if rows and old_rows and rows != old_rows:
            return Unknown("a cast that changes the length of rows", (value,), type)
        if value.type.kind == "record" == type.kind and value.type != type:
            return Unknown("a cast to a base class", (value,), type)
        if value == self.scope.this:  # the other class may have members of the same names
            return cast(value, type)
        named = self.scope.types.declared(cursor)
        converted = self.convert(value, named)
        if converted is value and named.varies and _is_constant(value):
            converted = value = Op("cast", (value,), named)  # each build rounds it in its own way
        pin_cast(self.scope, cursor, value, named)
        return value if converted is value else self.scope.with_rows(converted, cursor, cursor)

    def _literal(self, cursor: Cursor, type: Type) -> Expr:
        value = libclang.evaluate(cursor)
        if value is None:
            return self.unknown(cursor)
        if type.kind == "integer":
            return Literal(value, type)
        token = libclang.token_at(self.scope.source.unit, cursor.extent.start)
        text = libclang.spelling(token) if token else None
        # The operator behind a suffix such as `_km` is called apart, with a `long double`.
        literal = Literal(value, type, text and re.sub(r"_\w*$", "L", text))
        if not math.isfinite(value):
            return Unknown("a constant beyond the range of double", (), type)
        return literal if type.bits <= 64 else _extended(literal)

    def _reference(self, cursor: Cursor, parts: list[Cursor], type: Type) -> Expr:
        declaration = libclang.referenced(cursor)
        what = kind(declaration) if declaration is not None else None
        if what in ("VAR_DECL", "ENUM_CONSTANT_DECL") and any(map(any_effect, self._all(parts))):
            return Unknown("a static member of an object with side effects", self._all(parts), type)
        if has_other_namespace(self.scope, cursor):
            seen = (self.scope.variable(declaration),) if what == "VAR_DECL" else ()
            return Unknown("a name in a namespace that another build replaces", seen, type)
        if what in ("VAR_DECL", "PARM_DECL", "FIELD_DECL", "ENUM_CONSTANT_DECL"):
            pin_use(self.scope, cursor, declaration)
        match what:
            case "VAR_DECL" | "PARM_DECL":
                self.scope.source.meet(cursor)
                variable = self.scope.variable(declaration)
                place = deref(variable) if variable.reference else variable
                if self.scope.cxx and libclang.starts_at_the_top(
                    cursor
                ):  # its bare name may be hidden
                    return Unknown(f"the qualified name ::{variable.name}", (place,), type)
                return self._unless_unusual(place, declaration, cursor)
            case "ENUM_CONSTANT_DECL":
                name = self.scope.name_of(declaration, cursor)
                varies = self.scope.types.configuration.value_varies(declaration)
                return Named(name, Literal(declaration.enum_value, type), type, varies)
            case "FIELD_DECL" if _QUALIFIERS.isdisjoint(map(kind, libclang.children(cursor))):
                if owner := self.lower(parts[0]) if parts else self.scope.this:
                    return self._unless_unusual(
                        self._member(owner, declaration), declaration, cursor
                    )
        return Unknown(f"the use of {cursor.spelling or 'a name'}", self._all(parts), type)

    def _unless_unusual(self, place: Expr, declaration: Cursor, use: Cursor) -> Expr:
        is_weak = declaration.spelling in self.scope.semantics.weak
        if what := "is weak" if is_weak else _peculiarity(declaration):
            return Unknown(f"{declaration.spelling} {what}", (place,), place.type)
        if place.type.kind == "integer" or not self.scope.source.is_redeclared(declaration, use):
            return place
        return Unknown(
            f"another build declares {declaration.spelling} differently", (place,), place.type
        )

    def _member(self, owner: Expr, field: Cursor) -> Expr:
        record = deref(owner) if owner.type.kind == "pointer" else owner
        type = self.scope.types.declared(field)
        if field.is_bitfield() or record.type.volatile:
            return Unknown("a bit-field or volatile member", (record,), type)
        if not field.spelling.isidentifier():
            return record  # an anonymous struct or union, whose members are its owner's
        refers = is_reference(field.type)
        methods = self.scope.public_methods(field)
        type = type.pointee if refers else type
        in_union = _is_in_union(field) or self.scope.source.may_pick_a_union(field)
        return Member(record, field.spelling, type, in_union, refers, methods)

    def _unary(self, op: str, value: Expr, type: Type) -> Expr:
        match op:
            case "deref" if value.type.kind == "pointer" and not type.volatile:
                return deref(value)
            case "address":
                return address_of(value)
            case "plus" | "extension":
                return value
            case "~" if type.kind == "complex":
                return Op("conj", (value,), type)
            case "!" if isinstance(value, Op) and value.op == "==":
                return replace(value, op="!=")
            case "neg" | "~" | "!":
                return Op(op, (value,), type)
            case _ if op in INCREMENTS and not value.type.volatile:
                return Op(op, (_target(value),), value.type)
        return Unknown("an unsupported operator", (value,), type)


def _is_constant(value: Expr) -> bool:
    return not any(isinstance(part, Variable | Call | Unknown) for part in walk(value))


def _extended(literal: Literal) -> Expr:
    """A `long double` constant goes by its text, unless a double has exactly its value."""
    text = literal.text or ""
    digits = re.fullmatch(r"([\d.]+(?:e[-+]?\d{1,4})?)l", text, re.I)
    if digits and Fraction(digits[1]) == literal.value:
        return literal
    return Named(text, literal, literal.type) if text else Unknown("a constant", (), literal.type)


def _converted_like(other: Expr, operand: Expr, written: Cursor) -> Expr:
    """In `2 * x` or `0.1f * x`, the number takes the type that x has in each build."""
    match operand:
        case Op("cast", (value,), type) if _is_never_wider(value) and type == other.type:
            names = one_for_each_name(floating_sources(other))
            if kind(written) == "UNEXPOSED_EXPR" and len(names) == 1 and names[0].varies:
                return replace(operand, type=names[0])
    return operand


def _is_never_wider(value: Expr) -> bool:
    """Whether it is an integer or a `float` in every build."""
    is_float = value.type.kind == "real" and value.type.bits == 32
    is_fixed = not any(each.varies for each in floating_sources(value))
    return value.type.kind == "integer" or (is_float and is_fixed)


def _binary(op: str, parts: tuple[Expr, ...], type: Type) -> Expr:
    left, right = parts = (_target(parts[0]), parts[1]) if op in ASSIGNMENTS else parts
    if op in (".", ".*", "->*", "<=>") or left.type.volatile:
        return Unknown("an unsupported operator or a volatile access", parts, type)
    if op in ASSIGNMENTS or (left.type.kind == "pointer" and type.kind in ("pointer", "array")):
        return Op(op, parts, right.type if op == "," else left.type)
    if op == "+" and right.type.kind == "pointer":
        return Op(op, (right, left), right.type)
    return Op(op, parts, left.type if left.type == type else type)


def _target(place: Expr) -> Expr:
    """What is assigned to, without the name of a macro."""
    return _target(place.value) if isinstance(place, Named) else place


@memoized
def _peculiarity(declaration: Cursor) -> str | None:
    """What keeps a variable or a member from being ordinary memory of its own."""
    for name in attributes.unmodelled(declaration):
        if name not in ("cleanup", "packed"):  # those matter at a scope's end, and by the layout
            return f"has the attribute {name}"
    if attributes.has_odd_typedef(declaration.type):
        return "has a type with attributes"
    is_packed = kind(declaration) == "FIELD_DECL" and attributes.is_misaligned(declaration)
    return "is a packed member" if is_packed else None


@memoized
def _is_in_union(field: Cursor) -> bool:
    """The members of an anonymous struct belong to whatever holds that."""
    owner = field.semantic_parent
    while kind(owner) in ("STRUCT_DECL", "CLASS_DECL") and owner.is_anonymous():
        owner = owner.semantic_parent
    return kind(owner) == "UNION_DECL"


def _is_implicit(cursor: Cursor, inner: Cursor) -> bool:
    """Whether an unexposed node has no text of its own, as a conversion has none."""
    outer, within = cursor.extent, inner.extent
    # C++20 writes `a != b` as `!(a == b)`, which starts at the operator.
    same_start = outer.begin_int_data == within.begin_int_data or cursor.type.spelling == "bool"
    return bool(same_start and outer.end_int_data == within.end_int_data)


def _fails_assertion(cursor: Cursor) -> bool:
    return kind(cursor) == "CALL_EXPR" and cursor.spelling.startswith("__assert")


def _asserted(block: Cursor) -> list[Cursor]:
    """The test in `({ if (test) ; else __assert_fail(...); })`, which is how C spells `assert`."""
    match [
        libclang.children(each)
        for inner in libclang.children(block)
        for each in libclang.children(inner)
    ]:
        case [[test, then, otherwise]] if kind(then) == "NULL_STMT" and _fails_assertion(otherwise):
            return [test]
    return []
