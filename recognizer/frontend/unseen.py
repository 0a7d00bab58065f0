"""What a function's text holds, or in another build would hold, that its syntax tree does not."""

import re
from itertools import chain

from recognizer.frontend import lexer
from recognizer.frontend.conditionals import without_directives
from recognizer.frontend.pragmas import pragma_of
from recognizer.frontend.source import Source
from recognizer.ir.statements import Span

_BARE_WORD = re.compile(rb"(?:\.|->)\s*\w+|\b([A-Za-z_]\w*)")
_READING_CLAUSES = ("if", "num_threads", "firstprivate", "schedule", "linear", "map")


class Unseen:
    def __init__(self, source: Source) -> None:
        self._source = source

    def may_redirect(self, span: Span) -> bool:
        """Whether skipped text in a body may repeat or pass over the statements that remain.

        That includes what its macros expand to in another build.
        """
        variants = self._source.variants
        varying = self.macro_arguments(span) & variants.varying
        return bool(variants.words_in(varying) & {"break", "continue"}) or any(
            re.search(rb"\b(break|continue)\b|[^;}\s]\s*\Z", code)
            or code.count(b"{") != code.count(b"}")
            for code in map(without_directives, self._source.skipped_in(span))
        )

    def hidden_names(self, span: Span) -> frozenset[str]:
        """The words of a body that may name a variable where the syntax tree shows no use of it."""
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
        macros, variants = self._source.macros, self._source.variants
        if "include" in words:
            words += lexer.identifiers(b"\n".join(self._source.conditions.unread.values()))
        for use in macros.uses_in(span.file, span.start, span.end):
            if self._may_read_its_arguments(use.name):
                words += lexer.identifiers(text[use.start : use.end])
        unexpanded = set(words) - macros.names_used(span.file, span.start, span.end)
        inside = variants.words_in(unexpanded | (set(words) & variants.varying))
        return frozenset(words).union(inside) - {"this"}

    def macro_arguments(self, span: Span) -> frozenset[str]:
        """The words of a body's macro calls that may expand differently in another build."""
        if (text := self._source.texts.get(span.file)) is None:
            return frozenset()
        uses = self._source.macros.uses_in(span.file, span.start, span.end)
        calls = (set(lexer.identifiers(text[use.start : use.end])) for use in uses)
        return frozenset(
            chain(*(words for words in calls if words & self._source.variants.varying))
        )

    def _may_read_its_arguments(self, macro: str) -> bool:
        """Whether another build may read, or keep, what this one overwrites."""
        is_varying = macro in self._source.variants.varying
        return is_varying and self._source.macros.expands_to(macro, {"="})
