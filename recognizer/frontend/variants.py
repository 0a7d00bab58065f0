"""The macros that another build may expand differently.

New code keeps a macro for a number or a type by its name, and so follows it. Any other macro is
gone once it is expanded. If the project defines that one in two ways, it is *unstable*, and a nest
that uses it is left alone. If only a flag or a conditional may replace it, it is *replaceable*, and
the guard tests that it still has the same text.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from recognizer.frontend import lexer
from recognizer.frontend.conditionals import Conditions
from recognizer.frontend.libclang import Place
from recognizer.frontend.macros import TYPE_WORDS, Macros
from recognizer.frontend.mathematics import precisions_of
from recognizer.ir.statements import Assumption, BuildFact

_SUFFIXING = re.compile(rb"(\w+)\)(?:\1(?:##[fFlL])?|\(\1(?:##[fFlL])?\))")
"""A macro that only gives a number its suffix means that number in every build."""
_SPECIFIER = re.compile(rb"\b_*(static|[tT]hread(?:_local)?|virtual|weak|cleanup)_*\b|(&\s*$)")
"""What changes the meaning of a declaration, though new code would still compile."""
_DECLARATOR = re.compile(
    rb"\b_*(volatile|Atomic|packed|may_alias|union)_*\b|(\*\s*$|^(?:\w+\))?\s*:(?!:))"
)
"""What changes its type: these words, a pointer, or the width of a bit-field."""
_NOT_A_TYPE = {"const", "restrict", "register", "static", "inline"}


@dataclass(frozen=True)
class _Define:
    """A `#define` or a -D flag, whether or not this build sees it."""

    place: Place
    function_like: bool
    body: bytes
    """Without comments. It starts with the parameters, if there are any."""

    @property
    def words(self) -> set[str]:
        parameters = self.body.partition(b")")[0] if self.function_like else b""
        return set(lexer.identifiers(self.body)).difference(lexer.identifiers(parameters))

    @property
    def squeezed(self) -> bytes:
        return b"".join(self.body.split())


class MacroVariants:
    def __init__(self, macros: Macros, conditions: Conditions) -> None:
        self._macros = macros
        self._conditions = conditions

    @cached_property
    def _defines(self) -> dict[str, list[_Define]]:
        found = defaultdict(list)
        for file, text in self._conditions.texts.items():
            for each in filter(lambda line: line.defines, lexer.macro_lines(text)):
                found[each.name].append(
                    _Define((file, each.offset), each.has_parameters, each.rest)
                )
        return dict(found)

    @cached_property
    def undefined(self) -> frozenset[str]:
        """Those that an `#undef` takes back."""
        lines = (
            each for text in self._conditions.texts.values() for each in lexer.macro_lines(text)
        )
        return frozenset(each.name for each in lines if not each.defines)

    @cached_property
    def by_precision(self) -> dict[str, frozenset[str]]:
        """Macros such as `SQRT(x)`, whose definitions call one math function in some precision."""
        pattern = re.compile(rb"(?:(\w+)\))?(\w+)(?(1)\(\(?\1\)?\))")
        found = {}
        for name, bodies in self._defines.items():
            calls = (pattern.fullmatch(each.squeezed) for each in bodies)
            called = frozenset(call[2].decode() if call else "" for call in calls)
            called |= {name} if precisions_of(name) else set()  # as in `#define fabs(x) fabsf(x)`
            if len(called) > 1 and called <= precisions_of(min(called)):
                found[name] = called
        return found

    @cached_property
    def unstable(self) -> frozenset[str]:
        names = {name for name in self._defines if self._is_unstable(name)}
        return self.with_users(names, kept_by_name=True)

    def _is_unstable(self, name: str) -> bool:
        written = self._defines[name]
        if not self._macros.count(name):  # here it is an ordinary name, or the system's macro
            is_redefined = name in self.undefined and any(each.function_like for each in written)
            is_stand_in = self._macros.is_defined(name) and not is_redefined
            return not is_stand_in and any(self._conditions.is_switched(d.place) for d in written)
        if self._macros.count(name) > 1 or len({each.squeezed for each in written}) < 2:
            return False
        is_expanded = any(d.function_like or not self._is_plain(d.body) for d in written)
        return is_expanded and not self._only_adds_a_suffix(name)

    def _only_adds_a_suffix(self, name: str) -> bool:
        bodies = {each.squeezed for each in self._defines.get(name, ())}
        return len(bodies) > 1 and all(map(_SUFFIXING.fullmatch, bodies))

    def _is_plain(self, body: bytes) -> bool:
        """Whether it is one number, or holds only the words of a declaration."""
        body = re.sub(rb"__attribute__\s*\(\(.*\)\)", b"", body)
        others = (word for word in lexer.identifiers(body) if not self._macros.count(word))
        plain = all(word in TYPE_WORDS or re.fullmatch(r"__\w+|\w+_t", word) for word in others)
        return plain and b";" not in body and not _has_bare_operator(b"".join(body.split()))

    @cached_property
    def _conditional(self) -> frozenset[str]:
        found = {each.name for each in self._macros.from_flags()}
        for name, written in self._defines.items():
            is_conditional = any(self._conditions.needed_for(each.place) for each in written)
            if is_conditional and not self._conditions.is_confined(name, written[0].place[0]):
                found.add(name)
        return frozenset(found)

    @cached_property
    def replaceable(self) -> frozenset[str]:
        found = self._conditional - self.unstable - self.by_precision.keys()
        return frozenset(
            name
            for name in filter(self._macros.count, found)
            if not self._is_number_or_type(name) and not self._only_adds_a_suffix(name)
        )

    @cached_property
    def varying(self) -> frozenset[str]:
        """The unstable and the replaceable, with the macros that use them."""
        return self.unstable | self.with_users({*self.replaceable})

    def _is_number_or_type(self, name: str, seen: tuple[str, ...] = ()) -> bool:
        """Whether a macro, or a token of a macro's body, stands for a number or a type."""
        if name in seen or not (found := self._macros.expansions(name)):
            return name in TYPE_WORDS - _NOT_A_TYPE or bool(re.match(r"[\d']|\.\d|\w+_t$", name))
        if any(each.function_like for each in found):
            return False
        tokens = {token for each in found for token in each.tokens} - _NOT_A_TYPE
        values = {token for token in tokens if self._is_number_or_type(token, (*seen, name))}
        others = (token for token in tokens - values if token.isidentifier() or token in ";{=")
        return bool(values) and (
            not self._macros.count(name) or all(map(self._macros.count, others))
        )

    def words_in(self, names: Iterable[str]) -> set[str]:
        """The names, and what they may expand to in any build."""
        found = list(dict.fromkeys(names))
        for name in found:
            for each in self._defines.get(name, ()):
                found += each.words.difference(found)
        return set(found)

    def same_texts(self, names: Iterable[str], among: frozenset[str]) -> list[Assumption]:
        """Assume this build's text for each macro in `among` that the names expand."""
        reached = {each.name for each in self._macros.reachable(names)}
        return [self._same_text(name) for name in sorted(reached & among)]

    def same_expansion(self, names: Collection[str]) -> list[Assumption]:
        """The assumptions for one use of a macro. A number counts too if `##` may paste it."""
        reached = self._macros.reachable(names)
        pastes = any("##" in each.tokens for each in reached)
        pasted = {each.name for each in reached if pastes and not each.function_like}
        return self.same_texts(names, self.replaceable | (pasted & self._conditional))

    def same_specifiers(self, words: Iterable[str]) -> list[Assumption]:
        """The assumptions for macros in a declaration, such as one for `thread_local`."""
        reached = {each.name for each in self._macros.reachable(words)}
        found: list[Assumption] = []
        for name in sorted(reached & self.varying):
            first = self._macros.definitions(name)[0]
            own = lexer.encode(first.text)
            bodies = [each.body for each in self._defines.get(name, ())]
            if name in self._conditions.tested or (name in self.replaceable and len(bodies) < 2):
                bodies.append(b"" if own else b"static")  # a flag may drop a word, or add one
            drops_restrict = b"restrict" in own and not all(b"restrict" in b for b in bodies)
            shapes = {bytes(c for c in body if c in b"*&[") for body in bodies}
            if _differ_in(_DECLARATOR, bodies) or (first.function_like and len(shapes) > 1):
                found.append(None)
            elif drops_restrict or _differ_in(_SPECIFIER, [own, *bodies]):
                found.append(self._same_text(name))
        return found

    def _same_text(self, name: str) -> Assumption:
        first, *others = self._macros.definitions(name)
        tokens = first.tokens + first.parameters
        is_quotable = {"#", "##", "..."}.isdisjoint(tokens) and tokens.count("(") == tokens.count(
            ")"
        )
        if not is_quotable or any(each.tokens != first.tokens for each in others):
            return None
        call = f"{name}({','.join(first.parameters)})" if first.function_like else name
        test = f"RECOGNIZE_SAME_TEXT(({call}), ({first.text}))"
        return BuildFact(test, f"{name} has another definition")

    def with_users(self, names: set[str], kept_by_name: bool = False) -> frozenset[str]:
        """These names, and the macros that expand to any of them.

        With `kept_by_name`, a macro without arguments counts only if it is a mere synonym.
        """
        while names:
            words = re.compile(rb"\b(%s)\b" % "|".join(names).encode())
            users = {
                name
                for name, written in self._defines.items()
                for each in written
                for is_named in [kept_by_name and not each.function_like]
                if (words.fullmatch if is_named else words.search)(each.body.strip())
            }
            if users <= names:
                break
            names = names | users
        return frozenset(names)


def _differ_in(pattern: re.Pattern[bytes], bodies: list[bytes]) -> bool:
    return len({frozenset(pattern.findall(body)) for body in bodies}) > 1


def _has_bare_operator(body: bytes) -> bool:
    """Whether an operator stands outside all parentheses, other than a number's sign."""
    while (outer := re.sub(rb"\([^()]*\)", b"x", body)) != body:
        body = outer
    return bool(
        re.search(rb"[-+*/%<>=&|?^,]", re.sub(rb"^-(?=[\w.])|(?<=[\d.][eE])[-+]", b"", body))
    )
