"""The standard algorithms that are loops."""

from dataclasses import replace

from recognizer.ir.expressions import Call, Expr, Literal, Op, Variable
from recognizer.ir.statements import Function, Jump, LoopStmt, Span, assignment
from recognizer.ir.traversal import any_effect, variables
from recognizer.ir.types import INT

SUMS = {"inner_product", "accumulate", "transform_reduce"}
"""Those whose calls can be rewritten by themselves."""
LOOPS = {"inner_product", "accumulate", "fill", "__fill_a", "__fill_a1"}
"""Those whose own definitions are plain enough to inline."""


def is_pure(call: Expr) -> bool:
    """Whether a call gives a number, from arguments that change nothing."""
    assert isinstance(call, Call)
    return call.type.is_floating and not any(map(any_effect, call.args))


def as_function(outer: Function, call: Expr, span: Span) -> Function:
    """A call as a function that holds one loop, so that it is treated like any other."""
    result = Variable("recognize_result", call.type, span.start + (1 << 62))
    loop = LoopStmt((assignment(result, call, span),), Literal(0, INT), (), (), span, result=result)
    read_later = Op(",", (result, *sorted(variables(call), key=repr)), INT)
    body = loop, Jump("return", read_later, span)
    return replace(outer, parameters=(), body=body, private=False)
