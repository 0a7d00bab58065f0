"""The code that takes a legal nest's place: its guard, its calls and its residual loops."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from recognizer.analysis.traps import may_trap
from recognizer.ir.differences import is_wide_difference
from recognizer.ir.expressions import Expr, Literal, Op
from recognizer.ir.nest import Nest, Node, wrap
from recognizer.ir.traversal import rewrite
from recognizer.ir.types import Type
from recognizer.transform.codegen.arguments import CallWriter
from recognizer.transform.codegen.code import Lines, in_double
from recognizer.transform.codegen.exit_values import exit_assignments
from recognizer.transform.codegen.guards import (
    NO_MEMORY,
    TOO_SMALL,
    Test,
    entry_tests,
    needed_tests,
    overlap_tests,
    spelled_tests,
)
from recognizer.transform.codegen.modular import without_overflow
from recognizer.transform.codegen.padding import PADDED, padding_values
from recognizer.transform.codegen.residual import CallPrinter, Residual
from recognizer.transform.legality.calls import Legal
from recognizer.transform.legality.factors import OUT_OF_RANGE, moved_factors, range_test
from recognizer.transform.legality.overlap import spans
from recognizer.transform.legality.schedule import Part
from recognizer.transform.legality.steps import Step, most_trips
from recognizer.transform.legality.tables import references
from recognizer.transform.support.templates import Templates, Unit


@dataclass(frozen=True)
class Replacement:
    """If the tests pass, then the row tests too, the body does all that the original would."""

    tests: tuple[str, ...]
    tables: tuple[dict[str, str], ...]
    row_tests: tuple[str, ...]
    body: Lines
    prelude: str | None
    """A declaration that the tests and the body share."""
    nest: Nest = field(compare=False, repr=False)
    units: frozenset[Unit] = field(default=frozenset(), compare=False, repr=False)
    """Those that it calls in place of a step's own."""
    declares: bool = field(default=False, repr=False)
    """Whether the body starts with declarations, which need a block."""


def replacement(legal: Legal, templates: Templates, guarded: bool) -> Replacement:
    nest = legal.nest
    tests = entry_tests(legal.facts, legal.conditions) if guarded else []
    respell = partial(_respelled, generic=nest.generic_type)
    tables = {table.storage: table for table in legal.tables}
    pinned = not nest.generic_type and any(type.alias for type in nest.floating_types)
    residual = Residual(nest, set(tests), respell)
    writer = CallWriter(templates, set(tests), tables, pinned, nest.assumes_types, residual.lines)
    attempt = _self_testing(legal, templates)
    body = [] if attempt else _parts(legal, residual, writer, templates)
    if nest.padding:
        inside = "\n".join([*residual.lines(nest.padding.copy), *body])
        body = templates.call(PADDED, {**padding_values(nest.padding), "body": inside}).split("\n")
    body = [*residual.declarations.values(), *body, *exit_assignments(nest, set(tests))]

    texts = spelled_tests(needed_tests(tests), legal.conditions, respell)
    steps = [(step, writer.values(step, respell)) for step in legal.steps if not step.around]
    if guarded and len(steps) == len(legal.steps):
        pays = [templates.part(step.unit, "pays", values) for step, values in steps]
        sizes = [size for step in legal.steps for size in step.sizes]
        is_early = not may_trap(*sizes) and not any(map(is_wide_difference, sizes))
        texts.insert(0 if is_early else len(texts), Test(_any_of(pays), TOO_SMALL))
    texts += [templates.part(step.unit, "guard", values) or "" for step, values in steps]
    flat, rows = _memory_tests(legal)
    if attempt:
        flat.append(Test(templates.call(attempt, steps[0][1]), OUT_OF_RANGE, True))
        body = body or ["/* the last test did the work */"]
    for step in () if attempt else legal.scaled:
        in_range = Test(range_test(step, nest, legal.tables, respell), OUT_OF_RANGE)
        (rows if legal.tables else flat).append(in_range)
    if legal.tables:
        work = in_double(*most_trips(max((step.loops for step in legal.steps), key=len)))
        texts.append(Test(f"recognize_worthwhile({work})", TOO_SMALL))
        packed = {o.access.storage for step in legal.steps for o in step.operands if o.is_table}
        rows += [
            Test(f"recognize_rows_reserve(&{table.variable}, {work})", "rows are not worth packing")
            for table in legal.tables
            if table.storage in packed
        ]
    prelude = None
    if reserved := _reserved(legal):
        unit, values = reserved
        prelude = templates.part(unit, "prelude", values)
        reserves = Test(templates.part(unit, "guard", values) or "", NO_MEMORY, True)
        (rows if legal.tables else flat).append(reserves)
    every = tuple(filter(None, (*texts, *flat)))
    tabled = tuple(table.values() for table in legal.tables)
    units = frozenset([attempt] if attempt else [])
    return Replacement(
        every, tabled, tuple(rows), body, prelude, nest, units, bool(residual.declarations)
    )


def _self_testing(legal: Legal, templates: Templates) -> Unit | None:
    """A unit that does all of the nest's work, if it finds its one factor in range."""
    step, nest = legal.steps[0], legal.nest
    is_alone = legal.parts == (step,) and not (legal.tables or nest.padding or nest.expansion)
    if not is_alone or len(moved_factors(step)) != 1:
        return None
    name = templates.part(step.unit, "self_testing", {})
    return Unit(name, step.unit.variant) if name else None


def _reserved(legal: Legal) -> tuple[Unit, dict[str, object]] | None:
    """The unit that reserves an array in the guard, and what it needs."""
    if legal.panels and legal.panels.scratch:
        return legal.panels.unit, legal.panels.values()
    return (PADDED, padding_values(legal.nest.padding)) if legal.nest.padding else None


def _parts(legal: Legal, residual: Residual, writer: CallWriter, templates: Templates) -> Lines:
    def written(part: Part) -> Lines:
        if not isinstance(part, Step):
            return residual.lines(part)
        calls: dict[Node, CallPrinter] = {part.last: partial(writer.lines, part)}
        return residual.lines(wrap(part.around, (part.last,)), calls)

    panels, lines = legal.panels, Lines()
    for is_cut, parts in groupby(legal.parts, lambda part: bool(panels and part in panels.cuts)):
        if panels and is_cut:
            body = "\n".join(line for part in parts for line in written(panels.cut(part)))
            lines += templates.call(panels.unit, {**panels.values(), "body": body}).split("\n")
        else:
            lines += [line for part in parts for line in written(part)]
    return lines


def _any_of(tests: Sequence[str | None]) -> str:
    """A test that passes if one of these does, or nothing if one is missing."""
    distinct = list(dict.fromkeys(filter(None, tests))) if all(tests) else []
    return f"({' || '.join(distinct)})" if len(distinct) > 1 else "".join(distinct)


def _memory_tests(legal: Legal) -> tuple[list[str], list[str]]:
    """The tests on plain arrays, and those that need the rows of a table."""
    memory = legal.facts.dependences.memory
    names = references(legal.tables)
    spanned = partial(spans, dependences=legal.facts.dependences)
    flat, rows = overlap_tests(legal.overlaps, legal.tables, spanned)
    for skip in legal.skips:
        needs_rows = any(access.storage in names for access in skip.accesses)
        (rows if needs_rows else flat).insert(0, Test(skip.test(memory, names), skip.otherwise))
    return flat, rows


def _respelled(node: Expr, generic: Type | None) -> Expr:
    """Conversions to a type that goes by another name must follow that name in other builds.

    An integer that is converted is data rather than a size, so its terms may be huge.
    """

    def change(part: Expr) -> Expr:
        is_conversion = isinstance(part, Op) and part.op == "cast"
        if is_conversion and part.type.is_floating:
            part = without_overflow(part)
        if generic and part.type == generic and (is_conversion or isinstance(part, Literal)):
            return replace(part, type=generic)
        return part

    return rewrite(node, change)
