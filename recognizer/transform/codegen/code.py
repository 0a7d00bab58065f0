"""Statements of generated C, as lines indented by four spaces until they are fitted into a file."""

from collections.abc import Sequence

from recognizer.ir.expressions import Expr, Op, Variable
from recognizer.ir.integers import negation
from recognizer.ir.nest import Assign
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import SUM, UNARY, print_c, print_type
from recognizer.ir.traversal import Rewriter

Lines = list[str]

_WIDTH = 88


def indented(lines: Lines) -> Lines:
    return [f"    {line}" if line[:1] not in ("", "#") else line for line in lines]


def block(head: str, body: Lines) -> Lines:
    return [*f"{head} {{".lstrip().split("\n"), *indented(body), "}"]


def is_one_statement(lines: Lines) -> bool:
    """Whether the lines can stand without braces, even before an `else`."""
    if not lines or lines[0].startswith("if ") or any(line.strip()[:3] == "if " for line in lines):
        return False
    return all(line.startswith(" ") for line in lines[1:])


def is_block(lines: Lines) -> bool:
    return lines[:1] == ["{"] and "}" not in lines[:-1]


def headed(head: str, body: Lines) -> Lines:
    """A loop or an `if`, with braces only if they are needed."""
    if is_block(body):
        return [*f"{head} {{".split("\n"), *body[1:]]
    return [*head.split("\n"), *indented(body)] if is_one_statement(body) else block(head, body)


def conjunction(tests: Sequence[str]) -> str:
    """The tests joined by `&&`, over several lines if need be."""
    lines = [tests[0]]
    for test in tests[1:]:
        if len(lines[-1]) + len(test) + 8 <= _WIDTH and "\n" not in test:
            lines[-1] += f" && {test}"
        else:
            lines.append(f"    && {test}")
    return "\n".join(lines)


def spell_branch(test: Expr, then: Lines, otherwise: Lines | None = None) -> Lines:
    if not then:
        test, then, otherwise = negation(test), otherwise or [], then
    lines = block(f"if ({print_c(test)})", then)
    return lines[:-1] + block("} else", otherwise) if otherwise else lines


def spell_assignment(statement: Assign, rename: Rewriter) -> str:
    target, value = print_c(rename(statement.target)), statement.value
    match value:
        case Op("+" | "-" | "*" | "/" as op, (left, right)) if left == statement.target:
            return f"{target} {op}= {print_c(rename(right))};"
    return f"{target} = {print_c(rename(value))};"


def counting(counter: str, trips: Poly) -> str:
    """The header of a loop from zero."""
    return f"for ({counter} = 0; {counter} < {print_c(trips, SUM)}; {counter}++)"


def in_double(*sizes: Poly) -> str:
    """Their product, which cannot overflow."""
    return " * ".join(f"(double){print_c(size, UNARY)}" for size in sizes)


def as_expression(result: Variable, lines: Lines) -> Lines:
    """Statements in the middle of a C++ expression. They set the variable."""
    body = [f"{print_type(result.type)} {result.name}{{}};", *lines, f"return {result.name};"]
    return [*block("[&]", body)[:-1], "}()"]
