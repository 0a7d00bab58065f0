"""The parts of a file that another build leaves out, or replaces with different ones."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from recognizer.frontend import lexer

_GUARD = re.compile(
    rb"\s*#\s*if(?:ndef|\s*!\s*defined)[\s(]*(\w+)[\s)]*#\s*define\s+\1[ \t]*(1|\1)?[ \t]*\r?\n"
)


@dataclass(frozen=True)
class Alternative:
    """One branch of an `#if` that has several, and the names that the others mention."""

    start: int
    end: int
    elsewhere: frozenset[str]


@dataclass(frozen=True)
class Conditional:
    edges: tuple[int, ...]
    """Where its `#if`, each `#elif` or `#else`, and its `#endif` start."""
    tested: frozenset[str]

    def holds(self, offset: int) -> bool:
        return self.edges[0] <= offset < self.edges[-1]


@lru_cache(maxsize=256)
def conditionals(raw: bytes) -> list[Conditional]:
    """All but an include guard."""
    code = lexer.code_only(raw)
    found: list[Conditional] = []
    unclosed: list[list[lexer.Directive]] = []
    for directive in lexer.directives(code):
        if directive.nesting > 0:
            unclosed.append([directive])
        elif unclosed and directive.is_alternative:
            unclosed[-1].append(directive)
        elif unclosed and directive.nesting < 0:
            parts = [*unclosed.pop(), directive]
            tested = (lexer.identifiers(lexer.encode(each.argument)) for each in parts)
            if unclosed or not _is_guard(code, parts):
                edges = tuple(each.start for each in parts)
                found.append(Conditional(edges, frozenset().union(*tested) - {"defined"}))
    return found


def _is_guard(code: bytes, parts: list[lexer.Directive]) -> bool:
    """`#ifndef N` before `#define N 1` looks much the same, so that must hold the whole file."""
    guard = _GUARD.match(code, parts[0].start)
    if not guard or len(parts) > 2 or not code[guard.end() : parts[1].start].strip():
        return False
    outside = code[: parts[0].start] + (code[parts[1].end :] if guard[2] else b"")
    return not re.sub(rb"#\s*(pragma|include).*", b"", outside).strip()


@lru_cache(maxsize=256)
def alternatives(raw: bytes) -> list[Alternative]:
    code = lexer.code_only(raw)
    found: list[Alternative] = []
    for edges in (each.edges for each in conditionals(raw) if len(each.edges) > 2):
        for start, end in pairwise(edges):
            others = code[edges[0] : start] + code[end : edges[-1]]
            found.append(Alternative(start, end, frozenset(lexer.identifiers(others))))
    return found
