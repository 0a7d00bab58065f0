"""Forward substitution: a nest's temporaries in terms of its counters and its inputs.

    j = i - 1; if (j < 0) j = 0; ... x[j]      gives      x[i - 1 < 0 ? 0 : i - 1]

A value that no guard could compute beforehand is an `Unknown`: one that a loop carries, or one that
is loaded from an array that the nest writes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.paths import Use, tested_loads
from recognizer.ir.expressions import Element, Expr, Literal, Op, Unknown, Variable, as_poly
from recognizer.ir.frozen import memoized
from recognizer.ir.integers import conjuncts
from recognizer.ir.nest import ENDLESS, UNDEFINED, Assign, Body, Branch, Loop, Node, nodes, roots
from recognizer.ir.polynomial import Poly
from recognizer.ir.scans import Count, Step
from recognizer.ir.traversal import counters, map_children, map_poly, walk
from recognizer.ir.types import INT, Type

_LARGEST_VALUE = 200
_Values = Mapping[Variable, Expr]


@dataclass(frozen=True)
class Occurrence:
    """A value or an address, and the loops and tests under which the nest computes it."""

    value: Poly
    steps: tuple[Step, ...]


@memoized
def movers(root: Expr | Poly) -> frozenset[Expr]:
    """The counters and unknown values through which it may differ between iterations."""
    return counters(root) | {each for each in walk(root) if isinstance(each, Unknown)}


class Definitions:
    def __init__(self, memory: AccessSet) -> None:
        self.origins: dict[Expr, list[Occurrence]] = {}
        """For a value that a loop carries, all that it may have been set to."""
        self._memory = memory
        self._numbers = count()
        self._sites: dict[Node, tuple[_Values, tuple[Step, ...]]] = {}
        self._assigned: dict[Node, Occurrence] = {}
        self._run(memory.body, {}, ())

    def addresses(self, use: Use) -> list[Occurrence]:
        """One for each place at which the use's statement makes that access."""
        address = use.place.address
        if not (use.tests or self._memory.changes(address)):
            return [Occurrence(address, tuple(map(self._step, use.loops)))]
        loaded = (pair for root in roots(use.node) for pair in tested_loads(root, ()))
        ways = [()] if use.writes else [tests for place, tests in loaded if place == use.place]
        return [self.at(use.node, address, tests) for tests in dict.fromkeys(ways)]

    def at(self, node: Node, value: Poly, tests: tuple[Expr, ...] = ()) -> Occurrence:
        """A value that a statement computes, under some tests of its own."""
        values, steps = self._sites[node]
        inner = (self._resolved(test, values) for test in tests)
        return Occurrence(map_poly(value, lambda x: self._resolved(x, values)), (*steps, *inner))

    def _run(self, body: Body, values: _Values, steps: tuple[Step, ...]) -> _Values:
        for node in body:
            self._sites[node] = values, steps
            match node:
                case Assign(Variable() as target, Op(op)) if op == UNDEFINED:
                    values = {**values, target: self._unknown(target.type)}
                    self.origins[values[target]] = []
                case Assign(Variable() as target, value):
                    value = self._limited(self._resolved(value, values))
                    self._assigned[node] = Occurrence(as_poly(value), steps)
                    values = {**values, target: value}
                case Loop():
                    values = self._loop(node, values, steps)
                case Branch():
                    values = self._branch(node, values, steps)
        return values

    def _loop(self, loop: Loop, values: _Values, steps: tuple[Step, ...]) -> _Values:
        stores = [node for node, _ in nodes(loop.body) if isinstance(node, Assign)]
        changed = dict.fromkeys(s.target for s in stores if isinstance(s.target, Variable))
        inside, after = ({v: self._unknown(v.type) for v in changed} for _ in range(2))
        self._run(loop.body, {**values, **inside}, (*steps, self._step(loop)))
        for variable in changed.keys() & values.keys():
            own = (self._assigned.get(each) for each in stores if each.target == variable)
            is_set = self.origins.get(values[variable]) != []
            before = [Occurrence(as_poly(values[variable]), steps)] * is_set
            every = [*before, *filter(None, own)]
            self.origins[inside[variable]] = self.origins[after[variable]] = every
        return {**values, **after}

    def _branch(self, branch: Branch, values: _Values, steps: tuple[Step, ...]) -> _Values:
        is_exit = isinstance(branch.test, Literal)  # the body of a loop that has a `break`
        test = self._unknown(INT) if is_exit else self._resolved(branch.test, values)
        then = self._run(branch.then, values, (*steps, *conjuncts(test, True)))
        otherwise = self._run(branch.otherwise, values, (*steps, *conjuncts(test, False)))
        return {
            variable: value
            if value is otherwise[variable]
            else self._limited(Op("?:", (test, value, otherwise[variable]), variable.type))
            for variable, value in then.items()
            if variable in otherwise
        }

    def _step(self, loop: Loop) -> Step:
        return self._unknown(INT) if loop.trips == ENDLESS else Count(loop.counter, loop.trips)

    def _resolved(self, node: Expr, values: _Values) -> Expr:
        if not self._memory.changes(node):
            return node
        if isinstance(node, Variable):
            return values.get(node) or self._unknown(node.type)
        if isinstance(node, Element) and self._memory.overwrites(node):
            return self._unknown(node.type)
        return map_children(node, lambda child: self._resolved(child, values))

    def _limited(self, value: Expr) -> Expr:
        return value if len(walk(value)) < _LARGEST_VALUE else self._unknown(value.type)

    def _unknown(self, type: Type) -> Expr:
        return Unknown(f"value {next(self._numbers)}", (), type)
