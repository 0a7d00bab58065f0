"""The outlines of a file's functions, and of the functions in its headers that those reach."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from recognizer.base import limits
from recognizer.base.files import display_path
from recognizer.frontend import attributes, lexer, libclang, markers, templates
from recognizer.frontend.categories import binds_a_temporary
from recognizer.frontend.functions import CONTAINERS, FUNCTIONS
from recognizer.frontend.host_accesses import Effects, Use, is_one_argument
from recognizer.frontend.lexer import Directive
from recognizer.frontend.libclang import Cursor, children, kind, operands, referenced
from recognizer.frontend.memory_kinds import is_automatic, kinds_of, owner_symbol, shape
from recognizer.frontend.pragmas import pragma_of
from recognizer.frontend.sizes import bare, function_name
from recognizer.frontend.source import Source
from recognizer.frontend.types import is_reference
from recognizer.ir.outline import ANY_KIND, BuildOutline, FunctionOutline, HostAccess, Outline
from recognizer.ir.summary import Symbol, shared_symbol

_KINDS: dict[str, Any] = {"COMPOUND_STMT": "block", "IF_STMT": "if", "SWITCH_STMT": "switch"}
_KINDS |= dict.fromkeys(("FOR_STMT", "WHILE_STMT", "DO_STMT", "CXX_FOR_RANGE_STMT"), "loop")
_JUMPS = {"BREAK_STMT": "break", "CONTINUE_STMT": "continue", "RETURN_STMT": "return"}
_JUMPS |= {"GOTO_STMT": "goto"}
_LABELS = {"LABEL_STMT", "CASE_STMT", "DEFAULT_STMT"}
_CLOSED = {"COMPOUND_STMT", "DECL_STMT", "NULL_STMT", "CXX_TRY_STMT", "CXX_CATCH_STMT"}
"""The statements whose extent includes their last token."""
_ADDRESSED = re.compile(rb"(?<!&)&(?![&=])[\s(]*((?:\w+(?:\[[^]]*\])*\s*(?:\.|->)\s*)*\w+)")
_DEFINED = re.compile(rb"\b(\w+)\s*\([^;{}]*\)[^;{}]*\{|define\s+(\w+)")
_RANGES = re.compile(r"(const )?std::(vector<(?!bool)|array<)")


def names_defined_in(code: bytes) -> set[str]:
    """The functions and macros that a text may define. This needs no parse."""
    return {(each[1] or each[2]).decode() for each in _DEFINED.finditer(code)}


def build_outline(
    top_level: Sequence[Cursor], source: Source, path: str, cxx: bool, weak: frozenset[str]
) -> BuildOutline:
    exposed, waiting = set[Symbol](), list[Cursor]()
    for each in _declarations(top_level):
        if kind(each) in ("VAR_DECL", "FIELD_DECL"):
            for value in operands(each):
                Effects(source, cxx, exposed, waiting).visit(value, _use_by(each.type))
        elif kind(each) in FUNCTIONS and libclang.place_of(each)[0] == path:
            waiting += [each] * (not (cxx and templates.is_pattern(each)))
    found: dict[str, FunctionOutline | None] = {}
    while waiting:
        function = waiting.pop().get_definition()
        if function is not None and (name := function_name(function)) not in found:
            file = libclang.place_of(function)[0]
            is_own = file in source.texts and not libclang.in_system_header(function)
            outliner = _Outliner(source, file, cxx, exposed, waiting) if is_own else None
            found[name] = outliner.function(function, path) if outliner else None
    skipped = b";".join(lexer.code_only(text) for _, _, text in source.skipped_parts)
    unread = [skipped, *(lexer.code_only(t) for f, t in source.texts.items() if cxx and f != path)]
    for word in (
        w for code in unread for p in _ADDRESSED.findall(code) for w in lexer.identifiers(p)
    ):
        exposed.update(shared_symbol(word, is_field) for is_field in (False, True))
    functions = tuple(filter(None, found.values()))
    return BuildOutline(functions, frozenset(exposed), weak.union(names_defined_in(skipped)), cxx)


def _declarations(cursors: Sequence[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        yield from _declarations(children(cursor)) if kind(cursor) in CONTAINERS else [cursor]


def _use_by(type: libclang.ClangType) -> Use:
    return "address" if is_reference(type) else "read"


class _Outliner:
    """For one function."""

    def __init__(
        self, source: Source, file: str, cxx: bool, exposed: set[Symbol], functions: list[Cursor]
    ) -> None:
        self._source, self._file, self._cxx = source, file, cxx
        self._code = lexer.code_only(source.texts[file])
        self._effects = partial(Effects, source, cxx, exposed, functions)
        self._result: Use = "read"
        self._directives: list[Directive] = []

    def function(self, cursor: Cursor, path: str) -> FunctionOutline | None:
        parts, span = children(cursor), self._source.span(cursor)
        if not parts or kind(parts[-1]) != "COMPOUND_STMT" or attributes.unmodelled(cursor):
            self._effects().unknown(cursor, "")
            return None
        for initializer in operands(cursor):
            self._effects().unknown(initializer, "")
        self._result = _use_by(cursor.result_type)
        self._directives = list(lexer.directives(self._code, span.start, span.end))
        try:
            body = self._statement(parts[-1], not libclang.starts_in_macro(parts[-1]))
        except limits.Excesses:
            self._effects().unknown(cursor, "")
            return None
        finally:
            libclang.forget_children(cursor)
        parameters = [each for each in cursor.get_arguments() if not is_reference(each.type)]
        declares = tuple((owner_symbol(p), p.spelling, kinds_of(p.type, True)) for p in parameters)
        body = replace(body, form=None, declares=declares)
        if markers.has_generated_code(self._source.raw(span)):
            body = replace(body, obstacle="was rewritten by an earlier run", is_sealed=True)
        is_constant = re.search(rb"(?i)const_?(expr|eval)", self._code[span.start : body.start])
        is_shared = libclang.is_of_an_instance(cursor) or libclang.starts_in_macro(parts[-1])
        return FunctionOutline(
            function_name(cursor),
            cursor.spelling,
            display_path(self._file),
            body,
            is_public=cursor.linkage.name == "EXTERNAL",
            is_editable=self._file == path and not (is_shared or is_constant),
        )

    def _statement(self, cursor: Cursor, is_whole: bool) -> Outline:
        """If it `is_whole`, it shares no macro with the text around it."""
        name = kind(cursor)
        if name == "UNEXPOSED_STMT" and len(children(cursor)) == 1:  # it has an attribute
            return self._statement(children(cursor)[0], is_whole)
        start, end = self._extent(cursor)
        is_whole &= name in _CLOSED or self._code[end - 1 : end] in (b";", b"}")
        if libclang.is_expression(cursor):
            found = replace(self._expression(cursor, "read"), form=None)
        elif name == "DECL_STMT":
            found = self._declaration(cursor, is_whole)
        else:
            found = self._compound(cursor, is_whole)
        form: Any = "declaration" if name == "DECL_STMT" else "statement"
        found = replace(found, start=start, end=end, form=form if is_whole else None)
        return self._with_text(self._with_pragmas(found) if found.kind == "loop" else found)

    def _extent(self, cursor: Cursor) -> tuple[int, int]:
        span = self._source.span(cursor)
        if span.file != self._file:
            raise limits.TooComplex("it includes a file")
        if kind(cursor) == "UNEXPOSED_STMT" and len(children(cursor)) == 1:
            return self._extent(children(cursor)[0])
        if kind(cursor) in _CLOSED:
            return span.start, span.end
        if kind(cursor) in (*_KINDS, *_LABELS) and kind(cursor) != "DO_STMT":
            return span.start, self._extent(children(cursor)[-1])[1]
        after = lexer.skip_blank(self._code, span.end)
        return span.start, after + 1 if self._code[after : after + 1] == b";" else span.end

    def _at(self, cursor: Cursor, **fields: Any) -> Outline:
        span = self._source.span(cursor)
        return Outline(
            start=span.start, end=span.end, line=span.line, end_line=span.end_line, **fields
        )

    def _expression(self, cursor: Cursor, use: Use) -> Outline:
        effects = self._effects()
        effects.visit(cursor, use)
        text, value = self._source.own_text(cursor), bare(cursor)
        is_scalar = all(shape(each.type) in ("number", "pointer") for each in (cursor, value))
        is_plain = text is not None and "{" not in text and is_one_argument(text)
        is_converted = kind(value) == "CALL_EXPR" and value.spelling.startswith("operator ")
        return self._at(
            cursor,
            form="value" if use == "read" and is_scalar and is_plain and not is_converted else None,
            accesses=tuple(effects.accesses),
            calls=tuple(effects.calls),
            library_calls=tuple(effects.library_calls),
            obstacle=effects.obstacle,
            is_pinned=effects.is_pinned,
        )

    def _declaration(self, cursor: Cursor, is_whole: bool) -> Outline:
        parts, declares, obstacle = list[Outline](), [], None
        for each in children(cursor):
            first = libclang.initializer(each) if kind(each) == "VAR_DECL" else None
            for value in operands(each):
                is_first = first is not None and value.hash == first.hash
                found = self._expression(value, _use_by(each.type) if is_first else "read")
                is_constant = not (is_first and is_automatic(each))
                parts.append(found if is_whole and not is_constant else replace(found, form=None))
            if kind(each) == "VAR_DECL":
                is_plain = is_reference(each.type) or not self._cxx or each.type.is_pod()
                if not is_plain or attributes.unmodelled(each) or binds_a_temporary(each):
                    obstacle = f"declares {each.spelling}, which runs code at the end of its scope"
                elif is_automatic(each) and not is_reference(each.type):
                    declares.append((owner_symbol(each), each.spelling, kinds_of(each.type)))
            elif kind(each) == "UNEXPOSED_DECL":
                self._effects().unknown(each, obstacle := "declares a structured binding")
        return self._at(cursor, parts=tuple(parts), declares=tuple(declares), obstacle=obstacle)

    def _compound(self, cursor: Cursor, is_whole: bool) -> Outline:
        name, inner = kind(cursor), children(cursor)
        found = self._at(cursor, kind=_KINDS.get(name, "plain"), jump=_JUMPS.get(name))
        match name:
            case "COMPOUND_STMT" | "CXX_TRY_STMT":
                head, body = [], inner
            case "DO_STMT":
                head, body = inner[1:], inner[:1]
            case "IF_STMT":
                head, body = inner[:1], inner[1:]
            case "RETURN_STMT":
                head, body = inner, []
            case _ if name in _KINDS or name == "CXX_CATCH_STMT":
                head, body = inner[:-1], inner[-1:]
            case _:
                head, body = [], inner[-1:] if name in _LABELS else []
        if not (name in _KINDS or name in _JUMPS or name in _LABELS or name == "NULL_STMT"):
            found = replace(found, obstacle="holds `try`, `asm` or the like")
            if not body:
                self._effects().unknown(cursor, "")
        if (
            name != "FOR_STMT"
            and head
            and body
            and self._has_a_first_statement(found, head, body[0])
        ):
            self._effects().unknown(cursor, "")
            return replace(found, obstacle="has a statement in its parentheses", is_sealed=True)
        if name == "CXX_FOR_RANGE_STMT":
            found, head = self._range(found, cursor, head), []
        elif found.kind == "loop" and name != "DO_STMT":
            found = _with_limit(found, cursor, self._source)
        heads = [self._head(each, self._result if found.jump else "read") for each in head]
        heads = heads if is_whole else [replace(each, form=None) for each in heads]
        arms = [
            replace(
                self._statement(each, is_whole and is_apart), is_arm=found.kind in ("if", "switch")
            )
            for each, is_apart in zip(body, self._are_apart(cursor, head, body), strict=True)
        ]
        return replace(found, parts=(*heads, *arms), is_pinned=name in _LABELS)

    def _has_a_first_statement(self, found: Outline, head: list[Cursor], body: Cursor) -> bool:
        """As in `if (a; b)`, where libclang hides it or lists it like the test."""
        declares = found.kind in ("if", "switch") and kind(head[0]) == "VAR_DECL"
        return declares or b";" in self._code[found.start : self._source.span(body).start]

    def _head(self, cursor: Cursor, use: Use) -> Outline:
        if libclang.is_expression(cursor):
            return self._expression(cursor, use)
        if kind(cursor) == "DECL_STMT":
            return self._declaration(cursor, not libclang.starts_in_macro(cursor))
        self._effects().unknown(cursor, "")
        return self._at(cursor, obstacle=f"declares {cursor.spelling} in a test")

    def _range(self, found: Outline, loop: Cursor, head: list[Cursor]) -> Outline:
        variable, values = head[0], head[-1]
        effects, type = self._effects(), values.type.get_canonical()
        is_flat = shape(type) == "array" or _RANGES.match(type.spelling)
        if len(head) != 2 or kind(variable) != "VAR_DECL" or not is_flat:
            effects.unknown(loop, "")
            return replace(found, obstacle="walks a range that is not an array or a vector")
        part = self._expression(values, "address")
        is_object = kind(bare(values)) in ("DECL_REF_EXPR", "MEMBER_REF_EXPR")
        is_copy = not is_reference(variable.type)
        is_plain = variable.type.is_pod() if is_copy else not binds_a_temporary(variable)
        return replace(
            found,
            accesses=part.accesses + (HostAccess(ANY_KIND, False),) * is_copy,
            declares=((owner_symbol(variable), variable.spelling, ANY_KIND),) * is_copy,
            obstacle=None
            if is_object and is_plain and not part.calls and not part.obstacle
            else "makes a temporary range or copy",
        )

    def _are_apart(self, parent: Cursor, head: list[Cursor], body: list[Cursor]) -> Iterator[bool]:
        """For each statement, whether it shares no macro with its parent or its neighbours."""
        start, end = self._extent(parent)
        spans = [self._source.span(each) for each in head if kind(parent) != "DO_STMT"]
        before = max([start + 1, *(each.end for each in spans)])
        is_closed = kind(parent) in _CLOSED or kind(parent) == "DO_STMT"
        extents = [(0, before), *map(self._extent, body), (end - is_closed, 0)]
        gaps = [one[1] <= other[0] for one, other in pairwise(extents)]
        for at, each in enumerate(body):
            is_extra = at + 1 < len(body) and kind(body[at + 1]) == "NULL_STMT"
            yield gaps[at] and (gaps[at + 1] or is_extra) and kind(each) != "CXX_CATCH_STMT"

    def _with_pragmas(self, loop: Outline) -> Outline:
        """A loop takes in its pragmas, with any conditionals that hold nothing else."""
        edge, start, depth, pragmas = loop.start, loop.start, 0, []
        for each in reversed([each for each in self._directives if each.start < edge]):
            pragma, depth = pragma_of(each), depth - each.nesting
            is_own = pragma.is_loop_hint or each.nesting or (each.is_alternative and depth)
            if self._code[each.end : edge].strip() or depth < 0 or not is_own:
                break
            edge = each.start
            pragmas += [pragma] * pragma.is_loop_hint
            start = edge if depth == 0 and pragmas else start
        return replace(loop, start=start, is_sealed=any(each.is_a("omp") for each in pragmas))

    def _with_text(self, found: Outline) -> Outline:
        """Adds what the text outside its parts may hide from this build."""
        inner = [each for each in found.parts if each.form != "value" and each.start < each.end]
        inner = sorted(
            inner if found.kind != "plain" or found.is_pinned else [], key=lambda p: p.start
        )
        inner = [each for each in inner if each.form or each.kind != "plain"]
        edges = [found.start, *(at for each in inner for at in (each.start, each.end)), found.end]
        own = list(zip(edges[::2], edges[1::2], strict=True))
        first = lexer.line_starts(self._source.texts[self._file])[found.line - 1]
        lines = [
            d
            for d in self._directives
            if d.start >= first and any(a <= d.start < b for a, b in own)
        ]
        uses = (u for a, b in own for u in self._source.macros.uses_in(self._file, a, b))
        words = {w for use in uses for w in lexer.identifiers(self._code[use.start : use.end])}
        words.update(*(re.findall(r"\b_Pragma\b", lexer.decode(self._code[a:b])) for a, b in own))
        variants = self._source.variants
        hidden = words & variants.with_users({"_Pragma", "__pragma"}) if words else set()
        is_dropped = "assert" in words and not any(
            "assert_fail" in name for each in found.walk() for name in each.library_calls
        )
        for name in sorted(
            hidden | (words & variants.varying) | ({"assert"} if is_dropped else set())
        )[:1]:
            obstacle = f"uses {name}, which another build may expand differently"
            found = replace(found, obstacle=found.obstacle or obstacle)
        inside = [
            each.nesting for each in self._directives if found.start <= each.start < found.end
        ]
        is_balanced = sum(inside) == 0 and all(sum(inside[:at]) >= 0 for at in range(len(inside)))
        parts = sorted((*found.parts, *map(self._directive, lines)), key=lambda each: each.start)
        is_shared = any(pragma_of(each).is_a("omp", "acc") for each in lines)
        return replace(
            found,
            parts=tuple(parts),
            form=found.form if is_balanced else None,
            is_sealed=found.is_sealed or is_shared or bool(hidden),
        )

    def _directive(self, directive: Directive) -> Outline:
        line = lexer.line_at(self._code, directive.start)
        is_inert = pragma_of(directive).is_a(
            "scop", "endscop", "GCC diagnostic", "clang diagnostic"
        )
        return Outline(
            kind="directive",
            start=directive.start,
            end=directive.end,
            line=line,
            end_line=line,
            obstacle=None if is_inert else f"holds `#{directive.keyword}`",
        )


def _with_limit(found: Outline, loop: Cursor, source: Source) -> Outline:
    """The limit must be a name or a number that the loop's head neither declares nor sets."""
    tests = [bare(each) for each in children(loop)[:-1] if kind(bare(each)) == "BINARY_OPERATOR"]
    while tests and any(libclang.binary_operator(each) == "&&" for each in tests):
        tests = [
            bare(part)
            for each in tests
            for part in (operands(each) if libclang.binary_operator(each) == "&&" else [each])
            if kind(bare(part)) == "BINARY_OPERATOR"
        ]
    for test in (each for each in tests if libclang.binary_operator(each) in ("<", "<=", "!=")):
        counter, limit = map(bare, operands(test))
        if kinds_of(limit.type) != {"integer"} or kind(counter) != "DECL_REF_EXPR":
            continue
        value, text = libclang.evaluate(limit), source.text(source.span(limit))
        before = source.texts[source.span(loop).file][found.start : source.span(test).start]
        named = referenced(limit) if kind(limit) == "DECL_REF_EXPR" else None
        is_plain = re.fullmatch(r"\w+", text) and (value is not None or named is not None)
        is_usable = is_plain and text not in lexer.identifiers(before)
        is_usable = (
            is_usable
            and not libclang.starts_in_macro(test)
            and source.span(limit).start > source.span(counter).start
        )
        trips = value if isinstance(value, int) else None
        return replace(found, trips=trips, limit=text if is_usable else None)
    return found
