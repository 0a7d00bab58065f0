"""Which tests of a guard a wrapper can make itself, from the arguments that it gets anyway."""

from dataclasses import dataclass
from itertools import permutations

from recognizer.ir.nest import Loop
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.traversal import variables
from recognizer.transform.legality.calls import LegalCalls, is_between_operands
from recognizer.transform.legality.factors import moved_factors
from recognizer.transform.legality.overlap import Overlap
from recognizer.transform.legality.steps import Product, Step
from recognizer.transform.support.templates import Templates


@dataclass(frozen=True)
class WrapperTests:
    """The wrapper declines unless each size is positive and no output overlaps another operand."""

    sizes: tuple[Poly, ...]
    other_overlaps: tuple[Overlap, ...]
    """Those that it cannot see."""
    tests_range: bool
    """Whether it also tests the range of the step's factor."""
    beside: tuple[str, ...]
    """The inputs that it need not test, since they cannot overlap the output."""


def wrapper_tests(legal: LegalCalls, templates: Templates) -> WrapperTests | None:
    """None unless one call does all the work, and its wrapper has a form that may decline."""
    step, nest = legal.steps[0], legal.nest
    has_more = legal.panels or nest.padding or nest.expansion or step.forms or step.around
    if step.claims("regroups"):
        return None
    if legal.parts != (step,) or has_more or not templates.says(step.unit, "can_try"):
        return None
    sizes = {name: _size(step.arguments.get(name)) for name in templates.value(step.unit, "sizes")}
    shapes, outputs = (templates.value(step.unit, key) for key in ("operands", "outputs"))
    described = {
        name: (tuple(map(sizes.get, shape)), name in outputs) for name, shape in shapes.items()
    }
    if described != {name: (each.sizes, each.writes) for name, each in step.named_operands.items()}:
        return None  # the wrapper would test other elements than the plan uses
    own = [each for each in legal.overlaps if is_between_operands(step, each)]
    beside = () if legal.tables else _beside_an_output(step, legal.overlaps)
    is_complex = step.last.target.type.kind == "complex"  # its wrapper takes only a sign
    if legal.assumed or (beside and outputs[1:]) or (is_complex and (step.factors or legal.tables)):
        return None
    tests = WrapperTests(
        sizes=tuple(size for size in sizes.values() if size is not None),
        other_overlaps=tuple(each for each in legal.overlaps if each not in own),
        tests_range=_scales_by_alpha(step, templates.value(step.unit, "triangle")),
        beside=beside,
    )
    return tests if not legal.tables or _covers_tables(legal, tests) else None


def _covers_tables(legal: LegalCalls, tests: WrapperTests) -> bool:
    """Whether each operand is whole rows or columns, and only the wrapper needs to see those."""
    others = (
        side[0].storage for each in tests.other_overlaps for side in (each.written, each.other)
    )
    if (
        legal.skips
        or (legal.scaled and not tests.tests_range)
        or any(s.rows is not None for s in others)
    ):
        return False
    return all(
        each.part == "whole" and each.loops and (len(each.strides) == 1 or ONE in each.strides)
        for each in legal.steps[0].operands
    )


def _size(argument: object) -> Poly | None:
    if isinstance(argument, Loop):
        return argument.trips
    return argument if isinstance(argument, Poly) else None


def _beside_an_output(step: Step, tested: tuple[Overlap, ...]) -> tuple[str, ...]:
    """The operands that are known to be disjoint from one, though their address ranges may not be.

    Two blocks of one matrix are, and so are two fields of an array of structures.
    """
    pairs = [{each.written[0].storage, each.other[0].storage} for each in tested]
    storages = {name: each.access.storage for name, each in step.named_operands.items()}
    return tuple(
        name
        for (name, one), (output, other) in permutations(storages.items(), 2)
        if step.named_operands[output].writes and {one, other} not in pairs
        if one == other or variables(one.base) & variables(other.base)
    )


def _scales_by_alpha(step: Step, triangle: str | None) -> bool:
    """Whether the one factor that moves is `alpha`, and the wrapper reads the same inputs."""
    alpha, moved = step.arguments.get("alpha"), moved_factors(step)
    if not isinstance(alpha, Product) or len(moved) != 1:
        return False
    operands = step.named_operands
    inputs = {name: each for name, each in operands.items() if not each.writes} or operands
    return moved[0] in alpha.outer + alpha.inner and all(
        each.part == ("lower" if name == triangle else "whole") for name, each in inputs.items()
    )
