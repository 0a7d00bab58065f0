"""What a function's text holds, or in another build would hold, that its syntax tree does not."""

import re
from functools import cached_property
from itertools import chain

from recognizer.frontend import lexer
from recognizer.frontend.pragmas import pragma_of
from recognizer.frontend.source import Source
from recognizer.ir.statements import Span

_BARE_WORD = re.compile(rb"(?:\.|->)\s*\w+|\b([A-Za-z_]\w*)")
_READING_CLAUSES = ("if", "num_threads", "firstprivate", "schedule", "linear", "map")


class Unseen:
    def __init__(self, source: Source) -> None:
        self._source = source

    def is_portable(self, span: Span, name: str) -> bool:
        """Whether the function means the same in every build and at every call."""
        if span.file not in self._source.texts:
            return True
        macros, raw = self._source.macros, self._source.raw(span)
        words = set(lexer.identifiers(raw[raw.find(b"{") :]))
        redefined = any(len(macros.definitions(w)) > 1 or w in macros.unstable for w in words)
        constants = [each.name for each in macros.reachable(words) if not each.function_like]
        redefined |= len(set(constants)) < len(constants) or bool(macros.undefined & {*constants})
        # A word that is a macro somewhere, but was not one here, may be one at the call.
        expanded = macros.names_used(span.file, span.start, span.end)
        redefined |= any(
            not d.function_like for w in words - expanded for d in macros.definitions(w)
        )
        other = rb"\b%s\s*\([^;{}]*\)[^;{}]*\{|define\s+%s\b" % ((re.escape(name.encode()),) * 2)
        redefined |= name.encode() in self._left_out and bool(re.search(other, self._left_out))
        return not redefined and not any(lexer.directives(lexer.code_only(raw)))

    @cached_property
    def _left_out(self) -> bytes:
        """All the text that conditionals keep out of this build."""
        texts = self._source.texts.items()
        parts = (text[a:b] for file, text in texts for a, b in self._source.inactive(file))
        return b";".join(map(lexer.code_only, parts))

    def hidden_names(self, span: Span) -> frozenset[str]:
        """Every word of a body that lowering never met as a name, wherever libclang hid it."""
        if (text := self._source.texts.get(span.file)) is None:
            return frozenset()
        code, words = lexer.code_only(text[span.start : span.end]), list[str]()
        body = bytearray(code)
        for line in (each for each in lexer.directives(code) if each.keyword == "pragma"):
            body[line.start : line.end] = lexer.blanked(code[line.start : line.end])
            words += filter(str.isidentifier, chain(*pragma_of(line).arguments(*_READING_CLAUSES)))
        met = self._source.names_met[span.file]
        found = _BARE_WORD.finditer(body)
        words += (
            each[1].decode() for each in found if each[1] and span.start + each.start() not in met
        )
        macros = self._source.macros
        unexpanded = set(words) - macros.names_used(span.file, span.start, span.end)
        inside = macros.reachable(unexpanded | (set(words) & macros.unstable))
        return frozenset(words).union(*(each.tokens for each in inside)) - {"this"}
