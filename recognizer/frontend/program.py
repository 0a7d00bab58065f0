"""Finding a file's functions, and lowering those that are needed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from recognizer import text as lexer
from recognizer.frontend import libclang
from recognizer.frontend.expressions import Expressions
from recognizer.frontend.libclang import Cursor, children, kind
from recognizer.frontend.macros import Macros
from recognizer.frontend.names import taken_names
from recognizer.frontend.parse import is_cxx, parse, read_source
from recognizer.frontend.scope import Scope, key_of, qualified_name
from recognizer.frontend.source import Source
from recognizer.frontend.statements import Statements
from recognizer.frontend.types import Types, is_reference
from recognizer.ir.expressions import Expr, Unknown, Variable, address_of
from recognizer.ir.program import Program
from recognizer.ir.statements import (
    Block,
    Function,
    Jump,
    Span,
    map_blocks,
    mentioned,
    outermost_loops,
)
from recognizer.ir.types import OTHER, pointer_to

_METHODS = {"CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION"}
_FUNCTIONS = _METHODS | {"FUNCTION_DECL"}
_CONTAINERS = {"NAMESPACE", "CLASS_DECL", "STRUCT_DECL", "UNION_DECL", "LINKAGE_SPEC"}
_CONTAINERS |= {"UNEXPOSED_DECL", "FRIEND_DECL"}
_LOOP_WORDS = {"for", "while", "do"}


def load(path: str, text: bytes, flags: Sequence[str]) -> Program:
    """Parse the text as the contents of the path. Any error in it is a `RecognizeError`."""
    unit = parse(path, text, flags)
    everything = children(unit.cursor)
    own = [cursor for cursor in everything if not libclang.in_system_header(cursor)]
    files = {cursor.location.file.name for cursor in own if cursor.location.file}
    texts = {file: read_source(file) for file in sorted(files - {path})} | {path: text}
    macros = Macros((c for c in own if kind(c).startswith("MACRO_")), texts)
    functions = _Functions(Source(unit, texts, macros), is_cxx(path, flags), own)
    return Program(
        path,
        texts,
        functions.with_loops(),
        functions.lower,
        functions.mentioning,
        cache(lambda: taken_names(everything, macros)),
        macros.pragmas(),
        macros.unstable,
    )


def _definitions(cursors: list[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if kind(cursor) in _FUNCTIONS and cursor.is_definition():
            yield cursor
        elif kind(cursor) in _CONTAINERS:
            yield from _definitions(children(cursor))


class _Functions:
    def __init__(self, source: Source, cxx: bool, top_level: list[Cursor]) -> None:
        self._source = source
        self._types = Types(source)
        self._cxx = cxx
        self._cursors = {key_of(cursor): cursor for cursor in _definitions(top_level)}
        self._written = list(self._cursors)
        self._declarations = Counter(key_of(c) for c in top_level if kind(c) == "FUNCTION_DECL")
        self._lambdas: list[Function] = []
        self._words = cache(self._words_of)
        self._skipped = cache(lambda file: libclang.skipped_ranges(source.unit, file))
        self.lower = cache(self._lower)

    def with_loops(self) -> tuple[Function, ...]:
        macros = self._source.macros
        loops = cache(lambda word: word in _LOOP_WORDS or macros.expands_to(word, _LOOP_WORDS))
        found = [self.lower(key) for key in self._written if any(map(loops, self._words(key)))]
        return tuple(f for f in found + self._lambdas if f and any(outermost_loops(f.body)))

    def mentioning(self, name: str) -> tuple[Function, ...]:
        found = (self.lower(key) for key in self._written if name in self._words(key))
        return tuple(function for function in found if function)

    def _raw(self, span: Span) -> bytes:
        return self._source.texts.get(span.file, b"")[span.start : span.end]

    def _words_of(self, key: int) -> set[str]:
        return set(lexer.identifiers(self._raw(self._source.span(self._cursors[key]))))

    def _register(self, callee: Cursor) -> int | None:
        definition = callee.get_definition()
        if definition is None or self._source.span(definition).file not in self._source.texts:
            return None
        key = key_of(definition)
        self._cursors.setdefault(key, definition)
        return key if self._cursors[key] == definition else None

    def _lower(self, key: int) -> Function | None:
        cursor = self._cursors[key]
        this = None
        if kind(cursor) in _METHODS and not cursor.is_static_method():
            owner = self._types.of(cursor.semantic_parent.type)
            this = Variable("this", pointer_to(owner), key, "parameter")
        return self._function(cursor, list(cursor.get_arguments()), key, this)

    def _function(
        self, cursor: Cursor, formal: list[Cursor], key: int, this: Variable | None
    ) -> Function | None:
        parts = children(cursor)
        if not parts or kind(parts[-1]) not in ("COMPOUND_STMT", "CXX_TRY_STMT"):
            return None
        scope = Scope(self._source, self._types, self._cxx, self._register, this)
        parameters = tuple(map(scope.declare, formal))
        body = Statements(Expressions(scope, lambda inner: self._lambda(inner, this))).lower(
            parts[-1]
        )
        if is_reference(cursor.result_type):
            body = _returning_addresses(body)
        span = self._source.span(cursor)
        words = set(lexer.identifiers(self._raw(span)))
        conditional = any(lexer.directives(lexer.code_only(self._raw(span))))
        macros = self._source.macros
        redefined = any(len(macros.definitions(w)) > 1 or w in macros.unstable for w in words)
        return Function(
            qualified_name(cursor) or "lambda",
            key,
            (this, *parameters) if this else parameters,
            body,
            span,
            private=cursor.linkage.name == "INTERNAL" and kind(cursor) == "FUNCTION_DECL",
            declarations=self._declarations[key],
            portable=not conditional and not redefined,
            hidden_names=self._hidden_names(span),
        )

    def _lambda(self, cursor: Cursor, this: Variable | None) -> Expr:
        """A lambda's body is a function of its own, to which its captures are as globals."""
        formal = [part for part in children(cursor) if kind(part) == "PARM_DECL"]
        function = self._function(cursor, formal, cursor.location.int_data, this)
        if function is None:
            return Unknown("a lambda", (), OTHER)
        self._lambdas.append(function)
        captures = [v for v in mentioned(function.body) if v.storage == "global"]
        return Unknown("a lambda", tuple(sorted(captures, key=lambda v: v.key)), OTHER)

    def _hidden_names(self, span: Span) -> frozenset[str]:
        text = self._source.texts.get(span.file, b"")
        ranges = [(a, b) for a, b in self._skipped(span.file) if span.start < a < span.end]
        macros = self._source.macros
        for use in macros.uses_in(span.file, span.start, span.end):
            if re.search("assert", use.name, re.I) or use.name in macros.unstable:
                ranges.append((use.start, use.end))
        pragma = re.compile(rb"^[ \t]*#[ \t]*pragma(?:.*\\\r?\n)*.*", re.M)
        words = [w for a, b in ranges for w in lexer.identifiers(pragma.sub(b"", text[a:b]))]
        return frozenset(words).union(*(each.tokens for each in macros.reachable(words)))


def _returning_addresses(block: Block) -> Block:
    return tuple(
        Jump(each.keyword, address_of(each.value), each.span)
        if isinstance(each, Jump) and each.value
        else map_blocks(each, _returning_addresses)
        for each in block
    )
