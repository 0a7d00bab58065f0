"""The tests that tell at run time which function an indirect call reaches."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from recognizer.ir.expressions import Call, Expr, Op, Target, deref
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import describe
from recognizer.ir.traversal import rewrite, walk
from recognizer.ir.types import INT

USES_LISTS = (b"RECOGNIZE_IS_PURE", b"RECOGNIZE_IS_LISTED")
"""The macros that look a function up in the lists of pure functions."""
LOOKUPS = (*map(bytes.decode, USES_LISTS), "recognize_class_is")
"""The tests that take about as long as a few of the calls that they stand for."""
_POINTS_TO = "RECOGNIZE_POINTS_TO"


def has_indirect_call(*parts: Expr | Poly) -> bool:
    return any(isinstance(each, Call) and each.dispatch for each in walk(*parts))


def as_impure(node: Expr) -> Expr:
    """With its indirect calls as the source has them, for when no guard would test them."""

    def change(part: Expr) -> Expr:
        return replace(part, pure=False) if isinstance(part, Call) and part.dispatch else part

    return rewrite(node, change)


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
    compares = test.name == _POINTS_TO or test.name.encode() in USES_LISTS
    return compares and "RECOGNIZE_HELD" not in (test.form or "")


def any_of(tests: Iterable[Expr]) -> Expr:
    return reduce(lambda one, other: Op("||", (one, other), INT), dict.fromkeys(tests))


def _test(call: Call, target: Target, is_exact: bool) -> Expr:
    assert call.dispatch is not None
    pointer, held = call.args[0], "{}"
    if call.dispatch.kind == "wrapper":
        held = f"RECOGNIZE_HELD({{}}, {call.dispatch.signature.replace('(', '(*)(', 1)})"
    match target.known_by:
        case "address":
            form = f"{_POINTS_TO}({{}}, {target.label})"
        case "class":
            form = f'recognize_class_is({{}}, "{target.label}")'
        case "list" if is_exact:
            form = f'RECOGNIZE_IS_LISTED({held}, "{target.label}")'
        case "list":
            form = f"RECOGNIZE_IS_PURE({held})"
    return Call(form.partition("(")[0], (pointer,), INT, pure=True, form=form)
