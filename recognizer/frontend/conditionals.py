"""Declarations that another build replaces with different ones."""

from dataclasses import dataclass
from itertools import pairwise

from recognizer import text as lexer


@dataclass(frozen=True)
class Alternative:
    """One branch of an `#if` that has several, and the names that the others mention."""

    start: int
    end: int
    elsewhere: frozenset[str]


def alternatives(raw: bytes) -> list[Alternative]:
    code = lexer.code_only(raw)
    found: list[Alternative] = []
    unclosed: list[list[int]] = []
    for directive in lexer.directives(code):
        if directive.keyword.startswith("if"):
            unclosed.append([directive.start])
        elif unclosed and directive.keyword.startswith(("el", "endif")):
            unclosed[-1].append(directive.start)
            edges = unclosed.pop() if directive.keyword == "endif" else []
            for start, end in pairwise(edges) if len(edges) > 2 else ():
                others = code[edges[0] : start] + code[end : edges[-1]]
                found.append(Alternative(start, end, frozenset(lexer.identifiers(others))))
    return found
