"""The normal form of a loop nest: counted loops around assignments in closed form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from recognizer.ir.expressions import (
    APPEND,
    Call,
    Counter,
    Element,
    Expr,
    Extent,
    Literal,
    Named,
    Op,
    Variable,
)
from recognizer.ir.integers import is_positive
from recognizer.ir.polynomial import Poly
from recognizer.ir.scans import Scan
from recognizer.ir.statements import Span
from recognizer.ir.traversal import Rewriter, counters, fixed_value, map_poly, substitution, walk
from recognizer.ir.types import INT, Type

Place = Variable | Element


@dataclass(frozen=True, eq=False)
class Assign:
    target: Place
    value: Expr
    span: Span
    text: str | None = None
    """The statement's source, if that is still right under the user's own loop headers."""
    precision: Type | None = None
    """The wider type that the source summed in. Printed as it is, this would lose precision."""
    unless_zero: Expr | None = None
    """A factor of what it adds. The source skips the statement when that is zero."""
    distributed: bool = False
    """Whether a factor of the whole sum has been moved into this term. Only a call may take it."""


@dataclass(frozen=True)
class Header:
    """The source of a `for (...)` that does nothing but step one variable from `start`."""

    text: str
    variable: Variable
    start: Poly
    step: int
    declares: bool


@dataclass(frozen=True)
class Portion:
    """The counts that a loop runs each time it starts. Its starts together run each count once."""

    first: Poly
    end: Poly
    step: Poly
    of: Counter | None = None
    """The loop of the nest that starts it."""
    is_ordered: bool = False
    """Whether threads run their portions one at a time, in order."""


@dataclass(frozen=True, eq=False)
class Loop:
    """Runs its body for each value of the counter from 0 to `trips - 1`, if there are any."""

    counter: Counter
    trips: Poly
    body: Body
    span: Span
    name: str
    header: Header | None = None
    portion: Portion | None = None
    """Only generated code has one."""


@dataclass(frozen=True, eq=False)
class Branch:
    test: Expr
    then: Body
    otherwise: Body
    span: Span


@dataclass(frozen=True, eq=False)
class Opaque:
    """A statement that has no normal form. Nothing may be moved across it."""

    code: str
    detail: str
    writes: frozenset[Variable]
    reads: frozenset[Variable]
    span: Span


@dataclass(frozen=True, eq=False)
class Require:
    """The normal form is right only if the test holds whenever control passes here.

    `hoist_conditions` removes these from the body, and makes them the nest's conditions.
    """

    test: Expr
    otherwise: str
    span: Span
    is_conditional: bool = False
    """Whether the source may pass here without evaluating what the test reads."""


@dataclass(frozen=True, eq=False)
class Exit:
    """A `break`, or with a value a `return`. Only the form as written has them."""

    value: Expr | None
    span: Span


ENDLESS = Poly.of(1 << 62)
"""The trips of a loop that only an exit ends."""
UNDEFINED = "undefined"
"""The operator for the value of a variable that has just been declared."""
FAILS = "a check in the loop would fail"
"""The `otherwise` of a test without which the original stops or throws."""
EXPECT, PICKS = "expect", "picks"
"""The operators of the `Require`s that stay in the body. See `normalize/prepare/pivots.py`."""
EMPTY = "a loop is empty"
"""The `otherwise` of a condition that a loop runs at least once."""

Node = Assign | Loop | Branch | Opaque | Require | Exit
_COMPOUND = Loop, Branch
Body = tuple[Node, ...]
Context = tuple[Loop | Branch, ...]
"""What encloses a node, outermost first."""


@dataclass(frozen=True)
class Condition:
    """A test that can be made before the nest runs, once those before it have passed."""

    test: Expr
    otherwise: str = field(compare=False)
    """Why it fails, worded to follow "the original runs if"."""
    distinct: Expr | None = field(default=None, compare=False)
    """The base of an array, if the test is that its strides keep its elements apart."""


def same_type(type: Type) -> Condition:
    """The condition that a typedef or a macro names the same type as in this build."""
    test = Named(f"RECOGNIZE_SAME({type.alias}, {type.name})", Literal(1, INT), INT)
    return Condition(test, f"{type.alias} is not {type.name}")


@dataclass(frozen=True)
class Expansion:
    """A new array that holds a copy of the scratch array `name` for each iteration."""

    name: str
    array: Variable
    width: Poly
    """The number of elements for one iteration of the outermost loop."""


@dataclass(frozen=True)
class Padding:
    """A new array that the nest reads in place of an image. It is zero but for what is copied."""

    array: Variable
    sizes: tuple[tuple[Variable, Poly], ...]
    """The name and the length of each dimension."""
    copy: Body


@dataclass(frozen=True)
class Nest:
    """A loop with its inner loops. Integers and pointers have closed forms and no assignments."""

    body: Body
    span: Span
    conditions: tuple[Condition, ...] = ()
    """What must hold for this to mean the same as the source."""
    scans: tuple[Scan, ...] = ()
    """The passes that set variables in those conditions. Only the form as written has any."""
    exit_values: tuple[tuple[Variable, Poly], ...] = ()
    """The last values of the integers and pointers that are read afterwards."""
    live: frozenset[Variable] = frozenset()
    """The variables whose values are read afterwards."""
    private: frozenset[Variable] = frozenset()
    """The variables declared inside."""
    scratch: frozenset[Variable] = frozenset()
    """The local arrays that nothing outside uses."""
    induction_variables: frozenset[Variable] = frozenset()
    """The integers and pointers whose assignments became closed forms."""
    floating_types: tuple[Type, ...] = ()
    """The types of the arrays and temporaries, one for each name that they go by."""
    expansion: Expansion | None = None
    padding: Padding | None = None
    assumes_types: bool = False
    """Whether its conditions test a type. New code must compile in builds where they fail."""
    is_as_written: bool = False
    is_vouched: bool = False
    """Whether the user has said that the outermost loop's iterations are independent."""

    @property
    def generic_type(self) -> Type | None:
        """The one real type of all the numbers, if a typedef or a macro names it."""
        match self.floating_types:
            case (Type("real", alias=str()) as only,):
                return only
        return None

    def revised(self, body: Body, conditions: Iterable[Condition] = ()) -> Nest:
        merged = dict.fromkeys((*self.conditions, *conditions))
        return replace(self, body=body, conditions=tuple(merged))

    def blocked(self, code: str, detail: str, span: Span) -> Nest:
        """Add a reason not to rewrite the nest. Rules can still match it."""
        return self.revised((*self.body, Opaque(code, detail, frozenset(), frozenset(), span)))


def variable_of(place: Place) -> Variable | None:
    """The variable that a place is, or is an element of."""
    match place if isinstance(place, Variable) else place.address.base:
        case Variable() as variable if variable == place:
            return variable
        case Op("decay", (Variable() as variable,)):
            return variable
    return None


def is_append(node: Node) -> bool:
    """Whether it adds to a vector. Its target then only stands for the vector."""
    return isinstance(node, Assign) and isinstance(node.value, Call) and node.value.name == APPEND


def inner(node: Node) -> Body:
    match node:
        case Loop():
            return node.body
        case Branch():
            return node.then + node.otherwise
    return ()


def nodes(body: Body, context: Context = ()) -> Iterator[tuple[Node, Context]]:
    """Every node in the order of the text, with what encloses it."""
    for node in body:
        yield node, context
        if isinstance(node, _COMPOUND):
            yield from nodes(inner(node), (*context, node))


def assignments(body: Body, context: Context = ()) -> Iterator[tuple[Assign, Context]]:
    return ((node, around) for node, around in nodes(body, context) if isinstance(node, Assign))


def loops_in(body: Body) -> list[Loop]:
    return [node for node, _ in nodes(body) if isinstance(node, Loop)]


def has_opaque(body: Body) -> bool:
    return any(isinstance(node, Opaque) for node, _ in nodes(body))


def is_expectation(node: Node) -> bool:
    """Whether it is a test of the nest's own results, which no guard can make."""
    test = node.test if isinstance(node, Require) else None
    return isinstance(test, Op) and test.op in (EXPECT, PICKS)


def picks_one(loop: Loop) -> bool:
    """Whether the source runs only one of its iterations, that of a pivot's row."""
    match loop.body[:1]:
        case (Require(Op(op)),):
            return op == PICKS
    return False


def is_counted(loop: Loop) -> bool:
    """Whether the loop always runs all its trips. In the as-written form it may have an exit."""
    return not any(isinstance(n, Exit) and not loops_of(c) for n, c in nodes(loop.body))


def loops_of(context: Context) -> tuple[Loop, ...]:
    return tuple([node for node in context if isinstance(node, Loop)])


def roots(node: Node) -> tuple[Expr | Poly, ...]:
    """The node's own expressions, without those of the nodes inside it."""
    match node:
        case Assign(target, value):
            return target, value
        case Loop(_, trips):
            return (trips,)
        case Branch(test) | Require(test):
            return (test,)
        case Exit(result) if result:
            return (result,)
    return ()


def all_roots(body: Body) -> list[Expr | Poly]:
    return [root for node, _ in nodes(body) for root in roots(node)]


def map_bodies(node: Node, change: Callable[[Body], Body]) -> Node:
    match node:
        case Loop():
            return replace(node, body=change(node.body))
        case Branch():
            return replace(node, then=change(node.then), otherwise=change(node.otherwise))
    return node


def map_node(node: Node, change: Rewriter) -> Node:
    """Change the node's own expressions, keeping the user's text."""
    match node:
        case Assign(target, value):
            place = change(target)
            assert isinstance(place, Place)
            skip = node.unless_zero and change(node.unless_zero)
            return replace(node, target=place, value=change(value), unless_zero=skip)
        case Loop(_, trips, header=header):
            moved = header and replace(header, start=map_poly(header.start, change))
            return replace(node, trips=map_poly(trips, change), header=moved)
        case Branch(test) | Require(test):
            return replace(node, test=change(test))
        case Exit(result) if result:
            return replace(node, value=change(result))
    return node


def substituted(node: Node, values: Mapping[Expr, Expr | Poly]) -> Node:
    """Replace parts of the node's own expressions, and drop the source text that this outdates."""
    changed = map_node(node, substitution(values))
    return replace(changed, text=None) if isinstance(changed, Assign) else changed


def map_body(body: Body, change: Rewriter) -> Body:
    """Change every expression in the body, keeping the user's text."""
    return tuple(map_bodies(map_node(n, change), lambda b: map_body(b, change)) for n in body)


def without_text(body: Body) -> Body:
    """The body with no copies of the source, for when its counters have changed their meaning."""

    def strip(node: Node) -> Node:
        match node:
            case Assign():
                return replace(node, text=None)
            case Loop():
                return replace(node, header=None)
        return replace(node)  # nodes compare by identity, so each place needs its own copy

    return tuple(map_bodies(strip(node), without_text) for node in body)


def keep(body: Body, wanted: Callable[[Node], bool]) -> Body:
    """The wanted statements, in the loops and branches that hold them."""
    return splice(body, lambda n, _: (n,) if isinstance(n, Loop | Branch) or wanted(n) else ())


def splice(body: Body, change: Callable[[Node, Context], Body], context: Context = ()) -> Body:
    """Replace each node by any number of nodes, parents first. Emptied loops disappear."""
    result: list[Node] = []
    for old in body:
        for node in change(old, context):
            if isinstance(node, _COMPOUND):
                around = (*context, node)
                node = map_bodies(node, partial(splice, change=change, context=around))
                if not inner(node):
                    continue
            result.append(node)
    return tuple(result)


def siblings(node: Node, context: Context, body: Body) -> Body:
    """The part of the body that holds the node directly."""
    match context[-1:]:
        case (Branch(_, then, otherwise),):
            return then if node in then else otherwise
        case (Loop() as loop,):
            return loop.body
    return body


def replace_run(body: Body, run: Body, new: Body) -> Body:
    """Replace `run`, some consecutive nodes at any depth of the body, by `new`."""
    if run[0] in body:
        at = body.index(run[0])
        return body[:at] + new + body[at + len(run) :]
    return tuple(map_bodies(node, lambda part: replace_run(part, run, new)) for node in body)


def perfect_nest(node: Node) -> tuple[Assign, tuple[Loop, ...]] | None:
    """For a perfect nest around one assignment, that assignment and the loops, if any."""
    match node:
        case Assign():
            return node, ()
        case Loop(body=(only,)) if found := perfect_nest(only):
            return found[0], (node, *found[1])
    return None


def resized(loop: Loop, trips: Poly, body: Body) -> Loop:
    """The loop with other iterations, which the user's header no longer describes."""
    return replace(loop, trips=trips, body=body, header=None)


def wrap(loops: Sequence[Loop], body: Body) -> Body:
    """The body inside copies of the loops."""
    for loop in reversed(loops):
        body = (replace(loop, body=body),)
    return body


def nonempty(loops: Iterable[Loop]) -> list[Condition]:
    """Tests that the loops run, for those whose number of trips is the same throughout."""
    fixed = (loop.trips for loop in loops if not counters(loop.trips))
    uncertain = (trips for trips in fixed if not _is_always_positive(trips))
    return [Condition(is_positive(trips), EMPTY) for trips in uncertain]


def _is_always_positive(trips: Poly) -> bool:
    """An array has an element in every build, but perhaps no more than one."""
    is_measured = any(
        isinstance(each, Extent) or (isinstance(each, Named) and "sizeof" in each.text)
        for each in walk(trips)
    )
    subtracts = any(coefficient < 0 for _, coefficient in trips.terms)
    return (fixed_value(trips) or 0) > 0 and not (is_measured and subtracts)
