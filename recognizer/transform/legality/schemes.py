"""The ways to rearrange a loop so that threads can share it, and what each must satisfy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from recognizer.analysis.accesses import Access
from recognizer.analysis.buffers import is_only_for
from recognizer.analysis.coverage import Coverage, Event
from recognizer.analysis.traps import safeguards
from recognizer.base.reasons import Refused
from recognizer.ir.expressions import Element, Op, Variable
from recognizer.ir.integers import conjuncts
from recognizer.ir.nest import Assign, Branch, Node
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import describe, describe_array
from recognizer.ir.traversal import counters, variables, walk
from recognizer.reasoner.facts import Facts
from recognizer.transform.legality.matching import outermost
from recognizer.transform.legality.refusals import unbounded
from recognizer.transform.legality.region import Region


@dataclass(frozen=True)
class Copy:
    """An array of which each thread has its own."""

    accesses: Sequence[Access]
    operator: str | None
    """What combines the copies. A scratch array has none."""


@dataclass(frozen=True)
class Key:
    """What a search compares its candidates with."""

    store: Assign
    comparison: Op
    side: int
    """The operand of the comparison that depends on the key."""


@dataclass(frozen=True)
class Search:
    branch: Branch
    key: Key | None
    """With none, the last candidate wins."""


@dataclass(frozen=True)
class Privatized:
    copies: Sequence[Copy]
    searches: Sequence[Search]


@dataclass(frozen=True)
class Pivoted:
    """One iteration runs alone, between those before it and those after it."""

    pivot: Poly


@dataclass(frozen=True)
class Split:
    """Some statements run in order, after the rest of their iterations."""

    sequential: frozenset[Node]


Scheme = Privatized | Pivoted | Split


def scheme_of(arguments: dict[str, Any], lasts: Sequence[Variable], facts: Facts) -> Scheme | None:
    """The one that a plan's arguments describe. The `lasts` are private, and read afterwards."""
    if "copies" in arguments:
        return Privatized(
            [_copy(name, operator, facts) for _, name, operator in arguments["copies"][1:]],
            [_search(facts, *each[1:]) for each in arguments["searches"][1:]],
        )
    if "pivot" in arguments:
        pivot = facts.polynomial(arguments["pivot"])
        _require_unconditional(pivot, facts)
        return Pivoted(pivot)
    if "sequential" in arguments:
        statements = (facts.entities[name] for name in arguments["sequential"][1:])
        split = Split(frozenset(each for each in statements if isinstance(each, Node)))
        for access in facts.dependences.memory.accesses:
            if access.place in lasts and access.node not in split.sequential:
                raise Refused("final-values", f"{describe(access.place)} is read afterwards")
        return split
    return None


def _copy(name: str, operator: str, facts: Facts) -> Copy:
    memory = facts.dependences.memory
    first = next(each for each in memory.accesses if each.place == facts.entities[name])
    accesses, array = memory.by_storage[first.storage], describe_array(first.base)
    if counters(first.base) or memory.changes(first.base) or first.row is not None:
        raise unbounded(first)
    others = (x for x in memory.accesses if isinstance(x.place, Element) and x not in accesses)
    if any(first.base in walk(each.base) for each in others):
        raise Refused("unsupported-construct", f"a pointer may lead past a thread's own {array}")
    if len({each.place.type for each in accesses}) > 1:
        raise Refused("unsupported-construct", f"{array} is used in several types")
    if operator in ("max", "min") and (
        first.place.type.name == "char" or first.place.type.enumerated
    ):
        raise Refused("no-implementation", f"the range of the values in {array} is not known")
    return Copy(accesses, None if operator == "none" else operator)


def fills_of(copy: Copy, facts: Facts, region: Region) -> Sequence[Event]:
    """The writes that give a scratch array its final contents, unless nothing can read those."""
    nest, first = facts.nest, copy.accesses[0]
    is_unseen = first.storage.local_array in nest.scratch or (
        is_only_for(region.loop, first.base, region.function)
        and not variables(first.base) & variables(*dict(nest.exit_values).values())
    )
    fills = (
        [] if is_unseen else Coverage(outermost(facts), first.storage, facts.dependences).fills()
    )
    if fills is None:
        array = describe_array(first.base)
        raise Refused("final-values", f"the last iteration may not be the last to set {array}")
    return fills


def _search(facts: Facts, branch_name: str, keeps: str, rule: Any) -> Search:
    branch = facts.entities[branch_name]
    assert isinstance(branch, Branch)
    if keeps == "none":
        return Search(branch, None)
    store, comparison = facts.entities[keeps], facts.entities[rule[1]]
    assert isinstance(store, Assign)
    assert isinstance(comparison, Op)
    tests = conjuncts(branch.test, True)
    # A thread has seen fewer candidates, so more of them pass the comparison.
    later = tests[tests.index(comparison) + 1 :] if comparison in tests else tests
    for each in (*later, *[store.target] * isinstance(store.target, Element)):
        _require_unconditional(Poly.of(each), facts)
    return Search(branch, Key(store, comparison, rule[2]))


def _require_unconditional(value: Poly, facts: Facts) -> None:
    if safeguards([value], facts.nest.body) != []:
        raise Refused("conditional-read", f"{describe(value)} is evaluated only under a test")
