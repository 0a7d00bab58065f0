"""Measuring syntax trees, so that nothing past a limit is lowered."""

from recognizer.base import limits
from recognizer.base.limits import TooComplex
from recognizer.frontend.libclang import Cursor, children, is_expression, kind

_LOOPS = {"FOR_STMT", "WHILE_STMT", "DO_STMT", "CXX_FOR_RANGE_STMT"}
_NESTING = {*_LOOPS, "IF_STMT", "SWITCH_STMT", "CXX_TRY_STMT", "LABEL_STMT", "LAMBDA_EXPR"}


def check_function(function: Cursor) -> None:
    waiting = [(function, 0, 0)]
    for _ in range(limits.FUNCTION_NODES):
        cursor, depth, loops = waiting.pop()
        if (name := kind(cursor)) in _NESTING:
            depth, loops = depth + 1, loops + (name in _LOOPS)
            if loops > limits.LOOP_DEPTH:
                raise TooComplex(f"its loops are nested more than {limits.LOOP_DEPTH} deep")
            if depth > limits.STATEMENT_DEPTH:
                raise TooComplex(
                    f"its statements are nested more than {limits.STATEMENT_DEPTH} deep"
                )
        waiting += [(child, depth, loops) for child in children(cursor)]
        if not waiting:
            return
    raise TooComplex(f"it has more than {limits.FUNCTION_NODES:,} nodes of syntax")


def is_too_large(expression: Cursor) -> bool:
    """The statements of a lambda are no part of its expression."""
    found = [expression]
    for cursor in found:
        found += filter(is_expression, children(cursor))
        if len(found) > limits.EXPRESSION_NODES:
            return True
    return False
