"""What a template needs to share a loop among the host's threads."""

import re
from dataclasses import replace
from typing import Any

from recognizer.analysis.liveness import Liveness
from recognizer.ir.expressions import Counter, Element, Expr, Op, Variable
from recognizer.ir.nest import Condition, Opaque, all_roots, has_opaque
from recognizer.ir.spelling import UNARY, spell, spell_type
from recognizer.ir.statements import Repeat, declared, expressions, mentioned
from recognizer.ir.traversal import map_children, variables
from recognizer.ir.types import Type
from recognizer.parallel.callees import callees, thread_locals
from recognizer.parallel.legality import Parallel
from recognizer.parallel.printing import Names, Printer, declaration
from recognizer.parallel.scope import fixed_lengths
from recognizer.parallel.work import work_of
from recognizer.reasons import Refused
from recognizer.transform.code import Lines, block
from recognizer.transform.dispatch import ORIGINAL
from recognizer.transform.kinds import same_kinds
from recognizer.transform.region import Region

_WRAPPING = Type("integer", "unsigned long", 64, False)
_PLAIN_HEADER = r"for\s*\([\w:\s]*\b{0}\s*=[^;]*;\s*{0}\s*[<>][^;]*;\s*(\+\+|--)?\s*{0}\b"


def pragma_values(
    parallel: Parallel, region: Region, liveness: Liveness, tile: tuple[str, ...]
) -> tuple[dict[str, Any], list[Condition]]:
    """The template's values, and what the guard must test besides."""
    nest, loop = parallel.nest, parallel.loop
    _check_globals(parallel, region)
    _check_addresses(parallel, region)
    private = [each for each in parallel.private if each not in nest.private]
    names = Names(region.identifiers | {each.name for each in variables(*all_roots(nest.body))})
    totals: dict[Expr, Variable] = {}
    for total, operator in parallel.reductions.items():
        type = total.type
        if operator == "*" and type.kind == "integer" and type.signed:
            type = _WRAPPING  # a thread's share may overflow, though another's is zero
        if isinstance(total, Element) or type != total.type or _may_be_static_member(total, region):
            totals[total] = Variable(names.of(total, "total"), type, 0)
    conditions = []
    if not totals and _keeps_its_text(parallel, region, liveness):
        assert loop.header is not None
        private += sorted(nest.tracked - nest.private - {loop.header.variable}, key=repr)
        before, lines = Lines(), [ORIGINAL]
    else:
        before, lines = _printed(parallel, names, totals)
        conditions = fixed_lengths(sorted({*nest.private, *private}, key=repr))
        conditions += same_kinds(nest.body, region.file.program.names().macros)
        before += [f"{spell_type(v.type)} {v.name} = {spell(e)};" for e, v in totals.items()]
        lines += [f"{spell(element)} = {variable.name};" for element, variable in totals.items()]
    values = {
        "name": re.sub(
            r"[^\w:]", "_", f"{region.function.name}:{region.loop.span.line}", flags=re.A
        ),
        "work": work_of(nest.body),
        "trips": spell(loop.trips, UNARY),
        "private": [each.name for each in private if each not in parallel.lasts],
        "lasts": [each.name for each in parallel.lasts],
        "reductions": [
            (operator, spell(totals.get(each, each)))
            for each, operator in parallel.reductions.items()
        ],
        "declared_reductions": list(
            dict.fromkeys(
                (operator, spell_type(each.type))
                for each, operator in parallel.reductions.items()
                if each.type.template == "complex"
            )
        ),
        "tile": tile,
        "uneven": parallel.is_uneven,
        "declarations": "\n".join(before),
        "loop": "\n".join(lines),
    }
    return values, conditions


def _check_globals(parallel: Parallel, region: Region) -> None:
    program, used = region.file.program, variables(*all_roots(parallel.nest.body))
    if has_opaque(parallel.nest.body):
        used = used.union(*(mentioned(each.body) for each in callees((region.loop,), program)))
    if names := thread_locals(used, program):
        raise Refused("unsupported-construct", f"each thread may have its own {names[0]}")
    for each in parallel.private:
        if _may_be_static_member(each, region):
            raise Refused("unsupported-construct", f"a thread cannot have its own {each.name}")


def _check_addresses(parallel: Parallel, region: Region) -> None:
    """The directive vouches for unknown calls, but not for a scalar that they may all set."""
    calls = (node for node in parallel.facts.contexts if isinstance(node, Opaque))
    shared = {each for call in calls for each in call.reads} - declared((region.loop,))
    for node in expressions((region.loop,)):
        match node:
            case Op("address", (Variable() as given,)) if given in shared and given.type.is_scalar:
                detail = f"a call may set {given.name}, which is declared outside the loop"
                raise Refused("unsupported-construct", detail)


def _may_be_static_member(variable: Variable, region: Region) -> bool:
    """gcc takes none in a clause."""
    return variable.storage == "global" and "::" in variable.name + region.function.name


def _keeps_its_text(parallel: Parallel, region: Region, liveness: Liveness) -> bool:
    """Whether a pragma can stand before the user's own loop."""
    nest, header = parallel.nest, parallel.loop.header
    if header is None or region.start < region.loop.span.start:
        return False
    others = nest.tracked - nest.private - {header.variable}
    copied = {header.variable, *others, *parallel.private, *parallel.reductions} - nest.private
    return (
        _is_canonical(region.loop, header.variable)
        and not others & liveness.entering(region.loop)
        and not copied & liveness.escaping
        and not variables(*dict(nest.finals).values()) & nest.tracked - dict(nest.finals).keys()
    )


def _is_canonical(loop: Repeat, counter: Variable) -> bool:
    """gcc takes no parentheses or braces around the header's parts, and no enumeration."""
    is_plain = re.match(_PLAIN_HEADER.format(re.escape(counter.name)), loop.header or "")
    if not is_plain or counter.type.enumerated:
        return False
    match loop.test, loop.step:
        case Op("<" | "<=" | ">" | ">=", (left, right)), (step,) if left == counter:
            moves = getattr(step, "value", None)
            plain = isinstance(moves, Op) and moves.op != "," and moves.args[0] == counter
            return plain and counter not in variables(right) and counter.type.bits >= 32
    return False


def _printed(parallel: Parallel, names: Names, totals: dict[Expr, Variable]) -> tuple[Lines, Lines]:
    """The declaration of a counter, and the loop over it."""
    used = variables(*all_roots(parallel.nest.body))
    own = sorted(used & parallel.nest.private, key=repr)
    local: dict[Expr, Variable] = {v: replace(v, name=names.of(v, v.name)) for v in own}

    def rename(node: Expr) -> Expr:
        if isinstance(node, Counter):
            return printer.counters[node]
        return local.get(node) or totals.get(node) or map_children(node, rename)

    printer = Printer(names, rename)
    head = printer.head(parallel.loop)
    body = printer.lines(parallel.loop.body)
    outer, *inner = printer.counters.values()
    declarations = map(declaration, (*inner, *local.values()))
    return [f"long {outer.name};"], block(head, [*declarations, *body])
