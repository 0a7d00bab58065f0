"""A loop's interior, where its clamps and tests of borders all go one way, apart from its ends.

    for (x = 0; x < n; x++)               for (side = 0; side < 2; side++) {
        y[x] = a[x < 1 ? 0 : x - 1];          for (x below low, or else from high on)
                                                  y[x] = a[x < 1 ? 0 : x - 1];
                                              if (side == 0)
                                                  for (x = low; x < high; x++) y[x] = a[x - 1];
                                          }

The iterations keep their order. Which side of a test is the interior is a guess, and only speed
depends on it.
"""

from collections import Counter as Tally
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import inf

from recognizer.analysis.accesses import reads_of
from recognizer.analysis.ranges import lowest
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import (
    Counter,
    Element,
    Expr,
    Index,
    Literal,
    Op,
    Variable,
    as_expr,
    as_poly,
    cast,
)
from recognizer.ir.integers import at_least, connected, extreme, hull, margin
from recognizer.ir.nest import (
    Assign,
    Body,
    Branch,
    Context,
    Loop,
    Node,
    all_roots,
    assignments,
    is_counted,
    keep,
    loops_in,
    loops_of,
    map_bodies,
    map_body,
    map_node,
    nodes,
)
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import children, counters, known_value, rewrite, substitution
from recognizer.ir.types import INT, LONG
from recognizer.transform.codegen.simd.forms import Setting, between, counter_beside, is_declaration
from recognizer.transform.codegen.simd.shapes import is_choice
from recognizer.transform.legality.simd import scalars_set

_LOW, _HIGH = "low", "high"


def with_interior(
    loop: Loop, around: Sequence[Loop], setting: Setting, in_lanes: Callable[[Loop], Body | None]
) -> Body | None:
    """None if it has no borders, or if `in_lanes` can do nothing with what is between them."""
    interior = _Interior(loop, around, setting)
    body = interior.body() if is_counted(loop) and not loop.portion else ()
    if not any(counter == loop.counter for counter, _ in interior.limits) or not body:
        return None
    low, high, span = setting.variable("low"), setting.variable("high"), loop.span
    inside = between(Poly.of(low), Poly.of(high))
    if not (fast := in_lanes(replace(loop, body=body, portion=inside))):
        return None
    side = counter_beside(loop, 2)
    first, end = (
        Op("?:", (side, *x), LONG) for x in ((high, _long(ZERO)), (_long(loop.trips), low))
    )
    ends = between(Poly.of(first), Poly.of(end))
    border = replace(loop, body=_with_named_clamps(loop, setting), portion=ends)
    once = Branch(Op("==", (side, Literal(0, INT)), INT), fast, (), span)
    return (*interior.ends(low, high), Loop(side, Poly.of(2), (border, once), span, "side"))


@dataclass
class _Interior:
    loop: Loop
    around: Sequence[Loop]
    setting: Setting
    limits: dict[tuple[Counter, str], list[Poly]] = field(default_factory=dict)
    """For this loop's counter and the outer ones, the first values inside and the first beyond."""

    def body(self) -> Body:
        """The loop's body as it runs in the interior, which shrinks to where that is right."""
        body = self._block(self.loop.body, (), {})
        own = {each.target for each, _ in assignments(body) if is_declaration(each)}
        unused = own - {place for node, _ in nodes(body) for place in reads_of(node)}
        return keep(body, lambda node: not (isinstance(node, Assign) and node.target in unused))

    def _block(self, body: Body, context: Context, indices: dict[Expr, Expr]) -> Body:
        """`indices` has the closed forms of variables, as in `x = i + k; if (x < 0) x = 0;`."""

        def change(root: Expr) -> Expr:
            return rewrite(substitution(indices)(root), lambda part: self._decided(part, context))

        found: list[Node] = []
        for node in body:
            changed = scalars_set((node,))
            for each in changed if isinstance(node, Loop) else ():
                indices.pop(each, None)
            match node:
                case Assign(Variable(), value):
                    node = replace(node, value=change(value))
                case _:
                    node = map_node(node, change)
            if isinstance(node, Branch) and isinstance(node.test, Literal):
                found += self._block(
                    node.then if node.test.value else node.otherwise, context, indices
                )
                continue
            found.append(self._inside(node, context, indices))
            for each in changed:
                indices.pop(each, None)
            if isinstance(node, Assign) and changed and self._is_index(node):
                indices[node.target] = node.value
        return tuple(found)

    def _inside(self, node: Node, context: Context, indices: dict[Expr, Expr]) -> Node:
        inner = (*context, node) if isinstance(node, Loop) else context
        return map_bodies(node, lambda body: self._block(body, inner, {**indices}))

    def _is_index(self, node: Assign) -> bool:
        type, is_closed = node.target.type, isinstance(node.value, Index | Counter)
        is_exact = type.kind == "integer" and type.signed and not type.wraps
        return is_exact and is_closed and not self.setting.parallel.memory.changes(node.value)

    def ends(self, low: Variable, high: Variable) -> Body:
        """Sets both, with `low <= high <= trips`. The interior of a row at the border is empty."""
        counter, trips, span = self.loop.counter, self.loop.trips, self.loop.span
        first = hull("max", [ZERO, *self.limits.get((counter, _LOW), ())])
        end = hull("min", [trips, *self.limits.get((counter, _HIGH), ())])
        tests = [at_least(Poly.of(high), Poly.of(low) + 1)]
        for (outer, side), found in self.limits.items():
            if outer != counter and side == _LOW:
                tests.append(at_least(Poly.of(outer), hull("max", found)))
            elif outer != counter:
                tests.append(at_least(hull("min", found), Poly.of(outer) + 1))
        kept = Op("?:", (connected("&&", tests), high, _long(ZERO)), LONG)
        return (
            Assign(low, _long(first), span),
            Assign(high, _long(end), span),
            Assign(high, kept, span),
            Assign(low, _long(extreme("min", Poly.of(low), Poly.of(high))), span),
        )

    def _decided(self, node: Expr, context: Context) -> Expr:
        if not isinstance(node, Op):
            return node
        match node.op, node.args:
            case "?:", (Literal(holds), then, otherwise):
                return _as_type(then if holds else otherwise, node)
            case "!", (Literal(holds),):
                return Literal(int(not holds), node.type)
            case "&&" | "||", (Literal(a), Literal(b)):
                return Literal(int(bool(a and b if node.op == "&&" else a or b)), node.type)
            case "<" | "<=" | ">" | ">=", _ if (known := self._holds(node, context)) is not None:
                return Literal(int(known), node.type)
            case "==" | "!=", _ if self._holds(node, context) is not None:
                return Literal(int(node.op == "!="), node.type)
            case "min" | "max", (a, b) if bool(counters(a)) != bool(counters(b)):
                moving, limit = (a, b) if counters(a) else (b, a)
                test = Op("<=" if node.op == "min" else ">=", (moving, limit), INT)
                return _as_type(moving, node) if self._require([margin(test)], context) else node
            case "/", (a, b) if node.type.is_index and node.type.signed:
                turns = self._turns(as_poly(a), as_poly(b), context)
                return node if turns is None else Literal(turns, node.type)
        return node

    def _turns(self, index: Poly, size: Poly, context: Context) -> int | None:
        """The quotient in an index that wraps around, such as `(i + n - 1) % n`."""
        if not (found := self._moving(index)) or found[0].trips != size:
            return None
        start = lowest(index, (found[0], *loops_of(context))) or ZERO
        turns = int(
            any(x in start.atoms for x in size.atoms)
            or 2 * start.constant_term > (size.constant or inf)
        )
        offset = index - size * turns
        return turns if self._require([offset, size - 1 - offset], context) else None

    def _holds(self, test: Op, context: Context) -> bool | None:
        """How an ordering comes out in the interior. An equality is not met there."""
        is_equality = test.op in ("==", "!=")
        slack = margin(replace(test, op=">=") if is_equality else test)
        if slack is None or not (found := self._moving(slack)):
            return None
        loop, slope = found
        moving, fixed = map(
            as_poly, test.args[:: 1 if loop.counter in counters(test.args[0]) else -1]
        )
        is_past = not _is_near_the_end(slack * slope, moving, fixed, loop)
        holds = is_past == (slope > 0)
        needed = slack - is_equality if holds else -slack - 1
        return holds if self._require([needed], context) else None

    def _moving(self, value: Poly) -> tuple[Loop, int] | None:
        """The one loop, of this and those around it, that moves the value, and by 1 or -1."""
        loops = [each for each in (*self.around, self.loop) if each.counter in counters(value)]
        slope = value.coefficient(loops[0].counter).constant if len(loops) == 1 else None
        return (loops[0], slope) if slope in (1, -1) and slope else None

    def _require(self, slacks: Sequence[Poly | None], context: Context) -> bool:
        """Shrink the interior to where none of these is negative, if that is known beforehand."""
        limits = []
        for slack in slacks:
            least = None if slack is None else lowest(slack, loops_of(context))
            if least is None or not (found := self._moving(least)):
                return False
            counter, slope = found[0].counter, found[1]
            rest = least - Poly.of(counter) * slope
            if counters(rest) or not self._can_be_evaluated(rest):
                return False
            limits.append(((counter, _LOW), -rest) if slope > 0 else ((counter, _HIGH), rest + 1))
        for key, limit in limits:
            self.limits.setdefault(key, []).append(limit)
        return True

    def _can_be_evaluated(self, value: Poly) -> bool:
        """Before the loop. A number of 64 bits might overflow there, unless it is a loop's size."""
        sizes = {x for each in (*self.around, self.loop) for x in each.trips.atoms}
        others = [each for each in value.atoms if each not in sizes]
        is_small = all(each.type.bits <= INT.bits for each in others)
        is_linear = all(len(atoms) < 2 for atoms, _ in value.terms)
        is_harmless = is_small and is_linear and not may_trap(*others)
        return is_harmless and not self.setting.parallel.memory.changes(value)


def _is_near_the_end(rising: Poly, moving: Poly, fixed: Poly, loop: Loop) -> bool:
    """Whether the comparison of these two sides turns near the loop's end, where `rising` is 0."""
    trips = loop.trips
    signs = (
        (rising.coefficient(x).constant or 0) * (trips.coefficient(x).constant or 0)
        for x in trips.atoms
    )
    if any(each < 0 for each in signs):
        return True
    if (limit := known_value(fixed)) is not None:
        return 2 * limit > (known_value(trips) or 2 * limit)
    return moving != Poly.of(loop.counter)


def _with_named_clamps(loop: Loop, setting: Setting) -> Body:
    """A clamp that several subscripts repeat gets a variable."""
    uses = Tally(x for root in all_roots(loop.body) for x in _clamps(root))
    inner = {each.counter for each in loops_in(loop.body)}
    names: dict[Expr, Variable] = {
        each: setting.variable("near")
        for each, count in uses.items()
        if count > 1 and inner.isdisjoint(counters(each))
        if not may_trap(each) and not setting.parallel.memory.changes(each)
    }
    first = (Assign(variable, clamp, loop.span) for clamp, variable in names.items())
    return (*first, *map_body(loop.body, substitution(dict(names))))


def _clamps(node: Expr | Poly) -> list[Expr]:
    """The outermost choices among the terms of subscripts."""
    terms = node.address.atoms if isinstance(node, Element) else ()
    own = [*filter(is_choice, terms)]
    return [*own, *(x for each in children(node) if each not in own for x in _clamps(each))]


def _as_type(value: Expr, like: Expr) -> Expr:
    """An index in closed form stays in it."""
    is_index = all(x.type.kind == "integer" and x.type.signed for x in (value, like))
    is_exact = is_index and (like.type.holds(value.type) or isinstance(value, Index))
    return as_expr(as_poly(value), like.type) if is_exact else cast(value, like.type)


def _long(value: Poly) -> Expr:
    return as_expr(value, LONG)
