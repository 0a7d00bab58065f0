"""Build assumptions that say that some conditionals take the same branches as in this build.

A guard makes the tests where its loop stands. So the project may set the macros that they name only
before both the conditionals and the loop.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise

from recognizer.frontend import lexer
from recognizer.frontend.conditionals import Conditional, conditionals
from recognizer.frontend.libclang import Place
from recognizer.frontend.source import Source
from recognizer.ir.statements import BuildFact, Span

Placed = tuple[str, Conditional]
"""A conditional, and the file that holds it."""

_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_CALLED = re.compile(rb"#[ \t]*define[ \t]+\w+|\b(\w+)[ \t]*\(")
_INCLUDE = re.compile(rb"#\s*include\b")


class _Untestable(Exception):
    """No expression in C can tell how the conditional goes."""


class Branches:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._texts = source.conditions.texts

    def around(self, place: Place) -> set[Placed]:
        """Those that decide whether a build sees the place, in its file or around an #include."""
        if place[0] in self._source.conditions.unread:
            parts = self._source.skipped_parts
            found = ((f, at, text) for f, at, text in parts if f in self._source.texts)
            return self.around_all((f, at) for f, at, text in found if _INCLUDE.search(text))
        chain = self._inclusions(place)
        return {(at[0], each) for at in chain for each in self._source.conditions.around(at)}

    def around_all(self, places: Iterable[Place]) -> set[Placed]:
        return set[Placed]().union(*map(self.around, places))

    def within(self, span: Span) -> set[Placed]:
        """Those with a directive in the span, but for any that hold nothing but pragmas."""
        text = self._texts.get(span.file, b"")
        found = (c for c in conditionals(text) if any(span.start <= e < span.end for e in c.edges))
        return {(span.file, each) for each in found if not _holds_only_pragmas(each, text)}

    def definitions_of(self, macro: str) -> list[Place]:
        """Where any build defines or undefines it."""
        return [(file, each.offset) for file, each in self._macro_lines.get(macro, ())]

    def precedes(self, one: Place, other: Place) -> bool:
        return self._position(one) < self._position(other)

    def facts(self, found: Collection[Placed], *uses: Place) -> list[BuildFact] | None:
        """That these go as they do here, or None if that cannot be tested.

        No guard that makes the tests may come before all of the `uses` and the conditionals.
        """
        places = [*uses, *((file, each.edges[0]) for file, each in found)]
        first = min(map(self._position, places), default=())
        tests = (test for each in found for test in self._tests(*each))
        try:
            return sorted({f for test in tests for f in self._facts_of(*test, first)}, key=repr)
        except _Untestable:
            return None

    def condition(self, span: Span, offsets: Iterable[int], macros: Collection[str]) -> str | None:
        """An `#if` condition for the start of a span, under which it means what it does here.

        It covers the conditionals in the span, around the offsets, and around any definition of the
        unstable macros. It is empty if there are none, and None if no condition could tell.
        """
        start, variants = (span.file, span.start), self._source.variants
        places = [(span.file, each) for each in offsets]
        # New code follows a macro for a floating type, under a test of its own.
        macros = [name for name in macros if not self._source.macros.is_floating_type(name)]
        places += (
            at
            for name in variants.words_in(macros) & variants.unstable
            for at in self.definitions_of(name)
        )
        found = self.within(span) | self.around_all(places)
        inside = {
            (f, c) for f, c in found if f == span.file and span.start <= c.edges[0] < span.end
        }
        outside = found - inside - self.around(start)
        if any(self.facts([each], start) is None for each in outside):
            return None
        in_order = sorted(
            inside | outside, key=lambda each: self._position((each[0], each[1].edges[0]))
        )
        try:
            tests = dict.fromkeys(test for each in in_order for test in self._tests(*each))
        except _Untestable:
            return None
        # `&&` does not keep the preprocessor from reading a macro that only some builds have.
        if any(re.search(r"\w\s*\(", _DEFINED.sub("", test)) for test, _ in [*tests][1:]):
            return None
        return " && ".join(_as_operand(*each) for each in tests)

    def _tests(self, file: str, conditional: Conditional) -> Iterable[tuple[str, bool]]:
        """The conditions that this build evaluates, each with its outcome."""
        if file not in self._source.texts:
            return
        if self._source.inclusions[file] > 1:  # what was skipped is known only of the first
            raise _Untestable
        text = self._texts[file]  # a directive's offset is that of its line
        skipped = [(text.rfind(b"\n", 0, a) + 1, b) for a, b in self._source.inactive(file)]
        if any(start < conditional.edges[0] < end for start, end in skipped):
            return
        for line, (start, end) in zip(conditional.lines, pairwise(conditional.edges), strict=False):
            is_taken = not any(a <= start and end < b for a, b in skipped)
            keyword, _, test = line.partition(" ")
            if keyword.endswith("def"):
                yield f"defined({test})", is_taken != keyword.endswith("ndef")
            elif keyword != "else":
                yield test, is_taken
            if is_taken:
                return

    def _facts_of(self, test: str, holds: bool, first: tuple[int, ...]) -> Iterable[BuildFact]:
        asked = [each[1] or each[2] for each in _DEFINED.finditer(test)]
        rest = _DEFINED.sub("", test)
        if re.search(r"\w\s*\(", rest):  # as in `__has_include(...)`
            raise _Untestable
        for name in asked:
            self._check_settled(name, first)
        if len(asked) == 1 and not rest.strip("()! "):
            yield _is_defined(asked[0], holds == (rest.count("!") % 2 == 0))
        elif asked and not rest.strip("()!&| "):
            text = _DEFINED.sub(lambda each: f"RECOGNIZE_DEFINED({each[1] or each[2]})", test)
            said = f"`#if {test}` {'fails' if holds else 'holds'}"
            yield BuildFact(f"{'!' * (not holds)}({text})", said)
        else:
            yield from (_is_defined(each, self._source.macros.is_defined(each)) for each in asked)
            for name in lexer.identifiers(lexer.encode(rest)):
                yield from self._same_value(name, first, ())

    def _same_value(
        self, name: str, first: tuple[int, ...], seen: tuple[str, ...]
    ) -> Iterable[BuildFact]:
        self._check_settled(name, first)
        match self._source.macros.expansions(name):
            case ():
                yield _is_defined(name, False)
            case (only,) if name not in seen and not {"#", "##", "defined"} & {*only.tokens}:
                test = f"RECOGNIZE_SAME_TEXT(({name}), ({only.text}))"
                yield BuildFact(test, f"{name} is not {only.text}")
                for word in filter(str.isidentifier, only.tokens):
                    yield from self._same_value(word, first, (*seen, name))
            case _:
                raise _Untestable

    def _check_settled(self, name: str, first: tuple[int, ...]) -> None:
        """A macro with parameters, or one that stands for itself, looks undefined to a test."""
        for file, line in self._macro_lines.get(name, ()):
            is_late = file not in self._source.texts or self._position((file, line.offset)) > first
            if is_late or line.has_parameters or line.rest.strip() == name.encode():
                raise _Untestable
        found = self._source.macros.expansions(name)
        is_hidden = any(each.function_like or each.tokens == (name,) for each in found)
        if is_hidden or not name.isidentifier() or name.startswith("__has_"):
            raise _Untestable
        if name in self._called:  # a flag may give it parameters
            raise _Untestable

    def _position(self, place: Place) -> tuple[int, ...]:
        """Positions are ordered as the compiler reads them."""
        return tuple(offset for _, offset in reversed(self._inclusions(place)))

    def _inclusions(self, place: Place) -> list[Place]:
        """The place, the #include that first leads to its file, and so on."""
        chain = [place]
        while (above := self._included_at.get(chain[-1][0])) and above not in chain:
            chain.append(above)
        return chain

    @cached_property
    def _included_at(self) -> dict[str, Place]:
        return {
            each.include.name: (each.source.name, each.location.offset) if each.source else ("", -1)
            for each in reversed(list(self._source.unit.get_includes()))
        }

    @cached_property
    def _called(self) -> set[str]:
        """The words that any build sees before parentheses on the same line."""
        codes = map(lexer.code_only, self._texts.values())
        return {lexer.decode(name) for code in codes for name in _CALLED.findall(code)}

    @cached_property
    def _macro_lines(self) -> dict[str, list[tuple[str, lexer.MacroLine]]]:
        found: dict[str, list[tuple[str, lexer.MacroLine]]] = {}
        for file, text in self._texts.items():
            for each in lexer.macro_lines(text):
                found.setdefault(each.name, []).append((file, each))
        return found


def _as_operand(test: str, holds: bool) -> str:
    return "!" * (not holds) + (test if _DEFINED.fullmatch(test) else f"({test})")


def _is_defined(name: str, holds: bool) -> BuildFact:
    test = f"{'!' * (not holds)}RECOGNIZE_DEFINED({name})"
    return BuildFact(test, f"{name} is {'not ' * holds}defined")


def _holds_only_pragmas(conditional: Conditional, text: bytes) -> bool:
    code = lexer.code_only(text)[conditional.edges[0] : conditional.edges[-1]]
    return not re.sub(rb"#\s*(if|el|endif|pragma)(.*\\\r?\n)*.*", b"", code).strip()
