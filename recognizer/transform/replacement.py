"""The code that takes a legal nest's place: its guard, its calls and its residual loops."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from recognizer.analysis.accesses import Access
from recognizer.analysis.ranges import holds, reached
from recognizer.ir.expressions import Expr, Literal, Op
from recognizer.ir.nest import Loop, Node, loops_of, wrap
from recognizer.ir.spelling import RELATION, UNARY, spell
from recognizer.ir.traversal import may_trap, rewrite
from recognizer.ir.types import Type
from recognizer.transform.calls import CallWriter
from recognizer.transform.code import Lines
from recognizer.transform.finals import final_values
from recognizer.transform.legality import Legal
from recognizer.transform.overlap import spans
from recognizer.transform.residual import Call, Residual
from recognizer.transform.steps import Step
from recognizer.transform.support import Templates


@dataclass(frozen=True)
class Replacement:
    """If the tests pass, then the row tests too, the body does all that the original would."""

    tests: tuple[str, ...]
    tables: tuple[dict[str, str], ...]
    row_tests: tuple[str, ...]
    body: Lines


def replacement(legal: Legal, templates: Templates, guarded: bool) -> Replacement:
    nest = legal.nest
    tests: list[Expr] = []
    if guarded:
        contexts = legal.facts.contexts.items()
        chains = [
            (*loops_of(c), n) for n, c in contexts if isinstance(n, Loop) and loops_of(c) == c
        ]
        entered = (each for chain in chains for each in reached(chain))
        # The nest's own conditions come first: they say which of its loops the original has.
        tests = [each.test for each in (*nest.conditions, *entered, *legal.conditions)]
    respell = partial(_respelled, generic=nest.generic_type)
    tables = {table.storage: table for table in legal.tables}
    pinned = not nest.generic_type and any(type.alias for type in nest.floating_types)
    writer = CallWriter(templates, set(tests), tables, pinned)
    residual = Residual(nest, set(tests), respell)
    body: Lines = []
    for part in legal.parts:
        if isinstance(part, Step):
            statement = part.statements[-1]
            calls: dict[Node, Call] = {statement: partial(writer.lines, part)}
            body += residual.lines(wrap(part.around, (statement,)), calls)
        else:
            body += residual.lines(part)
    body = [*residual.declarations.values(), *body, *final_values(nest, set(tests))]

    texts = [spell(respell(test), RELATION) for test in _needed(tests)]
    flat, rows = _memory_tests(legal)
    if legal.tables:
        work = _work(max(legal.steps, key=lambda step: len(step.loops)))
        texts.append(f"recognize_worthwhile({work})")
        packed = {o.access.storage for step in legal.steps for o in step.operands if o.is_table}
        rows += [
            f"recognize_rows_reserve(&{table.variable}, {work})"
            for table in legal.tables
            if table.storage in packed
        ]
    return Replacement((*texts, *flat), tuple(t.values() for t in legal.tables), tuple(rows), body)


def _needed(tests: list[Expr]) -> list[Expr]:
    """The tests less those that others imply. One that may trap keeps all that come before it."""
    kept: list[Expr] = []
    for test in tests:
        if not holds(test, kept):
            safe = 0 if not may_trap(test) else len(kept)
            safe = max([safe, *(at for at, each in enumerate(kept) if may_trap(each))])
            kept = [*kept[:safe], *(each for each in kept[safe:] if not holds(each, [test])), test]
    return kept


def _work(step: Step) -> str:
    return " * ".join(f"(double){spell(loop.trips, UNARY)}" for loop in step.loops)


def _memory_tests(legal: Legal) -> tuple[list[str], list[str]]:
    """The tests on plain arrays, and those that need the rows of a table."""
    memory = legal.facts.dependences.memory
    names = {table.storage: f"&{table.variable}" for table in legal.tables}
    flat: list[str] = []
    rows = [f"recognize_rows_distinct({names[t.storage]})" for t in legal.tables if t.written]

    def sides(accesses: Sequence[Access]) -> list[str]:
        storage = accesses[0].storage
        return [names[storage]] if storage in names else spans(accesses, memory)

    for overlap in legal.overlaps:
        others = overlap.other
        written = (
            overlap.written
            if any(a.writes for a in others)
            else [access for access in overlap.written if access.writes]
        )
        for one in sides(written):
            for other in sides(others):
                match [side in names.values() for side in (one, other)]:
                    case [False, False]:
                        flat.append(f"recognize_apart({one},\n{' ' * 8}{other})")
                    case [True, True]:
                        rows.append(f"recognize_rows_apart({one}, {other})")
                    case [first_is_table, _]:
                        table, span = (one, other) if first_is_table else (other, one)
                        rows.append(f"recognize_rows_avoid({table}, {span})")
    for skip in legal.skips:
        needs_rows = any(access.storage in names for access in skip.accesses)
        (rows if needs_rows else flat).insert(0, skip.test(memory, names))
    return flat, rows


def _respelled(node: Expr, generic: Type | None) -> Expr:
    """Conversions to a type that goes by another name must follow that name in other builds."""

    def change(part: Expr) -> Expr:
        is_conversion = isinstance(part, Op) and part.op == "cast"
        if generic and part.type == generic and (is_conversion or isinstance(part, Literal)):
            return replace(part, type=generic)
        return part

    return rewrite(node, change) if generic else node
