"""The tree of generated statements. Only `printer.py` turns it into lines of C.

Expressions are source text on one line, and a plain string is one simple statement.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Declaration:
    """It needs a block around it, and under C89 stands before the other statements."""

    text: str


@dataclass(frozen=True)
class Directive:
    """A line for the preprocessor, such as a pragma."""

    text: str


@dataclass(frozen=True)
class Block:
    body: "Code"
    head: str = ""
    tail: str = ""
    """What stands before and after the braces, as for a lambda."""


@dataclass(frozen=True)
class If:
    test: str
    then: "Code"
    otherwise: "Code" = ()
    keyword: str = "if"


@dataclass(frozen=True)
class Repeat:
    """A `for` or `while` loop."""

    head: str
    body: "Code"


@dataclass(frozen=True)
class Rendered:
    """The statements that a template has made. A line that is `slot(n)` stands for `slots[n]`."""

    text: str
    slots: Sequence["Code"] = ()


@dataclass(frozen=True)
class Original:
    """The user's loop, byte for byte."""

    lines: Sequence[str] = ()
    """Its lines with something inserted, to print instead."""


@dataclass(frozen=True)
class Commented:
    """A statement with the user's comments, each of which has its own delimiters."""

    statement: "Statement"
    above: Sequence[str]
    beside: Sequence[str] = ()


Statement = str | Declaration | Directive | Block | If | Repeat | Rendered | Original | Commented
Code = Sequence[Statement]
ORIGINAL = Original()
SLOT = "\0"


def slot(number: int = 0) -> str:
    """What to give a template in place of statements."""
    return f"{SLOT}{number}"


def uncommented(statement: Statement) -> Statement:
    return statement.statement if isinstance(statement, Commented) else statement


def is_declaration(statement: Statement) -> bool:
    return isinstance(uncommented(statement), Declaration)
