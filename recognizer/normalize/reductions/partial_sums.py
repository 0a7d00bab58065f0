"""Accumulators that are only ever added together in the end become one.

    s0 += x[i] * y[i]; s1 += x[i+1] * y[i+1]; ... return s0 + s1;
    s0 += x[i] * y[i]; s0 += x[i+1] * y[i+1]; ... return s0 + s1;

This works on whole functions, since the total is usually taken after the loop.
"""

from dataclasses import replace

from recognizer.analysis.liveness import escaping
from recognizer.ir.arithmetic import terms, unfused
from recognizer.ir.expressions import Expr, Op, Variable
from recognizer.ir.statements import (
    Block,
    Evaluate,
    Function,
    Jump,
    Other,
    Statement,
    assignment,
    expressions,
    map_blocks,
    mentioned,
    own_expressions,
    statements,
)
from recognizer.ir.traversal import children, substitution, variables, walk


def merge_partial_sums(function: Function) -> Function:
    if any(isinstance(each, Other) for each in statements(function.body)):
        return function

    def merge(block: Block) -> Block:
        block = tuple(map_blocks(statement, merge) for statement in block)
        for at, statement in enumerate(block):
            added = _partials(statement)
            for partials in (added, added[1:]):  # the first may be a total with earlier terms
                first = _first_start(block[:at], partials) if len(partials) > 1 else None
                if first is not None and _is_isolated(function, block[first : at + 1], partials):
                    block = block[:first] + _merged(block[first:at], partials) + block[at:]
                    break
        return block

    return replace(function, body=merge(function.body))


def _target_and_value(statement: Statement) -> tuple[Expr | None, Expr | None]:
    """The target, if any, and the value of an assignment or a `return`."""
    match statement:
        case Evaluate(Op("=", (target, value))):
            return target, unfused(target, value)
        case Evaluate(Op("+=" | "-=" as op, (target, value))):
            return target, Op(op[0], (target, value), value.type)
        case Jump(_, value):
            return None, value
    return None, None


def _partials(statement: Statement) -> list[Variable]:
    """Local variables that the statement adds up, and uses in no other way."""
    target, value = _target_and_value(statement)
    parts = walk(value) if value else []
    uses = parts + (walk(*children(target)) if target else [])
    for node in parts:
        added = [part for sign, part in terms(node) if sign > 0] if node.type.is_floating else []
        local = [v for v in added if isinstance(v, Variable) and v.storage == "local"]
        alike = [v for v in local if v.type == node.type and v.type.alias == local[0].type.alias]
        partials = [v for v in alike if uses.count(v) == 1]
        if len(partials) > 1:
            return sorted(partials, key=lambda partial: partial != target)
    return []


def _adds_to(statement: Statement, partials: list[Variable]) -> Variable | None:
    target, value = _target_and_value(statement)
    if not isinstance(target, Variable) or target not in partials or value is None:
        return None
    own = [node for node in walk(value) if node in partials]
    return target if own == [target] and (1, target) in terms(value) else None


def _first_start(block: Block, partials: list[Variable]) -> int | None:
    """Where the partial sums' starting values begin, if from there on they are only added to."""
    waiting = set(partials)
    for at in reversed(range(len(block))):
        parts = _comma_parts(block[at])
        stores = map(_target_and_value, parts)
        starts = {t for t, v in stores if v and t in waiting and not variables(v) & set(partials)}
        if starts and len(starts) == len(parts):
            waiting -= starts
            if not waiting:
                return at
        elif mentioned((block[at],)) & set(partials):
            inside = (part for each in statements((block[at],)) for part in _comma_parts(each))
            plain = all(
                _adds_to(each, partials) or not variables(*own_expressions(each)) & set(partials)
                for each in inside
            )
            if waiting != set(partials) or not plain:
                return None
    return None


def _comma_parts(statement: Statement) -> list[Statement]:
    """The statement, or the several that it makes with commas or with a chain of `=`."""
    match statement:
        case Evaluate(Op(",", parts), span):
            return [each for part in parts for each in _comma_parts(Evaluate(part, span))]
        case Evaluate(Op("=", (Variable() as target, Op("=", (Variable(), _)) as rest)), span):
            inner = _comma_parts(Evaluate(rest, span))
            value = _target_and_value(inner[0])[1]
            if value is not None and not variables(value):
                return [*inner, assignment(target, value, span)]
    return [statement]


def _is_isolated(function: Function, run: Block, partials: list[Variable]) -> bool:
    """Whether the partial sums, but for one that receives the total, are used only in the run."""
    if any(isinstance(each, Jump) for each in statements(run[:-1])):
        return False
    if any(each.name in function.macro_arguments for each in partials):
        return False
    hidden = partials[1:] if _target_and_value(run[-1])[0] == partials[0] else partials
    inside, everywhere = ([n for n in expressions(b) if n in hidden] for b in (run, function.body))
    return len(inside) == len(everywhere) and not escaping(function) & set(partials)


def _merged(block: Block, partials: list[Variable]) -> Block:
    def change(statement: Statement) -> Block:
        parts = _comma_parts(statement)
        if not any(_adds_to(part, partials[1:]) for part in parts):
            return (map_blocks(statement, lambda inner: _merged(inner, partials)),)
        renamed = substitution(dict.fromkeys(partials[1:], partials[0]))
        return tuple(Evaluate(renamed(p.value), p.span) for p in parts if isinstance(p, Evaluate))

    return tuple(each for statement in block for each in change(statement))
