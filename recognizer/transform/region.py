"""The bytes that a loop occupies, pragmas included, and whether the text allows replacing them."""

import re
from dataclasses import dataclass
from functools import cached_property

from recognizer import markers
from recognizer import text as lexer
from recognizer.ir.program import Program
from recognizer.ir.statements import Function, Repeat
from recognizer.reasons import Refused
from recognizer.text import Directive

_HINT = re.compile(
    r"omp (parallel for|parallel loop|simd|unroll|tile)\b|GCC (ivdep|unroll|novector)|clang loop"
    r"|(no)?(unroll|vector)|ivdep|simd|loop|MUST_ITERATE|UNROLL"
)
"""Pragmas that belong to the next loop and do not change what it computes."""
_SHARES_WORK = re.compile(r"omp .*\b(for|loop|taskloop|distribute)\b|acc\b")
_INERT = re.compile(r"(end)?scop|GCC diagnostic|clang diagnostic|warning|HLS")
_OFFLOADS = re.compile(r"omp (declare )?target|acc\b")
_PER_THREAD_STATE = re.compile(r"\b(firstprivate|linear|ordered|inscan|copyin)\b")
_LAST_WORD = re.compile(rb"(\w+)\s*(\([^;{}]*\))?\s*\Z")


class File:
    """The text of the file that is being rewritten."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.raw = program.texts[program.path]
        self.code = lexer.code_only(self.raw)
        self.directives = list(lexer.directives(self.code))
        self.generated = markers.regions(self.raw)

    def within(self, start: int, end: int) -> list[Directive]:
        return [each for each in self.directives if start <= each.start < end]

    def line(self, offset: int) -> int:
        return lexer.line_at(self.raw, offset)


@dataclass(frozen=True)
class Region:
    file: File
    function: Function
    loop: Repeat

    @property
    def start(self) -> int:
        return self._attached[0].start if self._attached else self.loop.span.start

    @property
    def end(self) -> int:
        return self.loop.span.end

    @cached_property
    def _above(self) -> list[Directive]:
        """The directives right above the loop, nearest first."""
        found: list[Directive] = []
        edge = self.loop.span.start
        for directive in reversed(self.file.within(self.function.span.start, edge)):
            if self.file.code[directive.end : edge].strip():
                break
            found.append(directive)
            edge = directive.start
        return found

    @cached_property
    def _attached(self) -> list[Directive]:
        """The loop's own pragmas, with any conditionals that hold nothing else."""
        depth = taken = 0
        for index, directive in enumerate(self._above):
            depth -= directive.nesting
            is_conditional = directive.nesting or (directive.is_alternative and depth)
            if depth < 0 or not (_is_for_loop(directive) or is_conditional):
                break
            if depth == 0 and any(map(_is_for_loop, self._above[taken : index + 1])):
                taken = index + 1
        return self._above[:taken][::-1]

    @cached_property
    def _directives(self) -> list[Directive]:
        return self.file.within(self.start, self.end)

    @property
    def is_separable(self) -> bool:
        """Whether its text is the loop and nothing else; a macro may hold more."""
        return self.loop.separable and self.file.code[self.end - 1 : self.end] in (b";", b"}", b")")

    @property
    def stands_alone(self) -> bool:
        """Whether several statements can take the loop's place without braces."""
        before = self.file.code[: self.start].rstrip()
        return len(self._above) == len(self._attached) and before.endswith((b";", b"{", b"}"))

    @property
    def bound_loops(self) -> int:
        """How many loops, this one included, must stay as they are for its pragmas to apply."""
        clauses = " ".join(each.argument for each in self._above if each.keyword == "pragma")
        found = re.findall(r"\b(?:collapse|ordered|sizes|tile) ?\( ?([^)]*?) ?\)", clauses)
        return max([1, *(int(n) if n.isdigit() and "sizes" not in clauses else 99 for n in found)])

    @property
    def identifiers(self) -> set[str]:
        return set(lexer.identifiers(self.file.code[self.start : self.end]))

    @property
    def uses_precision_macros(self) -> bool:
        return bool(self.identifiers & self.file.program.precision_macros.keys())

    @property
    def is_shared(self) -> bool:
        """Whether a pragma gives its iterations, or those of a loop in it, to several threads."""
        return any(_SHARES_WORK.match(each.argument) for each in (*self._above, *self._directives))

    def check(self) -> None:
        """Refuse what the text forbids."""
        if any(start < self.end and self.start < end for start, end in self.file.generated):
            raise Refused("already-rewritten", "it is part of an earlier rewrite")
        if is_constant_expression(self.file.code, self.function):
            raise Refused(
                "constant-expression", "the function may have to run as the program is built"
            )
        self._check_macros()
        self._check_conditionals()
        outside = self.file.within(self.function.span.start, self.end)
        unclaimed = [each for each in self._above[len(self._attached) :] if _is_for_loop(each)]
        for pragma in (each for each in outside if each.keyword == "pragma"):
            own = pragma in self._directives
            harmless = _HINT.match(pragma.argument) or _INERT.match(pragma.argument)
            if (
                _OFFLOADS.match(pragma.argument)
                or pragma in unclaimed
                or (own and (not harmless or _PER_THREAD_STATE.search(pragma.argument)))
            ):
                detail = f"`#pragma {pragma.argument}` gives the loop a meaning that a call lacks"
                raise Refused("pragma", detail, (self.file.line(pragma.start),))

    def check_last_values(self, kept: set[str]) -> None:
        """`kept` names the variables that the loop changes and that are read afterwards."""
        threads = " ".join(d.argument for d in self._directives if d.argument.startswith("omp "))
        returned = re.findall(r"\b(?:reduction ?\( ?[-+] ?:|lastprivate ?\()([^)]*)", threads)
        if threads and (lost := kept - set(re.findall(r"\w+", " ".join(returned)))):
            raise Refused(
                "pragma", f"the last value of {min(lost)} depends on whether OpenMP is on"
            )

    def check_math_functions(self, code: str) -> None:
        """A call takes its precision from the type, but a function named in new code would not."""
        used = set(lexer.identifiers(lexer.encode(code)))
        for name in sorted(self.identifiers):
            if used & self.file.program.precision_macros.get(name, frozenset()):
                raise Refused("macro", f"the macro {name} has another definition in other builds")

    def _check_macros(self) -> None:
        program, code = self.file.program, self.file.code
        if not self.is_separable:
            raise Refused("macro", "the loop shares a macro with other statements")
        previous = last_word(code, max(self.start - 400, 0), self.start)
        words = self.identifiers
        words |= {previous[1].decode()} if previous else set()
        if pragmas := words & program.pragma_macros:
            raise Refused("pragma", f"the macro {min(pragmas)} hides a pragma")
        for name in sorted(words & program.unstable_macros - program.precision_macros.keys()):
            # One that only gives a number its suffix means that number in every build.
            call = rb"\b%s\b(?!\s*\(\s*-?[\d.]+\s*\))" % name.encode()
            if re.search(call, code[self.start : self.end]):
                raise Refused("macro", f"the macro {name} has another definition in other builds")

    def _check_conditionals(self) -> None:
        """Conditionals are allowed only around pragmas."""
        depth = 0
        for directive, following in zip(
            self._directives, [*self._directives[1:], None], strict=False
        ):
            depth += directive.nesting
            is_conditional = directive.nesting or (directive.is_alternative and depth > 0)
            known = is_conditional or directive.keyword == "pragma"
            holds_code = depth > 0 and (
                following is None or self.file.code[directive.end : following.start].strip()
            )
            if depth < 0 or not known or holds_code:
                line = self.file.line(directive.start)
                detail = f"it holds `#{directive.keyword}`, so other builds may see other code"
                raise Refused("preprocessor-conditional", detail, (line,))


def is_constant_expression(code: bytes, function: Function) -> bool:
    signature = code[function.span.start : function.span.end].partition(b"{")[0]
    return bool(re.search(rb"(?i)const_?(expr|eval)", signature))


def last_word(code: bytes, start: int, end: int) -> re.Match[bytes] | None:
    """The name, with any arguments, that ends a range; it may be a macro for a pragma."""
    return _LAST_WORD.search(code, start, end)


def _is_for_loop(directive: Directive) -> bool:
    text = directive.argument
    return directive.keyword == "pragma" and bool(_HINT.match(text) or _SHARES_WORK.match(text))
