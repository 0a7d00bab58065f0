"""A step as source: its arguments spelled, and handed to its template."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recognizer.analysis.accesses import Storage
from recognizer.analysis.ranges import holds
from recognizer.analysis.traps import may_trap
from recognizer.ir.arithmetic import is_number, is_zero
from recognizer.ir.differences import is_wide_difference
from recognizer.ir.expressions import Element, Expr, Literal, Op, Variable, as_expr, cast
from recognizer.ir.integers import is_positive
from recognizer.ir.nest import Body, Loop, map_body, without_text
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import (
    PRODUCT,
    RELATION,
    UNARY,
    is_plain_int,
    print_address,
    print_c,
    print_type,
)
from recognizer.ir.traversal import Rewriter, fixed_value, map_poly, substitution
from recognizer.ir.types import INT, LONG
from recognizer.transform.codegen.printer import print_code
from recognizer.transform.codegen.row_tables import packed_address, packed_distance, with_packing
from recognizer.transform.codegen.tree import Block, Code, If, Rendered, Statement
from recognizer.transform.legality.steps import (
    Argument,
    Each,
    Iteration,
    Operand,
    Product,
    Skipped,
    Step,
    multiplied,
)
from recognizer.transform.legality.tables import Table
from recognizer.transform.support.templates import Templates

_PICKED = Variable("recognize_at", LONG, 0)
_EACH = Variable("recognize_row", LONG, 0), Variable("recognize_entry", LONG, 0)
_BLOCK = re.compile(r"\{\n((?: .*\n)+)\}")
_EXPRESSION = re.compile(r"(?!\w+ [\w(*]|[#{])[^;\n]*;")


class _IntSize(str):
    """A size that a template need not cast in a product of type `double`."""

    is_int = True


@dataclass(frozen=True)
class CallWriter:
    templates: Templates
    known: set[Expr]
    """The tests that the guard has already made."""
    tables: Mapping[Storage, Table]
    pins_types: bool
    pins_integers: bool
    """Whether pointers to each need a cast to compile in builds where the guard fails."""
    print_body: Callable[[Body], Code]

    def code(self, step: Step, rename: Rewriter) -> Code:
        """The call, under tests that keep it from evaluating what an empty nest would not."""
        values = self.values(step, rename)
        call = as_statement(self.templates.call(step.unit, values))
        code = with_packing(call, step, values, self.tables, rename)
        tests = self._unknown(step.tested, rename)
        if tests and not all(map(_is_harmless, step.arguments.values())):
            return [If(_all_of(tests), code)]
        return code

    def values(self, step: Step, rename: Rewriter) -> dict[str, Any]:
        """The arguments as a template gets them."""
        optional = self._unknown(tuple(s for s in step.sizes if s not in step.tested), rename)
        values = {k: self._value(v, step, optional, rename) for k, v in step.arguments.items()}
        # The guard keeps other types from the call, but they must get past the compiler.
        if any(each.access.place.type.varies for each in step.operands):
            values["size_of"] = "sizeof"
        return {**values, "type": print_type(step.last.target.type)}

    def _unknown(self, sizes: tuple[Poly, ...], rename: Rewriter) -> list[Expr]:
        tests = (is_positive(size) for size in sizes if (fixed_value(size) or 0) <= 0)
        return list(dict.fromkeys(rename(test) for test in tests if not holds(test, self.known)))

    def _value(self, value: Argument, step: Step, optional: list[Expr], rename: Rewriter) -> object:
        match value:
            case bool() | str():
                return value
            case Each(each, loops):
                at = substitution({loop.counter: v for loop, v in zip(loops, _EACH, strict=True)})
                return print_c(rename(at(as_expr(each) if isinstance(each, Poly) else each)), UNARY)
            case Skipped():
                return None
            case tuple():
                return [self._value(each, step, optional, rename) for each in value]
            case Loop(trips=size) | (Poly() as size):
                count = map_poly(size, rename)
                if is_wide_difference(size) and (runs := rename(is_positive(size))) in optional:
                    return print_c(_only_if([runs], as_expr(count), Literal(0, INT)))
                return _IntSize(print_c(count)) if is_plain_int(count) else print_c(count)
            case Iteration(loop):
                body = map_body(without_text(loop.body), substitution({loop.counter: _PICKED}))
                match self.print_body(body):
                    case [Block(code, "", "")] | code:  # the template has braces around it
                        return print_code(code)
            case Product(sign, outer, inner):
                if optional and not _are_numbers(inner):
                    used = multiplied(1, inner, step.sum_type)
                    inner = (("*", _only_if(optional, used, cast(Literal(0, INT), used.type))),)
                return print_c(rename(multiplied(sign, outer + inner, step.sum_type)), PRODUCT)
            case Operand():
                return self._operand(value, [] if value.writes else optional, rename)
        return print_c(rename(value))

    def _operand(
        self, operand: Operand, optional: list[Expr], rename: Rewriter
    ) -> dict[str, object]:
        type, first = operand.access.place.type, map_poly(operand.first, rename)
        const = "" if operand.writes else "const "
        address = print_address(first)
        steps = [map_poly(stride, rename) for stride in operand.strides]
        if operand.is_table:
            table = self.tables[operand.access.storage]
            name = const + (type.name if self.pins_types else print_type(type))
            address = packed_address(table, name, map_poly(operand.origin, rename))
            steps = [packed_distance(table, stride) for stride in steps]
        elif self.pins_types if type.is_floating else self.pins_integers:
            address = f"({const}{type.name} *)({const}void *)({address})"
        strides = list(map(print_c, steps))
        if optional and not _is_harmless(operand):
            test = _all_of(optional)
            address = f"{test} ? {address} : 0"
            strides = [
                f"{test} ? {text} : 0" if may_trap(stride) else text
                for text, stride in zip(strides, operand.strides, strict=True)
            ]
        return {
            "address": address,
            "strides": strides,
            "conjugate": operand.conjugate,
            "element": print_c(Element(first, type)),
        }


def can_be_evaluated(step: Step, only_sizes: bool) -> bool:
    """Whether its arguments can, for a wrapper that does nothing with them if a loop is empty."""
    if only_sizes:
        return all(_is_harmless(e) for e in step.arguments.values() if isinstance(e, Loop | Poly))
    others = (each for each in step.arguments.values() if not isinstance(each, Product))
    return all(map(_is_harmless, others)) and not may_trap(*step.factors)


def as_statement(text: str, slots: Sequence[Code] = ()) -> Statement:
    """A template's text, such that the printer adds no braces that it does not need."""
    if block := _BLOCK.fullmatch(text):
        return Block([Rendered(textwrap.dedent(block[1]).rstrip(), slots)])
    return text if _EXPRESSION.fullmatch(text) else Rendered(text, slots)


def _all_of(tests: list[Expr]) -> str:
    return " && ".join(print_c(test, RELATION) for test in tests)


def _only_if(tests: list[Expr], value: Expr, otherwise: Expr) -> Expr:
    for test in reversed(tests):
        value = Op("?:", (test, value, otherwise), value.type)
    return value


def _are_numbers(factors: tuple[tuple[str, Expr], ...]) -> bool:
    """Whether their product is sure to be finite."""
    return all(is_number(factor) and not is_zero(factor) for _, factor in factors)


def _is_harmless(value: Argument) -> bool:
    """Whether it can be evaluated, and passed, even if a loop is empty."""
    match value:
        case Loop(trips=size) | (Poly() as size):
            return not may_trap(size) and not is_wide_difference(size)
        case tuple():
            return all(map(_is_harmless, value))
        case Operand(first=first, strides=strides):
            return first.atom is not None and not may_trap(first, *strides)
        case Product(_, outer, inner):
            return _are_numbers(inner) and not may_trap(*(factor for _, factor in outer))
    return isinstance(value, bool | str | Iteration | Each | Skipped) or not may_trap(value)
