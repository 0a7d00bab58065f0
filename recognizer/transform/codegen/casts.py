"""C++ casts in place of the C casts that the printers and the templates write."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from recognizer.frontend import is_cxx, lexer
from recognizer.frontend.lexer import Token
from recognizer.ir.types import Type
from recognizer.transform.legality.region import Region

_BUILT_IN = r"(?:(?:void|bool|char|short|int|long|float|double|signed|unsigned|_Complex) ?)+"
_PREFIXES = {"-", "+", "!", "~", "*", "&", "sizeof", "__real__", "__imag__"}
_BEFORE_A_VALUE = {"return", "else", "__real__", "__imag__"}
_CLOSERS = {"(": ")", "[": "]", "<": ">"}


def casts_for(region: Region, types: Iterable[Type]) -> Callable[[str], str]:
    """What to apply to the region's new code, given the types that this may name."""
    function = region.function
    code = region.file.code[function.span.start : function.span.end]
    # A C file may include a header that ends in .h, unless this function could not be C.
    is_only_cxx = is_cxx(Path(function.span.file).name, ()) or function.owner or function.instance
    if not (is_only_cxx or re.search(rb"\w::\w", code)):
        return lambda text: text
    names = {name for each in types for name in (each.leaf.name, each.leaf.alias) if name}
    return _Converter(names, lexer.decode(region.file.raw[region.start : region.end])).converted


class _Converter:
    def __init__(self, names: Iterable[str], original: str) -> None:
        self._type = re.compile(rf"(const )?({'|'.join([_BUILT_IN, *map(re.escape, names)])})[ *]*")
        self._original = _squeezed(original)

    def converted(self, text: str) -> str:
        """A cast that the user wrote stays as it is."""
        tokens = lexer.tokens(text)
        for at, first in enumerate(tokens):
            if not (start := self._after_cast(text, tokens, at)):
                continue
            end = self._after_operand(text, tokens, start)
            type = text[first.end : tokens[start - 1].start]
            if end and type != "void":
                last = tokens[end - 1].end
                if _squeezed(text[first.start : last]) in self._original:
                    continue
                is_enclosed = tokens[start].text == "(" and _after_group(tokens, start) == end
                operand = text[tokens[start].start + is_enclosed : last - is_enclosed]
                cast = _cast(type, self.converted(operand))
                return text[: first.start] + cast + self.converted(text[last:])
        return text

    def _after_cast(self, text: str, tokens: Sequence[Token], at: int) -> int | None:
        """Where its operand starts, if a cast starts here, and not a call or a `sizeof`."""
        before = tokens[at - 1] if at else None
        is_call = before and before.kind == "name" and before.text not in _BEFORE_A_VALUE
        end = None if is_call or tokens[at].text != "(" else _after_group(tokens, at)
        is_cast = end and self._type.fullmatch(text[tokens[at].end : tokens[end - 1].start])
        return end if is_cast else None

    def _after_operand(self, text: str, tokens: Sequence[Token], at: int) -> int | None:
        """The end of a unary expression."""
        if at == len(tokens):
            return None
        if tokens[at].text in _PREFIXES:
            return self._after_operand(text, tokens, at + 1)
        if start := self._after_cast(text, tokens, at):
            return self._after_operand(text, tokens, start)
        at += tokens[at].text == "::"
        if tokens[at].kind == "punctuator" and tokens[at].text != "(":
            return None
        end = _after_group(tokens, at) if tokens[at].text == "(" else at + 1
        while end and end < len(tokens):
            # We put spaces around a comparison, so a `<` with none starts a template's arguments.
            is_comparison = tokens[end].text == "<" and tokens[end - 1].end < tokens[end].start
            if tokens[end].text in _CLOSERS and not is_comparison:
                end = _after_group(tokens, end)
            elif tokens[end].text in (".", "->", "::"):
                end += 2
            else:
                break
        return end


def _after_group(tokens: Sequence[Token], start: int) -> int | None:
    opener, depth = tokens[start].text, 0
    for at in range(start, len(tokens)):
        text = tokens[at].text
        depth += (text == opener) - (text.count(_CLOSERS[opener]) if text[0] in ")]>" else 0)
        if depth <= 0:
            return at + 1
    return None


def _cast(type: str, operand: str) -> str:
    """The run-time code's pointers are `void *`. Another may need any kind of cast."""
    is_from_void = re.match(r"recognize_|static_cast<(const )?void \*>", operand)
    if type.endswith("*") and not type.endswith("void *") and not is_from_void:
        whole = f"__typeof__({type})" if "," in type else type  # or the macro would split it
        return f"RECOGNIZE_POINTER_CAST({whole}, {operand})"
    return f"static_cast<{type}{' ' * type.endswith('>')}>({operand})"


def _squeezed(text: str) -> str:
    return "".join(text.split())
