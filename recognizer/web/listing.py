"""Source as numbered lines of coloured text."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Number, String

from recognizer.frontend.lexer import decode, readable

_STYLES = {
    Comment.Preproc: "directive",
    Comment.PreprocFile: "string",
    Comment: "comment",
    Keyword: "keyword",
    Number: "number",
    String: "string",
}
# These would break a line, or show its text in another order than the compiler reads it in.
_UNSEEN = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MOST_COLOURED = 100_000


@dataclass(frozen=True)
class Line:
    number: int
    pieces: tuple[tuple[str, str], ...]
    """Each a style, which may be empty, and its text."""

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.pieces)

    @property
    def depth(self) -> int:
        """Its indentation in whole tab stops."""
        wide = self.text.expandtabs(4)
        return (len(wide) - len(wide.lstrip())) // 4


def text_lines(raw: bytes) -> list[str]:
    text = raw.removeprefix(BOM_UTF8)
    return [_UNSEEN.sub("\ufffd", readable(decode(line))) for line in text.splitlines()]


def listing(texts: Sequence[str], numbers: Sequence[int]) -> tuple[Line, ...]:
    """The lines of these numbers, which count from 1."""
    whole = "".join(f"{texts[number - 1]}\n" for number in numbers)
    if len(whole) > _MOST_COLOURED:
        return tuple(Line(number, (("", texts[number - 1]),)) for number in numbers)
    lines: list[list[tuple[str, str]]] = [[]]
    for _, token, text in _lexer().get_tokens_unprocessed(whole):
        style = next((name for kind, name in _STYLES.items() if kind in token.split()), "")
        first, *rest = text.split("\n")
        last = lines[-1]
        joins = last and last[-1][0] == style
        last.append((style, last.pop()[1] + first if joins else first))
        lines += [[(style, each)] for each in rest]
    return tuple(Line(n, tuple(pieces)) for n, pieces in zip(numbers, lines, strict=False))


@cache
def _lexer() -> Lexer:
    return get_lexer_by_name("cpp")
