"""A loop split into a parallel part and a sequential one, which gets its values through arrays.

for (block = 0; block < blocks; block++) {    in parallel
    for (the block's iterations) term[i - first] = ...;
    for (the same) ... term[i - first] ...    one block at a time, in order
}
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.base.reasons import UNLIKELY, Refused
from recognizer.ir.expressions import Call, Counter, Element, Expr, Literal, Op, Variable, as_expr
from recognizer.ir.integers import extreme, quotient, steps_to_cover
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
from recognizer.ir.printing import print_c
from recognizer.ir.traversal import map_children, substitution, walk
from recognizer.ir.types import BOOL, INT, Type, pointer_to
from recognizer.transform.codegen.rearranged import (
    LEAST_COST,
    Rearranged,
    Surroundings,
    iteration_cost,
)
from recognizer.transform.codegen.tree import Block
from recognizer.transform.legality.schemes import Split

_BLOCK = Counter(-2)
_LONGEST_BLOCK, _FEWEST_BLOCKS = 2048, 64
_MOST_ARRAYS = 16
"""A block's arrays are on its thread's stack."""
_LEAST_RATIO = 2
"""Of the parallel part's operations to the others."""


def split(scheme: Split, around: Surroundings) -> Rearranged:
    return (_in_blocks if around.is_on_host else _in_two_loops)(scheme, around)


def _in_two_loops(scheme: Split, around: Surroundings) -> Rearranged:
    """A device takes all the iterations at once, so that it can decline them all."""
    loop = around.parallel.loop

    def new_element(name: str, type: Type) -> Element:
        return around.array(name, type, loop.trips)(Poly.of(loop.counter))

    shared, sequential = _Parts(scheme, around, new_element).of_iteration()
    after = around.code((replace(loop, body=sequential),))
    return Rearranged(around.loop(replace(loop, body=shared)), lambda code: [*code, *after])


def _in_blocks(scheme: Split, around: Surroundings) -> Rearranged:
    """While one thread runs a sequential part, the others run their parallel parts."""
    loop, size = around.parallel.loop, around.size("block size")
    first, end, arrays = Poly.of(_BLOCK) * size, around.variable("end"), list[Variable]()

    def new_element(name: str, type: Type) -> Element:
        arrays.append(around.variable(name, Type("array", target=type, length=_LONGEST_BLOCK)))
        start = Op("decay", (arrays[-1],), pointer_to(type))
        return Element(Poly.of(loop.counter) - first + start, type)

    shared, sequential = _Parts(scheme, around, new_element).of_iteration()
    if len(arrays) > _MOST_ARRAYS:
        raise Refused("unsupported-construct", "its sequential part needs too many values")
    portion = Portion(first, Poly.of(end), ONE, _BLOCK)
    body = (
        Assign(end, as_expr(extreme("min", first + size, loop.trips)), loop.span),
        replace(loop, body=shared, portion=portion),
        replace(loop, body=sequential, portion=replace(portion, is_ordered=True)),
    )
    blocks = Loop(_BLOCK, steps_to_cover(loop.trips, Poly.of(size)), body, loop.span, "block")
    parallel = around.loop(blocks, (end, *arrays))
    private = tuple(each for each in parallel.private if each not in parallel.nest.live)
    length = extreme(
        "min", quotient(loop.trips, Poly.of(_FEWEST_BLOCKS)) + 1, Poly.of(_LONGEST_BLOCK)
    )
    start = f"{size.name} = {print_c(length)};"
    return Rearranged(replace(parallel, private=private), lambda code: [start, Block(code)])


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
        costs = [iteration_cost(each, self.around.must_pay) for each in (shared, sequential)]
        if costs[0] < max(LEAST_COST, costs[1] * (_LEAST_RATIO if self.around.must_pay else 1)):
            raise Refused(UNLIKELY, "too little of its work is outside the sequential part")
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
