"""A loop that threads take one stretch of iterations at a time, with something in between.

for (first = 0; first < n; first = end) {
    end = ...;
    for (i = first; i < end; i++) ...    in parallel
    the sequential part of these iterations, if there is one
}
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.base.reasons import UNLIKELY, Refused
from recognizer.ir.expressions import Call, Element, Expr, Literal, Op, Variable, as_expr
from recognizer.ir.integers import at_least, extreme
from recognizer.ir.nest import (
    UNDEFINED,
    Assign,
    Body,
    Branch,
    Loop,
    Node,
    Portion,
    all_roots,
    assignments,
    map_body,
    map_node,
    nodes,
)
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.printing import SUM, print_c
from recognizer.ir.traversal import known_value, map_children, rewrite, substitution, walk
from recognizer.ir.types import BOOL, INT, LONG, Type
from recognizer.transform.codegen.rearranged import Rearranged, Surroundings
from recognizer.transform.codegen.tree import Block, Code, Repeat
from recognizer.transform.codegen.work import estimated_work
from recognizer.transform.legality.schemes import Pivoted, Split

_STRETCH = 32768
"""The iterations whose values wait in memory for the sequential part. They stay in the caches."""
_LEAST_COST, _LEAST_RATIO = 16, 2
"""The operations that an iteration's parallel part needs, and their ratio to the others."""
_USUAL_TRIPS = 16
_ONE_INSTRUCTION = re.compile(
    r"(std::)?(l*abs|fabs|fm(in|ax|a)|min|max|sqrt|floor|ceil|copysign)[fl]?"
)


def around_pivot(scheme: Pivoted, around: Surroundings, must_pay: bool) -> Rearranged:
    """The stretches are the iterations before the pivot, the pivot, and those after it."""
    loop, pivot, stretches = around.parallel.loop, scheme.pivot, _Stretches(around)
    first, before = stretches.first, as_expr(extreme("min", pivot, loop.trips))
    is_pivot = Op("==", (first, as_expr(pivot)), INT)
    later = Op("?:", (is_pivot, as_expr(Poly.of(first) + 1), as_expr(loop.trips)), LONG)
    repeated = stretches.repeater(Op("?:", (at_least(pivot - first, 1), before, later), LONG), [])
    shared = around.loop(stretches.loop(loop.body))
    if around.is_on_host:
        return Rearranged(shared, repeated)
    if must_pay:
        raise Refused(UNLIKELY, "each step would move the whole array to the device and back")
    # What a stretch does not write must come back as it was.
    kept = (replace(use, writes=False) for use in shared.uses if use.writes and not use.tests)
    shared = replace(shared, uses=(*shared.uses, *kept))
    return Rearranged(shared, repeated, around.code((shared.loop,)))


def split(scheme: Split, around: Surroundings, must_pay: bool) -> Rearranged:
    """A device takes all the iterations at once, so that it can decline them all."""
    loop, stretches = around.parallel.loop, _Stretches(around) if around.is_on_host else None
    count = Poly.of(_STRETCH) if stretches else loop.trips
    at = Poly.of(loop.counter) - (stretches.first if stretches else 0)
    parts = _Parts(scheme, around, lambda name, type: around.array(name, type, count)(at))
    shared, sequential = parts.of_iteration()
    _check_cost(shared, sequential, must_pay)
    if stretches is None:
        after = around.code((replace(loop, body=sequential),))
        return Rearranged(around.loop(replace(loop, body=shared)), lambda code: [*code, *after])
    end = as_expr(extreme("min", count + stretches.first, loop.trips))
    repeated = stretches.repeater(end, around.code((stretches.loop(sequential),)))
    return Rearranged(around.loop(stretches.loop(shared)), repeated)


class _Stretches:
    def __init__(self, around: Surroundings) -> None:
        self.first, self.end = around.size("first"), around.size("end")
        self._whole = around.parallel.loop

    def loop(self, body: Body) -> Loop:
        portion = Portion(Poly.of(self.first), Poly.of(self.end), ONE)
        return replace(self._whole, body=body, portion=portion)

    def repeater(self, next_end: Expr, after: Code) -> Callable[[Code], Code]:
        first, end, trips = self.first.name, self.end.name, print_c(self._whole.trips, SUM)
        head = f"for (; {first} < {trips}; {first} = {end})"
        start = f"{end} = {print_c(next_end)};"
        return lambda code: [Repeat(head, [start, Block(code), *after])]


@dataclass
class _Parts:
    """Divides an iteration. What the sequential part needs of the other passes through arrays."""

    scheme: Split
    around: Surroundings
    new_element: Callable[[str, Type], Element]
    _terms: list[Node] = field(default_factory=list)

    def of_iteration(self) -> tuple[Body, Body]:
        loop = self.around.parallel.loop
        shared, sequential = self._divided(loop.body)
        used = set(walk(*all_roots(sequential)))
        passed = {
            each: self.new_element(f"{each.name} of", each.type)
            for each in self._set(shared)
            if each in used
        }
        stores = (Assign(element, variable, loop.span) for variable, element in passed.items())
        # One that only some iterations set is stored in all of them.
        unsure = [x for x in passed if x not in self._set(shared, always=True)]
        starts = (Assign(each, Literal(0, each.type), loop.span) for each in unsure)
        return (*starts, *shared, *stores), map_body(sequential, substitution(dict(passed.items())))

    def _set(self, body: Body, always: bool = False) -> list[Variable]:
        stores = (
            x for x, context in assignments(body) if not (_declares(x) or (always and context))
        )
        return list(dict.fromkeys(x.target for x in stores if isinstance(x.target, Variable)))

    def _divided(self, body: Body) -> tuple[Body, Body]:
        shared, sequential = list[Node](), list[Node]()
        for node in body:
            if node in self.scheme.sequential:
                sequential.append(map_node(node, self._without_terms))
                shared += self._terms
                self._terms.clear()
            elif isinstance(node, Branch) and any(
                x in self.scheme.sequential for x, _ in nodes((node,))
            ):
                then, otherwise = self._divided(node.then), self._divided(node.otherwise)
                taken = self.new_element("taken", INT)
                is_plain = node.test.type in (INT, BOOL)
                outcome = node.test if is_plain else Op("!=", (node.test, Literal(0, INT)), INT)
                shared += [
                    Assign(taken, outcome, node.span),
                    Branch(taken, then[0], otherwise[0], node.span),
                ]
                sequential.append(Branch(taken, then[1], otherwise[1], node.span))
            else:
                shared.append(node)
        return tuple(shared), tuple(sequential)

    def _without_terms(self, node: Expr) -> Expr:
        """Moves the largest parts that hold a call, and need not wait, to the parallel part."""
        if not any(isinstance(each, Call) for each in walk(node)):
            return node
        if (
            node.type.kind in ("real", "integer")
            and not isinstance(node, Element)
            and self._is_ready(node)
        ):
            term = self.new_element("term", node.type)
            self._terms.append(Assign(term, node, self.around.parallel.loop.span))
            return term
        if isinstance(node, Op) and node.op in ("?:", "&&", "||"):
            return replace(node, args=(self._without_terms(node.args[0]), *node.args[1:]))
        return map_children(node, self._without_terms)

    def _is_ready(self, node: Expr) -> bool:
        memory = self.around.parallel.memory
        waiting = AccessSet(tuple(self.scheme.sequential))
        elements = (each for each in loads(node) if isinstance(each, Element))
        written = {each.base for each in memory.accesses if each.writes}
        return not waiting.changes(node) and not any(x.address.base in written for x in elements)


def _declares(node: Node) -> bool:
    return isinstance(node, Assign) and isinstance(node.value, Op) and node.value.op == UNDEFINED


def _check_cost(shared: Body, sequential: Body, must_pay: bool) -> None:
    def as_operator(node: Expr) -> Expr:
        is_quick = isinstance(node, Call) and _ONE_INSTRUCTION.fullmatch(node.name)
        return Op("call", node.args, node.type) if is_quick and isinstance(node, Call) else node

    def cost(body: Body) -> int:
        body = map_body(body, lambda root: rewrite(root, as_operator)) if must_pay else body
        return estimated_work(body, known_value, _USUAL_TRIPS)

    ratio = _LEAST_RATIO if must_pay else 1
    if cost(shared) < max(_LEAST_COST, ratio * cost(sequential)):
        raise Refused(UNLIKELY, "too little of its work is outside the sequential part")
