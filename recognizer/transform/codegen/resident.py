"""The form that a replacement takes inside a device data region."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from recognizer.ir.expressions import Expr
from recognizer.ir.nest import Assign, Body, Loop, Node, Place, roots
from recognizer.transform.codegen.dispatch import all_of, guarded
from recognizer.transform.codegen.replacement import PAUSE, RESUME, Replacement, Resident, Test
from recognizer.transform.codegen.tree import ORIGINAL, Code, Declaration
from recognizer.transform.legality.calls import LegalCalls
from recognizer.transform.legality.factors import needs_range
from recognizer.transform.legality.steps import Iteration, Step
from recognizer.transform.support.templates import Templates, Unit

HELD = Unit("held", "")
KernelFor = Callable[[LegalCalls, Loop], Replacement | None]
"""Makes a kernel of one of a nest's residual loops, if that is possible."""


def in_a_data_region(
    versions: Sequence[Replacement], is_guarded: bool
) -> tuple[Code, Resident] | None:
    """The code for a nest, and all that it needs. The original runs in a pause."""
    residents = [each.resident for each in versions if each.resident]
    if len(residents) < len(versions):
        return None
    code = residents[0].body
    if is_guarded and len(versions) == 1 and residents[0].readies_the_host:
        code = _launch_or(versions[0], versions[0].tests, [ORIGINAL])
    elif is_guarded:
        inside = [
            replace(each, tests=each.tests if own.tests is None else own.tests, body=own.body)
            for each, own in zip(versions, residents, strict=True)
        ]
        code = guarded(inside, [Declaration(PAUSE), ORIGINAL, RESUME])
    return code, reduce(_both, residents)


def resident_calls(
    legal: LegalCalls,
    tests: Sequence[Test],
    print_part: Callable[[Step | Body], Code],
    templates: Templates,
    kernel_for: KernelFor,
) -> Resident | None:
    """Each call must keep the device's copies right, and each residual loop become a kernel."""
    if legal.tables or legal.skips or legal.panels or legal.nest.padding or legal.nest.expansion:
        return None
    steps = {each: _held(each, templates, print_part) for each in legal.steps}
    if not all(steps.values()):
        return None
    found = Resident([], (), tuple(each.test for each in legal.conditions), tests)
    for part in legal.parts:
        for each in [part] if isinstance(part, Step) else part:
            own = (
                steps[each]
                if isinstance(each, Step)
                else _residual(each, legal, tests, print_part, kernel_for)
            )
            if own is None:
                return None
            found = _both(found, own)
    return found


def _held(step: Step, templates: Templates, print_part: Callable[[Step], Code]) -> Resident | None:
    runs_statements = any(isinstance(value, Iteration) for value in step.arguments.values())
    if step.forms or needs_range(step) or runs_statements or step.around:
        return None
    if templates.has(HELD) and templates.says(step.unit, "held_arguments"):
        step = replace(step, unit=Unit(HELD.name, ":".join(step.unit)))
    elif not templates.says(step.unit, "holds"):
        return None
    parts = [p for each in step.operands for p in (each.first, *each.strides, *each.sizes)]
    places = (value for value in step.arguments.values() if isinstance(value, Place))
    elements: tuple[Expr, ...] = tuple(operand.access.place for operand in step.operands)
    read = (*parts, *step.factors, *places)
    return Resident(print_part(step), elements, read, units=frozenset([step.unit]))


def _residual(
    node: Node,
    legal: LegalCalls,
    known: Sequence[Test],
    print_part: Callable[[Body], Code],
    kernel_for: KernelFor,
) -> Resident | None:
    if isinstance(node, Assign):
        return Resident(print_part((node,)), (), roots(node))
    launch = kernel_for(legal, node) if isinstance(node, Loop) else None
    if launch is None or launch.resident is None:
        return None
    tests = [each for each in launch.tests if all(each.text != other.text for other in known)]
    body = _launch_or(launch, tests, print_part((node,)))
    return replace(launch.resident, body=body, units=launch.units, kernels=launch.kernels)


def _launch_or(kernel: Replacement, tests: Sequence[Test], loop: Code) -> Code:
    """A kernel that declines has synced what its loop uses, so only a failed guard syncs all."""
    *guard, launch = tests
    synced = [Test(f"recognize_or_sync({all_of(guard)})", "")] if guard else []
    return guarded([replace(kernel, tests=[*synced, replace(launch, is_call=True)])], loop)


def _both(one: Resident, other: Resident) -> Resident:
    return Resident(
        [*one.body, *other.body],
        one.elements + other.elements,
        one.read + other.read,
        one.tests,
        one.units | other.units,
        one.kernels + other.kernels,
    )
