"""Whether a nest's own loop is a parallel concept, and the reason if it is not."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from recognizer.analysis.dependence import Dependence
from recognizer.ir.nest import (
    ENDLESS,
    Loop,
    Opaque,
    is_counted,
)
from recognizer.ir.spelling import describe_array
from recognizer.reasoner.engine import Proof, engine
from recognizer.reasoner.facts import Facts
from recognizer.reasons import Refused
from recognizer.transform.refusals import (
    broken,
    opaque,
    unmatched,
)


def outermost(facts: Facts) -> Loop:
    """The loop of a nest, if it is counted and the nest holds nothing else."""
    for node in facts.nest.body:
        if isinstance(node, Opaque):
            raise opaque(node)
    loop = facts.nest.body[-1] if facts.nest.body else None
    if not isinstance(loop, Loop):
        raise unmatched()
    if loop.trips == ENDLESS:
        raise Refused("uncounted-loop", "its number of trips is not known as it starts")
    if not is_counted(loop):
        raise Refused("early-exit", "`break` may end the loop early")
    if len(facts.nest.body) > 1:
        raise Refused(
            "unsupported-construct", "its header also starts a variable that is no counter"
        )
    return loop


def _objection(facts: Facts, why: list[Any]) -> Refused:
    """What a rule's objection means to the user."""
    if why[0] == "statement" and isinstance(node := facts.things[why[1]], Opaque):
        return opaque(node)
    ends = [(facts.things[node], facts.things[place]) for _, node, place in why[1:]]

    def is_it(each: Dependence) -> bool:
        return [(end.node, end.place) for end in (each.source, each.sink)] == ends

    dependence = next(filter(is_it, facts.dependences.all))
    found = replace(broken(dependence), code="carried-dependence")
    if not dependence.source.storage.is_scalar:
        return found
    name = describe_array(dependence.source.base)
    return replace(found, own_remedy=f"work out {name} anew in each iteration, or only add to it")


def outermost_proof(facts: Facts, proofs: Callable[[], list[Proof]], concept: str) -> Proof:
    """The first of the proofs that is about the nest's own loop, or the concept's objection."""
    name = facts.name_of(outermost(facts))
    if own := [proof for proof in proofs() if proof.arguments[0] == name]:
        return own[0]
    why = engine().objections(facts, Proof(concept, (name,)))
    raise _objection(facts, why[0]) if why else unmatched(facts)
