"""A match as a tree of text, or as a Prolog term."""

from collections.abc import Iterator

from recognizer.base.matches import Match
from recognizer.reasoner.terms import Raw, term


def tree(match: Match) -> str:
    heading = f"{match.file}:{match.start_line}: in {match.function}"
    return "\n".join([heading, *_branches(match, "")])


def _branches(match: Match, margin: str) -> Iterator[str]:
    first, last = match.start_line, match.end_line
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    operands = [f"{role}: {text}" for role, text in match.operands.items()]
    if margin:
        shown = "; ".join(text for text in operands if not text.startswith("statement:"))
        yield f"{margin}{match.concept} ({lines})  {shown}"
    else:
        yield f"{match.concept} ({lines})"
        yield from (f"  | {text}" for text in operands)
    for child in match.children:
        yield from _branches(child, margin + "  ")


def clause(match: Match) -> str:
    return f"{_term(match).text}."


def _term(match: Match) -> Raw:
    details = [
        term("file", match.file),
        term("function", match.function),
        term("lines", match.start_line, match.end_line),
        term("operands", [term(role, text) for role, text in match.operands.items()]),
    ]
    return term(match.concept, [*details], [_term(child) for child in match.children])
