"""Prolog terms as text. Names from the source are always quoted, so they stay data."""

import re
from collections.abc import Iterable
from functools import lru_cache

from recognizer.frontend.lexer import readable
from recognizer.ir.frozen import node


@node
class Raw:
    """Text that is already a term."""

    text: str


Argument = str | int | float | Raw | list["Argument"]


@lru_cache(maxsize=4096)
def atom(name: str) -> str:
    if re.fullmatch(r"[a-z]\w*", name, re.ASCII):
        return name
    plain = (
        c if " " <= c <= "~" and c not in "'\\" else f"\\x{ord(c):x}\\" for c in readable(name)
    )
    return f"'{''.join(plain)}'"


def text_of(value: Argument) -> str:
    match value:
        case str():
            return atom(value)
        case Raw():
            return value.text
        case list():
            return f"[{', '.join(map(text_of, value))}]"
        case float():
            return f"{value:.17e}" if abs(value) < float("inf") else "inf"
    return str(value)


def term(name: str, *arguments: Argument) -> Raw:
    return Raw(compound(name, arguments))


def compound(name: str, arguments: Iterable[Argument]) -> str:
    return f"{atom(name)}({', '.join([text_of(each) for each in arguments])})"


def listing(facts: Iterable[Raw]) -> str:
    """Clauses that plain `swipl` can consult, with those of each predicate together."""
    groups: dict[str, list[str]] = {}
    for fact in facts:
        groups.setdefault(fact.text.partition("(")[0], []).append(f"{fact.text}.\n")
    return "\n".join("".join(clauses) for clauses in groups.values())
