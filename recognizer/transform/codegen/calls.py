"""The replacement of a nest by calls: its guard, its calls and its residual loops."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import prod

from recognizer.analysis.ranges import holds
from recognizer.analysis.traps import may_trap
from recognizer.ir.differences import is_wide_difference
from recognizer.ir.expressions import NEW_ROW, Expr, Literal, Op
from recognizer.ir.integers import is_positive
from recognizer.ir.nest import assignments, is_append, keep, loops_in
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import POSTFIX, in_double, print_c, print_type
from recognizer.ir.traversal import Rewriter, children, known_value, rewrite
from recognizer.ir.types import Type
from recognizer.transform.codegen.arguments import CallWriter, as_statement, can_be_evaluated
from recognizer.transform.codegen.declining import finish
from recognizer.transform.codegen.exit_values import exit_assignments
from recognizer.transform.codegen.fixed_sizes import FixedCall, fixed_calls
from recognizer.transform.codegen.guards import (
    NO_MEMORY,
    TOO_SMALL,
    UNSUITED,
    entry_tests,
    needed_tests,
    overlap_tests,
    printed_tests,
    with_size_test,
)
from recognizer.transform.codegen.kept_pragma import with_kept_pragma
from recognizer.transform.codegen.modular import without_overflow
from recognizer.transform.codegen.replacement import DATA_REGION, DONE, Replacement, Test
from recognizer.transform.codegen.resident import HELD, KernelFor, resident_calls
from recognizer.transform.codegen.residual import Residual
from recognizer.transform.codegen.row_tables import listed, packing_tests, table_declarations
from recognizer.transform.codegen.tree import Code, Declaration, If, Statement, slot
from recognizer.transform.legality.calls import LegalCalls
from recognizer.transform.legality.factors import (
    OUT_OF_RANGE,
    is_tested_late,
    range_test,
)
from recognizer.transform.legality.layouts import is_plain
from recognizer.transform.legality.lone_file import LoneFile
from recognizer.transform.legality.overlap import spans
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.schedule import Part
from recognizer.transform.legality.side_channels import check_shared_workers
from recognizer.transform.legality.steps import Step, most_trips
from recognizer.transform.legality.tables import references
from recognizer.transform.legality.wrapper_tests import WrapperTests, wrapper_tests
from recognizer.transform.support.templates import Templates, Unit

_PADDED = Unit("padded", "")
_LEAST_WORK_THAT_GAINS = 4096


def keeps_original(legal: LegalCalls, templates: Templates) -> bool:
    """Whether a wrapper has no loop of its own for small work."""
    return any(templates.says(step.unit, "keeps_original") for step in legal.steps)


def call_replacement(
    legal: LegalCalls,
    region: Region,
    templates: Templates,
    guarded: bool,
    lone: LoneFile | None,
    kernel_for: KernelFor,
) -> Replacement:
    """With `lone`, the calls need no guard and the file none of the shared protections."""
    check_shared_workers(region)
    nest = legal.nest
    entry = entry_tests(legal.facts, legal.conditions) if guarded else []
    respell = partial(_respelled, generic=nest.generic_type)
    tables = {table.storage: table for table in legal.tables}
    is_named = nest.assumes_types or any(type.alias for type in nest.floating_types)
    pinned = is_named and not nest.generic_type
    residual = Residual(nest, region, set(entry), respell)
    writer = CallWriter(templates, set(entry), tables, pinned, nest.assumes_types, residual.code)
    fixed = fixed_calls(legal, lambda step: writer.values(step, respell), lone, templates)
    first = legal.steps[0]
    may_decline = first.claims("may_decline")
    rest = replace(legal, parts=legal.parts[1:]) if may_decline else legal
    body = _parts(rest, region, residual, writer, respell, fixed)
    if copies := _copies(legal):
        text = templates.call(_PADDED, {**copies, "body": slot()})
        padded = residual.code(nest.padding.copy) if nest.padding else []
        body = [as_statement(text, [[*padded, *body]])]
    exits = [] if first.skipped else exit_assignments(nest, set(entry))
    body = [*residual.declarations.values(), *body, *exits]
    if may_decline:
        body = [*writer.code(first, respell), *[If(DONE, body)] * bool(body)]

    tests = _guard(legal, entry, writer, respell, with_size=guarded)
    prelude = [*table_declarations(legal), *_new_row(legal)]
    if reserved := _reserved(legal):
        unit, values = reserved
        prelude.append(Declaration(templates.part(unit, "prelude", values) or ""))
        tests.append(Test(templates.part(unit, "guard", values) or "", NO_MEMORY, commits=True))
    units = {fixed[s].unit if s in fixed else _least_unit(s, templates) for s in legal.steps}
    units |= {legal.panels.unit} if legal.panels else set()
    resident = None
    if templates.has(DATA_REGION):
        # Its guard does not test the size, since small work too should follow its data.
        resident = resident_calls(
            legal,
            _guard(legal, entry, writer, respell, with_size=False),
            lambda part: (
                writer.code(part, respell) if isinstance(part, Step) else residual.code(part)
            ),
            templates,
            kernel_for,
        )
    if resident:
        held_body = [*residual.declarations.values(), *resident.body, *exits]
        least = {_least_unit(each, templates) for each in legal.steps}
        resident = replace(resident, body=held_body, units=resident.units | least)
    general = Replacement(
        legal=legal,
        tests=tests,
        body=body,
        prelude=prelude,
        finish=finish(first, legal.facts, region) if may_decline else (),
        units=frozenset(units),
        resident=resident,
        routines=[(step.concept, templates.routine(step.reported)) for step in legal.steps],
        reasons=_reasons(legal, templates),
        no_gain=_why_no_gain(legal.steps, templates),
    )
    if guarded and (inside := wrapper_tests(legal, templates)):
        tried = _tried(general, legal, inside, writer, respell)
        if resident and templates.has(HELD) and not templates.says(legal.steps[0].unit, "holds"):
            held = _tried(general, legal, inside, writer, respell, "_held")
            tests = [test for test in held.tests if test.otherwise != TOO_SMALL]
            units = {*held.units - general.units, _least_unit(legal.steps[0], templates)}
            resident = replace(resident, tests=tests, body=exits, units=frozenset(units))
        return replace(tried, body=exits, resident=resident)
    return general


def _guard(
    legal: LegalCalls,
    entry: list[Expr],
    writer: CallWriter,
    respell: Rewriter,
    with_size: bool,
    with_range: bool = True,
) -> list[Test]:
    templates = writer.templates
    tests = printed_tests(needed_tests(entry), legal.conditions, respell)
    steps = [(step, writer.values(step, respell)) for step in legal.steps if not step.around]
    pays = _any_of([templates.part(step.unit, "pays", values) for step, values in steps])
    if with_size and pays and all(s.claims("saves_work") for s in legal.steps if s.around):
        sizes = [size for step, _ in steps for size in step.sizes]
        if may_trap(*sizes) or any(map(is_wide_difference, sizes)):
            tests = with_size_test(tests, pays, (*entry, *sizes))
        else:
            tests.insert(0, Test(pays, TOO_SMALL))
    own = (templates.part(step.unit, "guard", values) for step, values in steps)
    tests += [Test(text, UNSUITED) for text in own if text]
    flat, rows = _memory_tests(legal)
    for step in legal.scaled if with_range else ():
        rows.append(Test(range_test(step, legal.nest, legal.tables, respell), OUT_OF_RANGE))
    return [*tests, *flat, *packing_tests(legal, rows)]


def _tried(
    general: Replacement,
    legal: LegalCalls,
    inside: WrapperTests,
    writer: CallWriter,
    respell: Rewriter,
    form: str = "",
) -> Replacement:
    """With a guard that ends in the call, after only the tests that the wrapper cannot make."""
    (step,), rest = legal.steps, replace(legal, overlaps=inside.other_overlaps, tables=())
    entry, with_range = entry_tests(legal.facts, legal.conditions), not inside.tests_range
    if _guard(rest, [], writer, respell, False, with_range):
        # These are costly, and count on the nest not being empty.
        front = _guard(rest, entry, writer, respell, True, with_range)
    else:
        positive = list(map(is_positive, inside.sizes))
        others = [test for test in entry if not holds(test, positive)]
        can_wait = can_be_evaluated(step, only_sizes=bool(legal.tables)) and not may_trap(*others)
        front = printed_tests(
            needed_tests(others if can_wait else entry), legal.conditions, respell
        )
    name = "try" + form + "_scaled" * inside.tests_range + "_rows" * bool(legal.tables)
    unit, values = Unit(name, ":".join([*step.unit, *inside.beside])), writer.values(step, respell)
    if legal.tables:
        values["listed"] = listed(step, respell)
    text = writer.templates.call(unit, values)
    parts = [part for test in general.tests if test not in front for part in test.parts or [test]]
    call = Test(text, UNSUITED, commits=True, is_call=True, parts=tuple(parts))
    return replace(general, tests=[*front, call], prelude=(), units=general.units | {unit})


def _least_unit(step: Step, templates: Templates) -> Unit:
    """The step's unit, without the code for layouts that its operands cannot have."""
    if templates.says(step.unit, "has_plain_form") and is_plain(step):
        return Unit("plain", ":".join(step.unit))
    return step.unit


def _appended_to(legal: LegalCalls) -> Expr | None:
    """The vector, if the nest appends to one."""
    calls = (node.value for node, _ in assignments(legal.nest.body) if is_append(node))
    return next((children(each)[1] for each in calls), None)


def _new_row(legal: LegalCalls) -> list[Declaration]:
    vector = _appended_to(legal)
    if vector is None or vector.type.pointee.is_floating:
        return []
    return [Declaration(f"__typeof__({print_c(vector, POSTFIX)}[0]) {NEW_ROW};")]


def _unwinding(legal: LegalCalls) -> dict[str, object]:
    """An append may throw, and a reserved array must be released then too."""
    return {"may_throw": _appended_to(legal) is not None}


def _reserved(legal: LegalCalls) -> tuple[Unit, dict[str, object]] | None:
    """The unit that reserves an array in the guard, and what it needs."""
    if legal.panels and legal.panels.scratch:
        return legal.panels.unit, {**legal.panels.values(), **_unwinding(legal)}
    return (_PADDED, copies) if (copies := _copies(legal)) else None


def _copies(legal: LegalCalls) -> dict[str, object]:
    """The array, if any, for a padded image, formed operands or all of a scratch array."""
    if padding := legal.nest.padding:
        array, sizes = padding.array, {name.name: print_c(size) for name, size in padding.sizes}
        elements = in_double(*(size for _, size in padding.sizes))
    elif shapes := _shapes(legal):
        array, sizes = (legal.nest.expansion or legal.forms[0]).array, {}
        first, *others = (in_double(*shape) for shape in shapes)
        elements = f"({' + '.join([first, *others])})" if others else first
    else:
        return {}
    type = print_type(array.type.pointee)
    values = {"array": array.name, "type": type, "sizes": sizes, "elements": elements}
    return {**values, **_unwinding(legal)}


def _shapes(legal: LegalCalls) -> list[tuple[Poly, ...]]:
    """Those of a scratch array that is not cut into panels, and of the formed operands."""
    scratch = None if legal.panels else legal.nest.expansion
    whole = [(loops_in(legal.nest.body)[0].trips, scratch.width)] if scratch else []
    return [*whole, *(form.sizes for form in legal.forms)]


def _parts(
    legal: LegalCalls,
    region: Region,
    residual: Residual,
    writer: CallWriter,
    respell: Rewriter,
    fixed: Mapping[Step, FixedCall],
) -> Code:
    def written(part: Part) -> Code:
        if not isinstance(part, Step):
            return with_kept_pragma(residual.code(part), part, legal, region, residual.declarations)
        if part in fixed:
            return [fixed[part].text]
        formed = [s for form in part.forms for s in residual.code(form.loops(part.last.span))]
        call = residual.around_call(part.around, partial(writer.code, part))
        if is_tested_late(part, legal.facts):
            loops = residual.code(keep(legal.nest.body, part.statements.__contains__))
            call = [If(range_test(part, legal.nest, legal.tables, respell), call, loops)]
        return [*formed, *call]

    panels, templates, code = legal.panels, writer.templates, list[Statement]()
    for is_cut, parts in groupby(legal.parts, lambda part: bool(panels and part in panels.cuts)):
        if panels and is_cut:
            text = templates.call(
                panels.unit, {**panels.values(), **_unwinding(legal), "body": slot()}
            )
            inside = [each for part in parts for each in written(panels.cut(part))]
            code.append(as_statement(text, [inside]))
        else:
            code += [statement for part in parts for statement in written(part)]
    return code


def _any_of(tests: Sequence[str | None]) -> str:
    """A test that passes if one of these does, or nothing if one is missing."""
    distinct = list(dict.fromkeys(filter(None, tests))) if all(tests) else []
    return f"({' || '.join(distinct)})" if len(distinct) > 1 else "".join(distinct)


def _memory_tests(legal: LegalCalls) -> tuple[list[Test], list[Test]]:
    """The tests on plain arrays, and those that need the rows of a table."""
    names = references(legal.tables)
    known = entry_tests(legal.facts, legal.conditions)
    flat, rows = overlap_tests(legal, lambda each: spans(each, legal.facts.dependences, known))
    for skip in legal.skips:
        needs_rows = any(access.storage in names for access in skip.accesses)
        test = Test(skip.test(legal.memory, names), skip.otherwise)
        (rows if needs_rows else flat).insert(0, test)
    return flat, rows


def _reasons(legal: LegalCalls, templates: Templates) -> list[str]:
    reasons = [each.otherwise for each in legal.conditions]
    reasons += [skip.otherwise for skip in legal.skips]
    reasons += [OUT_OF_RANGE] * bool(legal.scaled)
    reasons += ["rows overlap or are not worth packing"] * bool(legal.tables)
    reasons += [NO_MEMORY] * bool(legal.nest.expansion or legal.nest.padding or legal.forms)
    reasons += filter(None, [templates.value(legal.steps[0].unit, "declines_if")])
    return reasons + [TOO_SMALL] * keeps_original(legal, templates)


def _why_no_gain(steps: Sequence[Step], templates: Templates) -> str | None:
    if all(templates.says(step.unit, "never_pays") for step in steps):
        return "the library never wins here, so the threshold keeps the loop"
    sizes = [list(map(known_value, most_trips(step.loops))) for step in steps]
    if all(None not in s and prod(filter(None, s)) < _LEAST_WORK_THAT_GAINS for s in sizes):
        return "at this size it gains nothing"
    return None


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
