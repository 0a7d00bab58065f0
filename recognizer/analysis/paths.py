"""Under which tests each element is read or written, and which accesses are sure to happen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from recognizer.analysis.accesses import AccessSet
from recognizer.ir.expressions import Element, Expr, Member, Op, Variable
from recognizer.ir.integers import conjuncts
from recognizer.ir.nest import Assign, Body, Branch, Loop, Node, roots
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import children

Tests = tuple[Expr, ...]


@dataclass(frozen=True)
class Use:
    """An access, which happens in each iteration of its loops in which all the tests hold."""

    place: Element
    writes: bool
    loops: tuple[Loop, ...]
    tests: Tests
    node: Node


def uses_in(body: Body) -> list[Use]:
    """All writes, and the reads of what the same iteration has not yet written.

    An access that both arms of a branch make does not depend on the branch's test.
    """
    return _uses(body, (), (), set())


def exists(place: Element, uses: Iterable[Use]) -> bool:
    """Whether the element can be read before the nest, once its loops are known to run."""
    return any(use.place == place and not use.tests for use in uses) or is_named(place)


def is_named(place: Expr) -> bool:
    """Whether it is a variable, what a reference is bound to, or a member of one of those."""
    match place:
        case Element(Poly(atom=Variable() as pointer)):
            return pointer.reference or pointer.name == "this"
        case Element(Poly(atom=Op("address", (inner,)))) | Member(inner, reference=False):
            return is_named(inner)
    return isinstance(place, Variable)


def _uses(body: Body, loops: tuple[Loop, ...], tests: Tests, written: set[Element]) -> list[Use]:
    found: list[Use] = []
    for node in body:
        read = (*children(node.target), node.value) if isinstance(node, Assign) else roots(node)
        for place, within in (each for root in read for each in tested_loads(root, tests)):
            found += [Use(place, False, loops, within, node)] if place not in written else []
        if written:  # the same subscript may now pick another element
            memory = AccessSet((node,))
            written -= {place for place in written if memory.changes(place.address)}
        match node:
            case Assign(Element() as target):
                found.append(Use(target, True, loops, tests, node))
                written.add(target)
            case Loop():
                found += _uses(node.body, (*loops, node), tests, set(written))
            case Branch(test, then, otherwise):
                ways = [(*tests, *conjuncts(test, holds)) for holds in (True, False)]
                stored = [set(written), set(written)]
                one, other = map(_uses, (then, otherwise), (loops, loops), ways, stored)
                in_both = _certain(one, loops, ways[0]) & _certain(other, loops, ways[1])
                for use in one + other:
                    is_certain = (use.place, use.writes) in in_both
                    found.append(replace(use, loops=loops, tests=tests) if is_certain else use)
                written |= stored[0] & stored[1]
    return found


def _certain(arm: list[Use], loops: tuple[Loop, ...], tests: Tests) -> set[tuple[Element, bool]]:
    """The accesses of a branch's arm that are under no further loop or test."""
    return {(use.place, use.writes) for use in arm if (use.loops, use.tests) == (loops, tests)}


def tested_loads(root: Expr | Poly, tests: Tests) -> Iterator[tuple[Element, Tests]]:
    """Each element in an expression, with the tests under which it is evaluated."""
    match root:
        case Op("?:" | "&&" | "||" as op, (test, *arms)):
            yield from tested_loads(test, tests)
            for arm, holds in zip(arms, (op != "||", False), strict=False):
                yield from tested_loads(arm, (*tests, *conjuncts(test, holds)))
            return
        case Element() if root.type.is_scalar:
            yield root, tests
    for child in children(root):
        yield from tested_loads(child, tests)


def always_evaluated(root: Expr | Poly) -> Iterator[Expr | Poly]:
    """The parts of an expression that are evaluated whenever it is."""
    yield root
    lazy = isinstance(root, Op) and root.op in ("?:", "&&", "||")
    for child in children(root)[: 1 if lazy else None]:
        yield from always_evaluated(child)
