"""A canonical form of an expression's value, to compare generated source with the IR behind it.

Arithmetic on addresses, and on integers that are signed or have 64 bits, is a polynomial. Any other
operation is an atom, labelled with its type. Conversions that keep every value leave no trace.
"""

import operator
import re
import struct
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import reduce

from recognizer.ir.dispatch import by_value
from recognizer.ir.expressions import (
    COMPARISONS,
    Call,
    Element,
    Expr,
    Extent,
    Index,
    Literal,
    Member,
    Named,
    Op,
    Unknown,
    Variable,
    address_of,
)
from recognizer.ir.integers import quotient
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.types import INT, LONG, OTHER, Type, pointer_to

_POINTER = pointer_to(OTHER)
_RING: dict[str, Callable[..., Poly]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_RING["neg"] = operator.neg
_CONVERTING = {*_RING, *COMPARISONS, "/", "%", "&", "|", "^", "~"}
"""The operators whose operands undergo the usual arithmetic conversions."""


Identity = Callable[[Variable | Call], Hashable]
"""Identifies the declaration of a variable or a callee."""


@dataclass(frozen=True)
class Meaning:
    value: Poly
    narrow: frozenset[Poly]
    """The parts that are computed in signed integers of under 64 bits, and so could overflow."""

    def is_kept_by(self, other: "Meaning") -> bool:
        return self.value == other.value and other.narrow <= self.narrow


def meaning(node: Expr | Poly, identity: Identity) -> Meaning:
    """The meaning of an array is that of its address."""
    evaluator = _Evaluator(identity)
    if not isinstance(node, Poly) and node.type.kind == "array":
        node = address_of(node)
    value = evaluator.of(node)
    return Meaning(value, frozenset(evaluator.narrow))


class _Evaluator:
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self.narrow: set[Poly] = set()

    def of(self, node: Expr | Poly) -> Poly:
        match node:
            case (Poly() as poly) | Index(poly, Type(signed=True)):
                return poly.map_atoms(self.of)
            case Index(poly, type):
                atom = poly.atom
                return _converted(self.of(poly), atom.type if atom else LONG, type)
            case Literal(value, type):
                return _number(value, type)
            case Named(_, inner):
                return self.of(inner)
            case Unknown(_, (inner,)) if inner.type == node.type:  # as for a qualified name
                return self.of(inner)
            case Variable():
                return _atom(repr(self._identity(node)), (), node.type)
            case Element(address):
                return _at(self.of(address), node.type)
            case Member(record, name):
                return _atom(f".{name}", [self.of(record)], node.type)
            case Extent(pointer, depth):
                return _length(self.of(pointer), pointer.type.pointee, depth)
            case Call(name):
                args = by_value(node).args
                stem = re.sub(r".*::|__builtin_", "", name.partition("<")[0])
                label = f"{stem} {self._identity(node)} {_label(node.type)}"
                return _atom(label, list(map(self._as_passed, args)), node.type)
            case Op():
                return self._operation(node)
        return _atom(repr(node), (), node.type)

    def _operation(self, node: Op) -> Poly:
        type = node.type
        match node.op, node.args:
            case "cast", (value,):
                return self._as(value, type)
            case "deref", (pointer,):
                return _at(self.of(pointer), type)
            case "address" | "decay", (place,):
                return _address(self.of(place))
            case "+" | "-" as op, (pointer, count) if type.kind == "pointer":
                start = self.of(pointer)
                return _RING[op](start, self.of(count) * _size(start, pointer.type.pointee))
            case "min" | "max" as op, (a, b):
                return self.of(Op("?:", (Op("<" if op == "min" else ">", (a, b), INT), a, b), type))
            case "?:", (test, *arms):
                return _atom("?:", [self._truth(test), *(self._as(a, type) for a in arms)], type)
            case "&&" | "||" as op, tests:
                parts = [each for test in tests for each in _operands(op, self._truth(test))]
                return _atom(op, parts, INT)
            case "!", (test,):
                truth = self._truth(test)
                if equal := _parts("==", truth):
                    return _atom("!=", equal, INT)
                return _atom("!", [truth], INT)
            case op, args if op in COMPARISONS:
                common = _common([each.type for each in args])
                is_unsigned = common.kind == "integer" and not common.signed and common.bits == 64
                label = f"unsigned {op}" if is_unsigned and op not in ("==", "!=") else op
                return _atom(label, [self._as(each, common) for each in args], INT)
            case op, args if op in _CONVERTING:
                return self._arithmetic(op, [self._as(each, type) for each in args], type)
            case "<<" | ">>" as op, args:
                return self._arithmetic(op, list(map(self.of, args)), type)
        return _atom(node.op, list(map(self.of, node.args)), type)

    def _as(self, value: Expr, type: Type) -> Poly:
        return _converted(self.of(value), value.type, type)

    def _as_passed(self, argument: Expr) -> Poly:
        """The argument without its conversion to the parameter's type, which closed forms omit."""
        value = self.of(argument)
        return next(iter(_parts(f"({_label(argument.type)})", value)), value)

    def _arithmetic(self, op: str, parts: list[Poly], type: Type) -> Poly:
        value = _arithmetic(op, parts, type)
        is_narrow = type.kind == "integer" and type.signed and type.bits < 64
        if is_narrow and op in (*_RING, "<<") and value.constant is None:
            self.narrow.add(value)
        return value

    def _truth(self, test: Expr) -> Poly:
        match test:
            case Op("cast", (inner,), Type("integer", bits=1)):
                return self._truth(inner)
        return self.of(test)


def _atom(label: str, parts: Sequence[Poly], type: Type) -> Poly:
    args = tuple(Index(part, OTHER) for part in parts)
    return Poly.of(Op(label, args, _POINTER if type.kind == "pointer" else OTHER))


def _parts(label: str, value: Poly) -> list[Poly]:
    """The operands, if the value is an atom with this label."""
    atom = value.atom
    if not isinstance(atom, Op) or atom.op != label:
        return []
    return [each.poly for each in atom.args if isinstance(each, Index)]


def _operands(op: str, value: Poly) -> list[Poly]:
    return _parts(op, value) or [value]


def _label(type: Type) -> str:
    return f"{type.kind}{type.bits}{'u' * (not type.signed)}"


def _at(address: Poly, type: Type) -> Poly:
    return next(iter(_parts("&", address)), None) or _atom("*", [address], type)


def _address(place: Poly) -> Poly:
    return next(iter(_parts("*", place)), None) or _atom("&", [place], _POINTER)


def _length(address: Poly, array: Type, depth: int) -> Poly:
    if (known := array.dimensions[depth : depth + 1]) and known[0] is not None:
        return Poly.of(known[0])
    return _atom(f"length {array.rank - depth}", [Poly.of(address.base or address)], LONG)


def _size(address: Poly, pointee: Type) -> Poly:
    """The number of scalars in what a pointer points to."""
    return reduce(operator.mul, (_length(address, pointee, n) for n in range(pointee.rank)), ONE)


def _number(value: float, type: Type) -> Poly:
    """A floating constant drops its type, since the operation that uses it is labelled with one."""
    if not type.is_floating:
        return Poly.of(int(value))
    if type.precision == 32 and abs(value) < 2.0**127:
        (value,) = struct.unpack("f", struct.pack("f", value))
    return Poly.of(Literal(float(value), OTHER))


def _constant(value: Poly) -> float | None:
    return value.atom.value if isinstance(value.atom, Literal) else value.constant


def _converted(value: Poly, old: Type, new: Type) -> Poly:
    number = _constant(value)
    if new.kind == "pointer":
        is_same = number is not None or old.pointee.element == new.pointee.element
        return value if is_same else _atom(f"({new.pointee.element.name} *)", [value], new)
    if new.is_floating and number is not None:
        return _number(number, new)
    if new.is_floating and old.is_floating:
        loses = new.precision < old.precision or (new.kind, old.kind) == ("real", "complex")
        return _atom(f"({_label(new)})", [value], new) if loses else value
    if old.kind == new.kind == "integer":
        fits = number is not None and new.limits[0] <= number <= new.limits[1]
        if fits or new.bits == 64 or new.holds(old) or _is_test(value):
            return value
        if new.bits == 1:
            return _atom("!=", [value, Poly()], INT)
    if not new.is_scalar:
        return value
    return _atom(f"({_label(new)}){'u' * (old.bits == 64 and not old.signed)}", [value], new)


def _is_test(value: Poly) -> bool:
    tests = {*COMPARISONS, "&&", "||", "!"}
    return isinstance(value.atom, Op) and value.atom.op.removeprefix("unsigned ") in tests


def _arithmetic(op: str, parts: list[Poly], type: Type) -> Poly:
    numbers = [_constant(each) for each in parts]
    if type.is_floating and op == "neg" and numbers[0] is not None:
        return _number(-numbers[0], type)
    if type.kind != "integer":
        return _atom(f"{op} {_label(type)}", parts, type)
    if op in _RING and (type.signed or type.bits == 64):
        return _RING[op](*parts)
    if op == "/" and None not in numbers and numbers[1]:
        return quotient(*parts)
    wraps = not type.signed and (type.bits == 64 or op in (*_RING, "<<", "~"))
    return _atom(f"{op} {_label(type) if wraps else 'integer'}", parts, type)


def _common(types: list[Type]) -> Type:
    """The type in which two values are compared."""
    if pointers := [each for each in types if each.kind == "pointer"]:
        return pointers[0]
    if floating := [each for each in types if each.is_floating]:
        return max(floating, key=lambda each: each.bits)
    return max([INT, *types], key=lambda each: (each.bits, not each.signed))
