"""Statements of the IR as nodes of the replacement tree."""

from recognizer.ir.expressions import Expr, Op, Variable
from recognizer.ir.integers import negation
from recognizer.ir.nest import Assign, is_append
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import SUM, print_c, print_type
from recognizer.ir.traversal import Rewriter
from recognizer.ir.types import LONG
from recognizer.transform.codegen.tree import Block, Code, Declaration, If, Repeat, Statement

_LONG_BOUND = 40


def branch(test: Expr, then: Code, otherwise: Code = ()) -> If:
    if not then:
        test, then, otherwise = negation(test), otherwise, then
    return If(print_c(test), then, otherwise)


def assignment(statement: Assign, rename: Rewriter) -> str:
    if is_append(statement):
        return f"{print_c(rename(statement.value))};"
    target, value = print_c(rename(statement.target)), statement.value
    match value:
        case Op("+" | "-" | "*" | "/" as op, (left, right)) if left == statement.target:
            return f"{target} {op}= {print_c(rename(right))};"
    return f"{target} = {print_c(rename(value))};"


def counting(counter: str, trips: Poly) -> str:
    """The header of a loop from zero."""
    return f"for ({counter} = 0; {counter} < {print_c(trips, SUM)}; {counter}++)"


def counted(counter: str, trips: Poly, body: Code) -> Statement:
    """A loop from zero. A long bound gets a name."""
    if len(bound := print_c(trips)) < _LONG_BOUND:
        return Repeat(counting(counter, trips), body)
    end = Variable(f"recognize_{counter.removeprefix('recognize_')}_end", LONG, 0)
    loop = Repeat(counting(counter, Poly.of(end)), body)
    return Block([Declaration(f"const long {end.name} = {bound};"), loop])


def as_expression(result: Variable, code: Code) -> Block:
    """A C++ lambda that runs statements in the middle of an expression. They set `result`."""
    start = Declaration(f"{print_type(result.type)} {result.name}{{}};")
    return Block([start, *code, f"return {result.name};"], "[&]", "()")
