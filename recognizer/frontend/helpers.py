"""A function as its callers may rely on it: in this build's form, under this build's conditions."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from recognizer.frontend import lexer, libclang
from recognizer.frontend.branches import Branches, Placed
from recognizer.frontend.libclang import Cursor, Place, place_of
from recognizer.frontend.lookup import Lookup
from recognizer.frontend.mathematics import is_in_c
from recognizer.frontend.pragmas import Pragma, pragma_of
from recognizer.frontend.source import Source
from recognizer.ir.statements import (
    Assumption,
    BuildFact,
    Function,
    LoopStmt,
    Span,
    all_loops,
    assigned,
    declared,
    mentioned,
    unconditional,
)
from recognizer.ir.types import Type

_PLAIN_CLAUSES = {"omp", "parallel", "for", "simd", "aligned", "simdlen", "safelen", "collapse"}
_PLAIN_CLAUSES |= {"reduction", "private", "shared", "default", "schedule", "num_threads", "if"}
_NO_PRAGMA = re.compile(rb"^(?![ \t]*#\s*pragma\s+omp).*", re.M)
_MATH_HEADER = re.compile(rb"#\s*include\s*<\w*(?:math|complex|stdlib)\b")


class Helpers:
    def __init__(self, source: Source, lookup: Lookup) -> None:
        self._source = source
        self._lookup = lookup
        self.branches = Branches(source)

    def as_built(self, function: Function, cursor: Cursor | None, is_exported: bool) -> Function:
        """It is not `portable` if no test could tell that a build has this form.

        A lambda has no cursor. For one that `is_exported`, the conditionals around it count too.
        """
        span = function.span
        if span.file not in self._source.texts or not function.portable:
            return function
        text = self._active_text(span)
        words = set(lexer.identifiers(text[text.find(b"{") :]))
        if self._redefines_macros(span, words) or not _has_plain_directives(function, text):
            return replace(function, portable=False)
        start, variants = (span.file, span.start), self._source.variants
        unstable = variants.words_in(words & variants.unstable) & variants.unstable
        rivals = [at for name in unstable for at in self.branches.definitions_of(name)]
        rivals += [] if cursor is None else self._other_definitions(cursor.spelling)
        around = self.branches.around(start)
        pinned = self.branches.within(span) | (around if is_exported else set())
        for rival in rivals:  # a branch that holds both is taken wherever the function is called
            apart = (each for each in self.branches.around(rival) if _parts(each, start, rival))
            pinned.update(self.branches.around(rival) - around, apart)
        uses = [start] if cursor is None else [start, place_of(cursor.canonical)]
        if (facts := self._facts(span, pinned, around - pinned, uses)) is None:
            return replace(function, portable=False)
        assumptions = (*_not_about_locals(function), *((span, each) for each in facts))
        has_directives = b"#" in lexer.code_only(self._source.raw(span))
        body = unconditional(function.body) if has_directives else function.body
        return replace(function, body=body, assumptions=assumptions)

    def same_callee(self, callee: Cursor, use: Cursor) -> list[BuildFact] | None:
        """The facts under which a name leads to this function, which has rivals under `#if`."""
        if not (places := self._lookup.places_of(callee)):
            return None
        shared = self.branches.around(place_of(use))
        pinned = self.branches.around_all(places) - shared
        definition = callee.get_definition()
        span = self._source.span(callee if definition is None else definition)
        return self._facts(span, pinned, shared, [place_of(callee.canonical)]) if pinned else None

    def _facts(
        self, span: Span, pinned: set[Placed], shared: set[Placed], uses: list[Place]
    ) -> list[BuildFact] | None:
        facts = self.branches.facts(pinned, *uses) if pinned else []
        return None if facts and self._names_optional(span, shared) else facts

    def _other_definitions(self, name: str) -> list[Place]:
        """Where text that only other builds see seems to define the name."""
        word = re.escape(name.encode())
        other = re.compile(rb"\b%s\s*\([^;{}]*\)[^;{}]*\{|define\s+%s\b" % (word, word))
        parts = (each for each in self._source.skipped_parts if name.encode() in each[2])
        return [
            (file, start + found.start())
            for file, start, text in parts
            for found in other.finditer(lexer.code_only(text))
        ]

    def _active_text(self, span: Span) -> bytes:
        """Without comments, and with what this build skips blanked, but for OpenMP's pragmas."""
        code = bytearray(lexer.code_only(self._source.raw(span)))
        for start, end in self._source.inactive(span.file):
            first, last = max(start - span.start, 0), max(end - span.start, 0)
            code[first:last] = _NO_PRAGMA.sub(lambda line: b" " * len(line[0]), code[first:last])
        return bytes(code)

    def _redefines_macros(self, span: Span, words: set[str]) -> bool:
        """Whether a word may mean something else at a call, within one build."""
        macros, variants = self._source.macros, self._source.variants
        constants = [each.name for each in macros.reachable(words) if not each.function_like]
        # A word that is a macro somewhere, but was not one here, may be one at the call.
        unexpanded = words - macros.names_used(span.file, span.start, span.end)
        return (
            any(len(macros.definitions(word)) > 1 for word in words)
            or len(set(constants)) < len(constants)
            or bool(variants.undefined & {*constants})
            or any(not d.function_like for word in unexpanded for d in macros.definitions(word))
        )

    def _names_optional(self, span: Span, shared: Collection[Placed]) -> bool:
        """Whether a copy of its body may name something that a build with the caller lacks."""
        macros, spans, seen = self._source.macros, [span], set[str]()
        for each in spans:
            words = set(lexer.identifiers(self._active_text(each)))
            words.update(*(d.tokens for d in macros.reachable(words)))
            for word in words - seen:
                found = self._lookup.declarations.get(word, [])
                places = [place_of(c) for c in found if not _is_always_inlined(c)]
                if each == span:  # its own name is the caller's too
                    places = [at for at in places if not _holds(span, at)]
                if any(not d.function_like for d in macros.definitions(word)):
                    places += self.branches.definitions_of(word)
                places += self._math_headers() if is_in_c(word) else []
                if places and all(self._may_be_absent(word, at, shared) for at in places):
                    return True
                bodies = (c for c in found if _is_function(c) and c.is_definition())
                spans += map(self._source.span, bodies)
            seen |= words
        return False

    def _may_be_absent(self, word: str, place: Place, shared: Collection[Placed]) -> bool:
        """It is not under `#ifndef` of its own name, or if every branch declares it."""

        def has_it(file: str, edges: tuple[int, ...], lines: tuple[str, ...]) -> bool:
            text = self._source.conditions.texts[file]
            arms = (lexer.identifiers(text[a:b]) for a, b in pairwise(edges))
            is_complete = lines[-2].startswith("else") and all(word in each for each in arms)
            return is_complete or lines[0] == f"ifndef {word}"

        around = self.branches.around(place).difference(shared)
        return not all(has_it(file, each.edges, each.lines) for file, each in around)

    def _math_headers(self) -> list[Place]:
        texts = self._source.texts.items()
        return [(file, at.start()) for file, text in texts for at in _MATH_HEADER.finditer(text)]


def _not_about_locals(function: Function) -> list[tuple[Span, Assumption]]:
    """Its conditionals settle the types of its own variables, which a caller cannot name."""
    own = declared(function.body)
    names = {each.name for each in own} - {each.name for each in mentioned(function.body) - own}
    tests = {f"__typeof__({name})" for name in names}
    return [
        (span, each)
        for span, each in function.assumptions
        if not (isinstance(each, Type) and each.alias in tests)
    ]


def _parts(placed: Placed, one: Place, other: Place) -> bool:
    """Whether the two places are not known to be in one branch of it."""
    file, conditional = placed
    is_here = one[0] == other[0] == file
    return not is_here or conditional.branch(one[1]) != conditional.branch(other[1])


def _holds(span: Span, place: Place) -> bool:
    return place[0] == span.file and span.start <= place[1] < span.end


def _is_function(declaration: Cursor) -> bool:
    return libclang.type_kind(declaration.type).startswith("FUNCTION")


def _is_always_inlined(declaration: Cursor) -> bool:
    """Only a function of numbers may stay a call in new code."""
    types = (each.type.get_canonical() for each in declaration.get_arguments())
    others = ("POINTER", "LVALUEREFERENCE", "RECORD", "VECTOR", "INCOMPLETEARRAY", "CONSTANTARRAY")
    return _is_function(declaration) and any(libclang.type_kind(each) in others for each in types)


def _has_plain_directives(function: Function, text: bytes) -> bool:
    """Whether it has only conditionals, and pragmas without which it computes the same."""
    lines = [each for each in lexer.directives(text) if not (each.nesting or each.is_alternative)]
    return all(_is_only_a_hint(pragma_of(each), function) for each in lines)


def _is_only_a_hint(pragma: Pragma, function: Function) -> bool:
    if not pragma.is_loop_hint or not pragma.is_a("omp"):
        return pragma.is_loop_hint
    if not _PLAIN_CLAUSES.issuperset(pragma.words):
        return False
    if not pragma.shares_iterations and not pragma.arguments("private"):
        return True
    # What threads set in their own copies must not be read afterwards.
    sums = {name for each in pragma.arguments("reduction") if each[0] == "+" for name in each}
    body = unconditional(function.body)
    for at, statement in enumerate(body):
        changed = assigned((statement,)) - declared((statement,))
        later = mentioned(body[at + 1 :] if isinstance(statement, LoopStmt) else ())
        is_nested = not isinstance(statement, LoopStmt) and bool(all_loops((statement,)))
        if any(
            v.name not in sums and (is_nested or v in later or v.storage == "global")
            for v in changed
        ):
            return False
    return True
