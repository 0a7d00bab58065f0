"""Accumulators that reach one sum through any steps that only add them become one.

    a = b = 0; for (k...) { a += x; b += y; } t = a + b; if (odd) t += z; c[i] = t;
    s = 0;     for (k...) { s += x; s += y; }            if (odd) s += z; c[i] = s;

Going backward from the use, the new accumulator and the `pending` variables add up to that sum.
`merge_partial_sums` does the same where the sum is taken after the nest, in a single step.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import live_after, read_first
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import is_zero, terms, unfused, unwidened
from recognizer.ir.expressions import Expr, Literal, Op, Variable, cast
from recognizer.ir.traversal import children, substitution, variables
from recognizer.normalize.prepare.zeros import without_zeros
from recognizer.normalize.reductions.temporaries import remove_dead_stores

_Parts = frozenset[Variable]


class _NotASum(Exception):
    """An accumulator counts twice, or not on every path."""


def merge_horizontal_sums(nest: ir.Nest) -> ir.Nest:
    if len(_accumulators(nest.body)) < 2 or ir.has_opaque(nest.body):
        return nest
    pruned = remove_dead_stores(nest)
    for block in (pruned.body, *(loop.body for loop in ir.loops_in(pruned.body))):
        parts = _with_receivers(_accumulators(block), block)
        for at in reversed(range(len(block))):
            for use, total in _uses(block[at], parts):
                if merged := _merged(pruned, block[: at + 1], use, total, parts):
                    return merge_horizontal_sums(merged)
    return nest


def _accumulators(body: ir.Body) -> _Parts:
    """The real variables that a loop carries from one iteration to the next."""
    return frozenset(
        each.target
        for each, context in ir.assignments(body)
        if isinstance(each.target, Variable) and each.target.type.kind == "real"
        if any(each.target in read_first(loop.body) for loop in ir.loops_of(context)[-1:])
    )


def _with_receivers(parts: _Parts, body: ir.Body) -> _Parts:
    """These, and the variables to which one of them is added or copied."""
    receivers = {
        each.target
        for each, _ in ir.assignments(body)
        if isinstance(each.target, Variable) and _split(each.value, parts)[0]
    }
    return parts if receivers <= parts else _with_receivers(parts | receivers, body)


def _split(value: Expr, parts: _Parts) -> tuple[list[Variable], Expr]:
    """The parts that a value adds, and the value with zeros in their places."""
    match reduce(lambda plain, part: unfused(part, plain), variables(value) & parts, value):
        case Variable() as part if part in parts:
            return [part], Literal(0, part.type)
        case Op("+" | "-" as op, (left, right), type) if type.kind == "real":
            (first, left), (second, rest) = _split(left, parts), _split(right, parts)
            added, right = (first + second, rest) if op == "+" else (first, right)
            return added, Op(op, (left, right), type)
        case Op("cast", (inner,), type) if type.kind == "real" and unwidened(value) is not value:
            added, rest = _split(inner, parts)
            return added, cast(rest, type)
    return [], value


def _uses(node: ir.Node, parts: _Parts) -> Iterator[tuple[ir.Assign, Expr]]:
    """The sums that are complete after a node, each with a statement that uses it.

    After a loop or a branch, that is a new statement which copies the sum to itself.
    """
    if isinstance(node, ir.Assign):
        yield from ((node, each) for each in dict.fromkeys(_smallest_sums(node.value, parts)))
    else:
        for part in sorted(parts & AccessSet((node,)).stored, key=repr):
            yield ir.Assign(part, part, node.span), part


def _smallest_sums(value: Expr, parts: _Parts) -> Iterator[Expr]:
    added = _split(value, parts)[0]
    if added and not any(_split(each, parts)[0] == added for each in children(value)):
        yield value
    else:
        is_lazy = isinstance(value, Op) and value.op in ("?:", "&&", "||")
        always_evaluated = children(value)[: 1 if is_lazy else None]
        yield from (found for each in always_evaluated for found in _smallest_sums(each, parts))


def _merged(
    nest: ir.Nest, run: ir.Body, use: ir.Assign, total: Expr, parts: _Parts
) -> ir.Nest | None:
    key = min(0, *(each.key for each in (*nest.private, *parts))) - 1
    added = _split(total, parts)[0]
    type = next((each.type for each in added if each.type == total.type), total.type)
    merger = _Merger(Variable("sum", type, key), parts)
    try:
        last = merger.update(total, 1, use)
        body = merger.before(run[:-1] if use is run[-1] else run, is_outermost=True)
    except _NotASum:
        return None
    if merger.pending or len(merger.carried) < 2:
        return None
    use = replace(use, value=substitution({total: merger.total})(use.value), text=None)
    body = ir.replace_run(nest.body, run, (*body, *last, use))
    live = live_after(body, nest.live)
    if any(each.target in live[each] for each in merger.dropped):
        return None
    return remove_dead_stores(replace(nest, body=body, private=nest.private | {merger.total}))


@dataclass
class _Merger:
    total: Variable
    parts: _Parts
    pending: Counter[Variable] = field(default_factory=Counter)
    """How often each variable's present value is still to be added to the total."""
    carried: set[Variable] = field(default_factory=set)
    """The pending variables that a loop has changed."""
    dropped: list[ir.Assign] = field(default_factory=list)
    """Stand-ins for the assignments that were replaced. Nothing may read what they set."""

    def before(self, body: ir.Body, is_outermost: bool = False) -> ir.Body:
        """The new body. `pending` goes from what holds after it to what holds before."""
        result: ir.Body = ()
        for at in reversed(range(len(body))):
            result = self._node(body[at]) + result
            if is_outermost and not self.pending:
                start = ir.Assign(self.total, Literal(0, self.total.type), body[at].span)
                return (*body[:at], start, *result)
        return result

    def _node(self, node: ir.Node) -> ir.Body:
        after = self.pending.copy()
        match node:
            case ir.Assign(Variable() as target, value) if target in self.pending:
                self.dropped.append(ir.Assign(target, Literal(0, target.type), node.span))
                return (*self.update(value, self.pending.pop(target), node), self.dropped[-1])
            case ir.Loop() if changed := after.keys() & AccessSet((node,)).stored:
                self.carried |= changed
                node = replace(node, body=self.before(node.body))
            case ir.Branch():
                then = self.before(node.then)
                after, self.pending = self.pending, after
                node = replace(node, then=then, otherwise=self.before(node.otherwise))
        if self.pending != after:
            raise _NotASum
        return (node,)

    def update(self, value: Expr, times: int, source: ir.Assign) -> ir.Body:
        """What adds the value to the total, apart from the parts, which become pending."""
        added, rest = _split(value, self.parts)
        self.pending.update(added * times)
        if is_zero(rest := without_zeros(rest)):
            return ()
        signed = terms(rest)
        rounds_by_adding = any((-sign, term) in signed for sign, term in signed)
        if times > 1 or rounds_by_adding or rest.type.bits > self.total.type.bits:
            raise _NotASum
        type = self.total.type
        return (ir.Assign(self.total, Op("+", (self.total, cast(rest, type)), type), source.span),)
