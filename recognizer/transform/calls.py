"""A step as source: its arguments spelled, and handed to its template."""

from collections.abc import Mapping
from dataclasses import dataclass

from recognizer.analysis.accesses import Storage
from recognizer.analysis.ranges import first_iteration
from recognizer.ir.arithmetic import is_number, is_zero
from recognizer.ir.expressions import Element, Expr, Literal, Op, cast
from recognizer.ir.integers import is_positive
from recognizer.ir.nest import Loop, nonempty
from recognizer.ir.spelling import PRODUCT, RELATION, spell, spell_address, spell_type
from recognizer.ir.traversal import Rewriter, counters, map_poly, may_trap
from recognizer.ir.types import INT
from recognizer.transform.code import Lines, conjunction, headed
from recognizer.transform.steps import Argument, Operand, Product, Step, multiplied
from recognizer.transform.support import Templates
from recognizer.transform.tables import Table


@dataclass(frozen=True)
class CallWriter:
    templates: Templates
    known: set[Expr]
    """The tests that the guard has already made."""
    tables: Mapping[Storage, Table]
    pins_types: bool
    """Whether pointers need a cast to compile in builds where the guard fails."""

    def lines(self, step: Step, rename: Rewriter) -> Lines:
        """The call, under tests that keep it from evaluating what an empty nest would not."""
        tests = self._unknown(step.tested, rename)
        rest = self._unknown(step.loops, rename)
        optional = [test for test in rest if test not in tests]
        values = {
            name: self._value(value, step, optional, rename)
            for name, value in step.arguments.items()
        }
        output = step.statements[-1].target.type
        call = self.templates.call(step.unit, {**values, "type": spell_type(output)}).split("\n")
        packed = {self.tables[o.access.storage]: o for o in step.operands if o.is_table}
        before = [t.variable for t, operand in packed.items() if not _fills(step, operand, t)]
        after = [t.variable for t, operand in packed.items() if operand.access.writes]
        lines = [f"recognize_rows_pack(&{name});" for name in before] + call
        lines += [f"recognize_rows_unpack(&{name});" for name in after]
        if tests and not all(map(_is_harmless, step.arguments.values())):
            return headed(f"if ({conjunction([spell(t, RELATION) for t in tests])})", lines)
        return lines

    def _unknown(self, loops: tuple[Loop, ...], rename: Rewriter) -> list[Expr]:
        fixed = [each.test for each in nonempty(loops) if each.test not in self.known]
        moving = [rename(is_positive(loop.trips)) for loop in loops if counters(loop.trips)]
        return list(dict.fromkeys(fixed + moving))

    def _value(self, value: Argument, step: Step, optional: list[Expr], rename: Rewriter) -> object:
        match value:
            case bool():
                return value
            case Loop():
                return spell(map_poly(value.trips, rename))
            case Product(sign, outer, inner):
                if optional and not _are_numbers(inner):
                    used = multiplied(1, inner, step.sum_type)
                    inner = (("*", _only_if(optional, used, cast(Literal(0, INT), used.type))),)
                return spell(rename(multiplied(sign, outer + inner, step.sum_type)), PRODUCT)
            case Operand():
                return self._operand(value, [] if value.access.writes else optional, rename)
        return spell(rename(value))

    def _operand(
        self, operand: Operand, optional: list[Expr], rename: Rewriter
    ) -> dict[str, object]:
        type, first = operand.access.place.type, map_poly(operand.first, rename)
        const = "" if operand.access.writes else "const "
        address = spell_address(first)
        strides = [spell(map_poly(stride, rename)) for stride in operand.strides]
        if operand.is_table:
            table = self.tables[operand.access.storage]
            column = map_poly(first_iteration(operand.access.offset, operand.loops), rename)
            address = table.packed(
                const + (type.name if self.pins_types else spell_type(type)), column
            )
            strides[operand.loops.index(operand.access.row_loop)] = table.packed_stride
        elif self.pins_types:
            address = f"({const}{type.name} *)({const}void *)({address})"
        if optional and not _is_harmless(operand):
            test = conjunction([spell(each, RELATION) for each in optional])
            address = f"{test} ? {address} : 0"
            strides = [
                f"{test} ? {text} : 0" if may_trap(stride) else text
                for text, stride in zip(strides, operand.strides, strict=True)
            ]
        return {
            "address": address,
            "strides": strides,
            "conjugate": operand.conjugate,
            "element": spell(Element(first, type)),
        }


def _fills(step: Step, operand: Operand, table: Table) -> bool:
    """Whether a step overwrites every element of a table's packed copy."""
    dense = any(
        loop.trips == table.width and stride.constant in (1, -1)
        for loop, stride in zip(operand.loops, operand.strides, strict=True)
    )
    return dense and operand.access.writes and step.arguments.get("overwrite") is True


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
        case Loop(trips=trips):
            return not may_trap(trips)
        case Operand(first=first, strides=strides):
            return first.atom is not None and not may_trap(first, *strides)
        case Product(_, outer, inner):
            return _are_numbers(inner) and not may_trap(*(factor for _, factor in outer))
    return not isinstance(value, Element)
