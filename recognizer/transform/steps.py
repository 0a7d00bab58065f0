"""A plan's terms, resolved against the nest: typed operands, counts and factors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from recognizer.analysis.accesses import Access
from recognizer.analysis.ranges import first_iteration
from recognizer.errors import RecognizeError
from recognizer.ir.expressions import Element, Expr, Literal, Op, cast
from recognizer.ir.nest import Assign, Loop, Place, loops_of
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters
from recognizer.ir.types import INT, Type
from recognizer.reasoner.engine import Plan
from recognizer.reasoner.facts import Facts
from recognizer.reasons import Refused
from recognizer.transform.support import Unit


@dataclass(frozen=True)
class Operand:
    """An array that a routine reads or writes, with one dimension for each loop."""

    access: Access
    loops: tuple[Loop, ...]
    strides: tuple[Poly, ...]
    conjugate: bool

    @property
    def first(self) -> Poly:
        assert isinstance(self.access.place, Element)
        return first_iteration(self.access.place.address, self.loops)

    @property
    def is_table(self) -> bool:
        return self.access.row_loop in self.loops


@dataclass(frozen=True)
class Product:
    """A scalar factor. The inner part is inside the sum, so an empty sum never uses it."""

    sign: int
    outer: tuple[tuple[str, Expr], ...]
    inner: tuple[tuple[str, Expr], ...]
    """Each factor comes after its operator, `*` or `/`."""


Argument = Loop | Operand | Product | Place | bool


@dataclass(frozen=True, eq=False)
class Step:
    """One call that does the work of some statements."""

    concept: str
    unit: Unit
    reported: Unit
    """The unit whose routine it comes down to in this build."""
    statements: tuple[Assign, ...]
    arguments: Mapping[str, Argument]
    loops: tuple[Loop, ...]
    """The loops that the call replaces, outermost first."""
    around: tuple[Loop, ...]
    """The loops that stay around the call."""
    tested: tuple[Loop, ...]
    """The loops of the first statement. If one is empty, the step does nothing at all."""

    @property
    def operands(self) -> list[Operand]:
        return [value for value in self.arguments.values() if isinstance(value, Operand)]

    @property
    def sum_type(self) -> Type:
        last = self.statements[-1]
        return last.precision or last.target.type


def resolve(plan: Plan, concept: str, facts: Facts) -> Step:
    things: Mapping[str, Any] = facts.things
    statements = tuple(things[name] for name in plan.statements)
    arguments = {
        name: _argument(value, facts, statements) for name, value in plan.arguments.items()
    }
    context = facts.contexts[statements[-1]]
    loops = tuple(loop for loop in loops_of(context) if loop in arguments.values())
    around = tuple(loop for loop in loops_of(context) if loop not in loops)
    lines = tuple(statement.span.line for statement in statements)
    if any(loops_of(facts.contexts[each]) != facts.contexts[each] for each in statements):
        raise Refused("dependence", "the product runs under a test that depends on the data", lines)
    if counters(*(loop.trips for loop in around)) & {loop.counter for loop in loops}:
        raise Refused("dependence", "the product's loops cannot be made innermost", lines)
    if around and len(statements) > 1:
        raise Refused("dependence", "the product's start lies outside one of its loops", lines)
    if around and statements[-1].precision:
        raise Refused("narrowed-precision", "a part of the sum would be rounded early", lines)
    tested = tuple(loop for loop in loops_of(facts.contexts[statements[0]]) if loop not in around)
    return Step(
        concept,
        Unit(plan.unit, plan.variant),
        Unit(plan.unit, plan.reported_variant),
        statements,
        arguments,
        loops,
        around,
        tested,
    )


def _argument(value: Any, facts: Facts, statements: tuple[Assign, ...]) -> Argument:
    things: Mapping[str, Any] = facts.things

    def factors(listed: list[Any]) -> tuple[tuple[str, Expr], ...]:
        return tuple(
            ("/", things[f[1]]) if isinstance(f, list) else ("*", things[f]) for f in listed
        )

    match value:
        case "true" | "false":
            return bool(value == "true")
        case ["count" | "place", name]:
            found: Loop | Place = things[name]
            return found
        case ["product", sign, [_, *outer], [_, *inner]]:
            return Product(sign, factors(outer), factors(inner))
        case ["input" | "output" as role, name, [_, *names], *conjugate]:
            memory = facts.dependences.memory
            access = next(
                each
                for each in memory.accesses
                if each.node in statements[-1:] and each.place == things[name]
                if each.writes == (role == "output")
            )
            loops = tuple(things[loop] for loop in names)
            strides = memory.strides(access) or {}
            steps = tuple(strides.get(loop, ZERO) for loop in loops)
            return Operand(access, loops, steps, conjugate == ["true"])
    raise RecognizeError(f"a plan has an argument of an unknown kind: {value}")


def multiplied(sign: int, factors: tuple[tuple[str, Expr], ...], type: Type) -> Expr:
    """A product computed in at least the precision of the type."""
    if not factors:
        return Literal(sign, INT)
    one = Literal(1, Type("real", type.name, type.precision, alias=type.alias))
    (op, first), *rest = factors
    if op == "/":
        first, rest = one, list(factors)
    elif rest and first.type.precision < type.precision:
        first = cast(first, type)
    product = reduce(
        lambda left, factor: Op(
            factor[0], (left, factor[1]), max(left.type, factor[1].type, key=lambda t: t.bits)
        ),
        rest,
        first,
    )
    signed = product if sign > 0 else Op("neg", (product,), product.type)
    return cast(signed, type) if signed.type.precision > type.precision else signed
