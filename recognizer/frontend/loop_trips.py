"""How often a loop runs, as far as its head shows. This is only an estimate."""

import re
from collections.abc import Iterator

from recognizer.frontend import lexer, libclang
from recognizer.frontend.libclang import Cursor, children, kind, operands
from recognizer.frontend.memory_kinds import kinds_of
from recognizer.frontend.sizes import bare
from recognizer.frontend.source import Source
from recognizer.ir.outline import INTEGER


def trips_of(loop: Cursor, source: Source) -> tuple[int | None, str | None]:
    """Their number if it is constant, and source for it that can be evaluated before the loop."""
    heads = [bare(each) for each in children(loop)[:-1]]
    for test in (each for head in heads for each in _comparisons(head)):
        counter, limit = map(bare, operands(test))
        if kinds_of(limit.type) != INTEGER or kind(counter) != "DECL_REF_EXPR":
            continue
        if libclang.binary_operator(test) in (">", ">="):
            is_declared = kind(heads[0]) == "DECL_STMT"
            first = libclang.evaluate(children(heads[0])[0]) if is_declared else None
            return (first + 1, str(first + 1)) if isinstance(first, int) else (None, None)
        value, span = libclang.evaluate(limit), source.span(limit)
        text, before = (
            source.text(span),
            source.texts[span.file][source.span(loop).start : source.span(test).start],
        )
        # Only the first test is sure to be evaluated, so no other may follow a pointer.
        pattern = r"\w+(\.\w+)*" if b"&&" in before else r"\w+(\.\w+|->\w+)*"
        is_usable = (
            re.fullmatch(pattern, text)
            and (value is not None or kind(limit) in ("DECL_REF_EXPR", "MEMBER_REF_EXPR"))
            and not libclang.starts_in_macro(test)
            and set(re.findall(r"\w+", text)).isdisjoint(lexer.identifiers(before))
        )
        return value if isinstance(value, int) else None, text if is_usable else None
    return None, None


def _comparisons(test: Cursor) -> Iterator[Cursor]:
    op = libclang.binary_operator(test) if kind(test) == "BINARY_OPERATOR" else ""
    for each in operands(test) if op == "&&" else ():
        yield from _comparisons(bare(each))
    yield from [test] * (op in ("<", "<=", "!=", ">", ">="))
