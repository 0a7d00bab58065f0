"""The tests that tell at run time which function an indirect call reaches."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from recognizer.ir.expressions import Call, Expr, Op, Target, deref
from recognizer.ir.printing import describe
from recognizer.ir.traversal import walk
from recognizer.ir.types import INT

USES_LISTS = (b"RECOGNIZE_IS_PURE", b"RECOGNIZE_IS_LISTED")
"""The macros that look a function up in the lists of pure functions."""


def by_value(call: Call) -> Call:
    """An indirect call with the numbers in place of the references to them."""
    if not call.dispatch or not (places := call.dispatch.references):
        return call
    args = tuple(deref(each) if at in places else each for at, each in enumerate(call.args))
    return replace(call, args=args, dispatch=replace(call.dispatch, references=()))


def reaches_a_target(call: Call) -> tuple[Expr, str]:
    """The test that the call reaches a pure function, and what is the matter if it fails."""
    assert call.dispatch is not None
    tests = (_test(call, each, is_exact=False) for each in call.dispatch.targets)
    subject = describe(call.args[0]).removeprefix("&")
    if call.dispatch.kind == "virtual":
        subject = call.name.rpartition("::")[2]
    elif any(isinstance(each, Op) and each.op == "entry" for each in walk(call.args[0])):
        subject = "a function that changes with the iteration"
    return any_of(tests), f"{subject} is not known to be pure"


def alternatives(call: Call) -> list[tuple[Expr, Call]]:
    """For each target, the test that the call reaches it, and the direct call."""
    return [
        (
            _test(call, each, is_exact=True),
            Call(each.name, tuple(call.args[at] for at in each.used), call.type, True, each.key),
        )
        for each in (call.dispatch.targets if call.dispatch else ())
    ]


def only_compares_a_pointer(test: Call) -> bool:
    """Whether it is a test here that, unlike those on an object, is safe for any pointer."""
    return test.name.encode() in USES_LISTS and "RECOGNIZE_HELD" not in (test.form or "")


def any_of(tests: Iterable[Expr]) -> Expr:
    return reduce(lambda one, other: Op("||", (one, other), INT), dict.fromkeys(tests))


def _test(call: Call, target: Target, is_exact: bool) -> Expr:
    assert call.dispatch is not None
    pointer, held = call.args[0], "{}"
    if call.dispatch.kind == "wrapper":
        held = f"RECOGNIZE_HELD({{}}, {call.dispatch.signature.replace('(', '(*)(', 1)})"
    match target.known_by:
        case "address":
            function = Call(target.label, (), pointer.type, pure=True, form=target.label)
            return Op("==", (pointer, function), INT)
        case "class":
            form = f'recognize_class_is({{}}, "{target.label}")'
        case "list" if is_exact:
            form = f'RECOGNIZE_IS_LISTED({held}, "{target.label}")'
        case "list":
            form = f"RECOGNIZE_IS_PURE({held})"
    return Call(form.partition("(")[0], (pointer,), INT, pure=True, form=form)
