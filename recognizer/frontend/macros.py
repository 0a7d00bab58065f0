"""The project's macros: what they are made of, and where they are used."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate

from recognizer.frontend import lexer, libclang
from recognizer.frontend.conditionals import conditionals
from recognizer.frontend.libclang import Cursor, Place, end_of, place_of, start_of
from recognizer.frontend.mathematics import precisions_of

_TYPE_WORDS = {"float", "double", "long", "int", "short", "char", "signed", "unsigned", "const"}
_TYPE_WORDS |= {"restrict", "register", "static", "inline", "sizeof", "complex", "_Complex"}
_INERT = re.compile(
    rb"^[ \t]*#[ \t]*define[ \t]+(\w+)\([^)]+\)"
    rb"(?:[ \t(){};0]|\\\r?\n|void|do|while|false|(?<=\(void\)) ?sizeof ?\([^)]*)*\r?$",
    re.M,
)
_SUFFIXING = re.compile(rb"(\w+)\)(?:\1(?:##[fFlL])?|\(\1(?:##[fFlL])?\))")
"""A macro that only gives a number its suffix means that number in every build."""
_UNDEF = re.compile(rb"#[ \t]*undef[ \t]+(\w+)")


@dataclass(frozen=True)
class Definition:
    name: str
    function_like: bool
    tokens: tuple[str, ...]
    places: tuple[Place, ...]

    @property
    def is_closed(self) -> bool:
        """Whether it is one token or all in parentheses, and so always one operand."""
        depths = list(accumulate((t == "(") - (t == ")") for t in self.tokens))
        return len(depths) == 1 or (len(depths) > 1 and all(depths[:-1]))


@dataclass(frozen=True)
class Use:
    name: str
    start: int
    end: int


class Macros:
    def __init__(
        self, cursors: Iterable[Cursor], everything: list[Cursor], texts: Mapping[str, bytes]
    ) -> None:
        """`cursors` are the project's macros and their uses; `everything` has the system's too."""
        self._texts = texts
        self._everything = everything
        self._cursors: dict[str, list[Cursor]] = defaultdict(list)
        self._uses: dict[str, dict[int, Use]] = defaultdict(dict)
        self._outermost: dict[str, list[Use]] = defaultdict(list)
        for cursor in cursors:
            if libclang.kind(cursor) == "MACRO_DEFINITION":
                self._cursors[cursor.spelling].append(cursor)
                continue
            file, start = start_of(cursor)
            use = self._uses[file][start] = Use(cursor.spelling, start, end_of(cursor)[1])
            outermost = self._outermost[file]
            if not outermost or outermost[-1].end <= start:
                outermost.append(use)
        self.definitions = cache(self._definitions)
        self.expansions = cache(self._expansions)
        self.is_constant = cache(self._is_constant)
        self.is_floating_type = cache(self._is_floating_type)

    @property
    def names(self) -> frozenset[str]:
        """The project's macros, with those that only another build defines.

        A stand-in for one of the system's, as under `#ifndef M_PI`, is left out.
        """
        inactive = {name for name, called, _ in self._written if not called} - self._cursors.keys()
        if inactive:
            inactive -= self._all_definitions.keys()
        return frozenset({*self._cursors, *inactive})

    def from_flags(self) -> list[Definition]:
        found = (each for cursors in self._cursors.values() for each in cursors)
        return [_read(each) for each in found if not place_of(each)[0]]

    def _definitions(self, name: str) -> tuple[Definition, ...]:
        return tuple(map(_read, self._cursors.get(name, ())))

    def _expansions(self, name: str) -> tuple[Definition, ...]:
        """Its definitions, wherever they are. The system's are many, and a number needs none."""
        if not name.isidentifier():
            return ()
        return self.definitions(name) or tuple(map(_read, self._all_definitions.get(name, ())))

    @cached_property
    def _all_definitions(self) -> dict[str, list[Cursor]]:
        found = defaultdict(list)
        for cursor in self._everything:
            if libclang.kind(cursor) == "MACRO_DEFINITION":
                found[cursor.spelling].append(cursor)
        return found

    def is_one_operand(self, name: str, seen: tuple[str, ...] = ()) -> bool:
        """Whether it ends up as one token or all in parentheses, whatever stands around it."""
        return name in seen or all(
            each.is_closed
            and (len(each.tokens) > 1 or self.is_one_operand(each.tokens[0], (*seen, name)))
            for each in self.expansions(name)
            if not each.function_like
        )

    def edges(self, name: str, end: int, seen: tuple[str, ...] = ()) -> set[str]:
        """The tokens that its expansion may start with (at `end` 0) or end with (at -1)."""
        found = () if name in seen else self.expansions(name)
        outermost = (each.tokens[end] for each in found if each.tokens)
        return set().union(*(self.edges(token, end, (*seen, name)) for token in outermost)) or {
            name
        }

    def use_at(self, file: str, offset: int) -> Use | None:
        """The macro whose name is written at the offset."""
        return self._uses[file].get(offset)

    def use_around(self, file: str, offset: int) -> Use | None:
        """The outermost macro call that holds the offset."""
        uses = self._outermost[file]
        index = bisect_right(uses, offset, key=lambda use: use.start) - 1
        return uses[index] if index >= 0 and offset < uses[index].end else None

    def uses_in(self, file: str, start: int, end: int) -> list[Use]:
        uses = self._outermost[file]
        first, last = (bisect_right(uses, at - 1, key=lambda use: use.start) for at in (start, end))
        return uses[first:last]

    def names_used(self, file: str, start: int, end: int) -> set[str]:
        """The macros called in a range, and every word in their arguments."""
        text = self._texts[file]
        uses = self.uses_in(file, start, end)
        return {word for use in uses for word in lexer.identifiers(text[use.start : use.end])}

    def reachable(
        self, names: Iterable[str], through: Callable[[str], bool] = lambda _: True
    ) -> list[Definition]:
        """The definitions of the named macros, and of those that they use in turn."""
        seen: dict[str, tuple[Definition, ...]] = {}
        waiting = [name for name in names if name in self._cursors]
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen[name] = self.definitions(name)
                if seen[name] and through(name):
                    waiting += [token for each in seen[name] for token in each.tokens]
        return [each for found in seen.values() for each in found]

    def expands_to(self, name: str, words: set[str]) -> bool:
        return any(words.intersection(each.tokens) for each in self.reachable([name]))

    def _is_floating_type(self, name: str) -> bool:
        """Whether the macro stands for a floating type and nothing else."""
        reached = self.reachable([name])
        words = {token for each in reached for token in each.tokens} - self._cursors.keys()
        plain = words <= _TYPE_WORDS and not any(each.function_like for each in reached)
        return plain and bool(words & {"float", "double"})

    def _is_constant(self, name: str) -> bool:
        """Whether the macro takes no arguments and names nothing but other macros."""
        if any(each.function_like for each in self.definitions(name)):
            return False
        reached = self.reachable([name])
        words = {t for each in reached if not each.function_like for t in each.tokens}
        return all(self.definitions(word) for word in words if word.isidentifier())

    def first_token(self, name: str) -> Place | None:
        """Where the first token of a macro's value is written, if the value is one operand."""
        seen = set()
        while name not in seen:
            seen.add(name)
            match self.definitions(name):
                case (only,) if only.is_closed and not only.function_like:
                    if len(only.tokens) > 1 or not self.definitions(only.tokens[0]):
                        return only.places[0]
                    name = only.tokens[0]
        return None

    @cached_property
    def _written(self) -> list[tuple[str, bool, bytes]]:
        """Every `#define` in the text, active or not: its name, whether it has arguments, body."""
        lines = (each for text in self._texts.values() for each in lexer.macro_lines(text))
        return [(each.name, each.has_parameters, each.rest) for each in lines if each.defines]

    @cached_property
    def undefined(self) -> frozenset[str]:
        """Those that an `#undef` takes back."""
        found = (name for text in self._texts.values() for name in _UNDEF.findall(text))
        return frozenset(map(lexer.decode, found))

    def _is_number_or_type(self, body: bytes) -> bool:
        """Such a macro is kept by name, or does not matter, whatever its value."""
        body = re.sub(rb"__attribute__\s*\(\(.*\)\)", b"", body)
        others = (word for word in lexer.identifiers(body) if word not in self._cursors)
        plain = all(word in _TYPE_WORDS or re.fullmatch(r"__\w+|\w+_t", word) for word in others)
        return plain and b";" not in body and not _has_bare_operator(b"".join(body.split()))

    @cached_property
    def by_precision(self) -> dict[str, frozenset[str]]:
        """Macros such as `SQRT(x)`, whose definitions call one math function in some precision."""
        called = defaultdict(set)
        for name, _, body in self._written:
            call = re.fullmatch(rb"(?:(\w+)\))?(\w+)(?(1)\(\(?\1\)?\))", b"".join(body.split()))
            called[name].add(call[2].decode() if call else "")
        return {
            name: frozenset(found)
            for name, found in called.items()
            if len(found) > 1 and found <= precisions_of(min(found))
        }

    @cached_property
    def unstable(self) -> frozenset[str]:
        """Macros that are looked into though another build defines them otherwise."""
        bodies = defaultdict(set)
        opened = set()
        times = Counter(name for name, _, _ in self._written)
        for name, function_like, body in self._written:
            if times[name] > 1 and len(self._cursors.get(name, ())) == 1:
                bodies[name].add(b"".join(body.split()))
                if function_like or not self._is_number_or_type(body):
                    opened.add(name)
        names = {name for name in opened if len(bodies[name]) > 1}
        names = {name for name in names if not all(map(_SUFFIXING.fullmatch, bodies[name]))}
        names.update(*map(_switched_off, self._texts.values()))
        return self.with_users(names | self._selectors(), kept_by_name=True)

    def _selectors(self) -> set[str]:
        """Those with which a flag picks a function, a member or an operator, as in -DACT=relu."""
        given = [(each.name, lexer.encode("".join(each.tokens))) for each in self.from_flags()]
        given += (each for text in self._texts.values() for each in _defaults(text))
        return {name for name, body in given if self._selects(body)}

    def _selects(self, body: bytes) -> bool:
        if re.fullmatch(rb"[-+*/%<>=!&|^]+", body):
            return True
        name = re.fullmatch(rb"(?:\w*::)*([A-Za-z_]\w*)", body)
        if not name or name[1] in (b"true", b"false", b"bool") or self._is_number_or_type(name[1]):
            return False
        return name[1].decode() not in self._all_definitions

    def with_users(self, names: set[str], kept_by_name: bool = False) -> frozenset[str]:
        """These names, and the macros that expand to any of them.

        With `kept_by_name`, a macro without arguments counts only if it is a mere synonym.
        """
        while names:
            words = re.compile(rb"\b(%s)\b" % "|".join(names).encode())
            users = {
                name
                for name, call, body in self._written
                if (words.fullmatch if kept_by_name and not call else words.search)(body.strip())
            }
            if users <= names:
                break
            names = names | users
        return frozenset(names)


@lru_cache(maxsize=256)
def _defaults(text: bytes) -> list[tuple[str, bytes]]:
    """The macros without arguments that stand under a test of their own name, with their bodies."""
    return [
        (name, rest.strip())
        for defines, name, has_parameters, rest, offset in lexer.macro_lines(text)
        if defines and not has_parameters
        if any(name in each.tested and each.holds(offset) for each in conditionals(text))
    ]


@lru_cache(maxsize=256)
def _switched_off(text: bytes) -> list[str]:
    """Macros under a conditional that ignore their arguments, as a project's assertions may."""
    return [
        found[1].decode()
        for found in _INERT.finditer(lexer.code_only(text))
        if any(each.holds(found.start(1)) for each in conditionals(text))
    ]


def _has_bare_operator(body: bytes) -> bool:
    """Whether an operator stands outside all parentheses, other than a number's sign."""
    while (outer := re.sub(rb"\([^()]*\)", b"x", body)) != body:
        body = outer
    return bool(
        re.search(rb"[-+*/%<>=&|?^,]", re.sub(rb"^-(?=[\w.])|(?<=[\d.][eE])[-+]", b"", body))
    )


def _read(cursor: Cursor) -> Definition:
    end = cursor.extent.end.offset
    tokens = [
        t for t in cursor.get_tokens() if t.kind.name != "COMMENT" and t.location.offset < end
    ]
    words = [libclang.spelling(token) for token in tokens]
    function_like = words[1:2] == ["("] and tokens[1].location.offset == tokens[0].extent.end.offset
    first = words.index(")") + 1 if function_like else 1
    places = tuple(place_of(token) for token in tokens[first:])
    return Definition(cursor.spelling, function_like, tuple(words[first:]), places)
