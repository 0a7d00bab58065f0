"""The parser for `#pragma` lines."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from recognizer.frontend import lexer
from recognizer.frontend.lexer import Directive

_OPENMP_HINTS = ("omp parallel for", "omp parallel loop", "omp simd", "omp unroll", "omp tile")
_COMPILER_HINTS = ("GCC ivdep", "GCC unroll", "GCC novector", "clang loop")
_BARE_HINTS = ("unroll", "nounroll", "vector", "novector", "ivdep", "simd", "loop", "UNROLL")
"""Each also stands for the longer names that start with it, such as `loop_count`."""


@dataclass(frozen=True)
class Pragma:
    """The fields' examples are for `omp parallel for reduction(+: s)`."""

    words: tuple[str, ...]
    """The namespace, the directive and the names of its clauses: omp, parallel, for, reduction."""
    clauses: tuple[tuple[str, tuple[str, ...]], ...]
    """Each name before parentheses, even a nested one, with the tokens in them: +, :, s."""
    identifiers: frozenset[str]
    """All names, in the arguments too."""

    @property
    def namespace(self) -> str:
        return self.words[0] if self.words else ""

    def is_a(self, *kinds: str) -> bool:
        """Whether it starts with one of these runs of words, such as `omp declare target`."""
        return f"{' '.join(self.words)} ".startswith(tuple(f"{kind} " for kind in kinds))

    def arguments(self, *names: str) -> list[tuple[str, ...]]:
        """The tokens in each clause with one of these names."""
        return [tokens for name, tokens in self.clauses if name in names]

    @property
    def is_loop_hint(self) -> bool:
        """Whether it belongs to the next loop, and does not change what that computes."""
        is_known = self.is_a(*_OPENMP_HINTS, *_COMPILER_HINTS, "MUST_ITERATE")
        return is_known or self.namespace.startswith(_BARE_HINTS)

    @property
    def shares_iterations(self) -> bool:
        """Whether it gives the next loop's iterations to several threads."""
        is_loop = bool(self.identifiers & {"for", "loop", "taskloop", "distribute"})
        return self.is_a("acc") or (self.is_a("omp") and is_loop)

    @property
    def offloads(self) -> bool:
        return self.is_a("omp target", "omp declare target", "acc")


def pragma_of(directive: Directive) -> Pragma:
    """Any other directive is taken as an empty pragma."""
    return _parsed(directive.argument if directive.keyword == "pragma" else "")


def pragmas_in(code: bytes, start: int = 0, end: int | None = None) -> list[Pragma]:
    """Those in a range of text that has been through `code_only`."""
    lines = lexer.directives(code, start, end)
    return [pragma_of(each) for each in lines if each.keyword == "pragma"]


@lru_cache(maxsize=256)
def may_use_openmp(code: bytes) -> bool:
    """The operand of `_Pragma` is a string, which `code_only` has blanked."""
    return b"_Pragma" in code or any(each.is_a("omp") for each in pragmas_in(code))


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Pragma:
    tokens = lexer.tokens(text)
    texts = tuple(each.text for each in tokens)
    depths = list(accumulate((each == "(") - (each == ")") for each in texts))
    names = [at for at, each in enumerate(tokens) if each.kind == "name"]
    clauses = []
    for at in (at for at in names if texts[at + 1 : at + 2] == ("(",)):
        end = [*depths, depths[at]].index(depths[at], at + 1)
        clauses.append((texts[at], texts[at + 2 : end]))
    words = tuple(texts[at] for at in names if depths[at] == 0)
    return Pragma(words, tuple(clauses), frozenset(texts[at] for at in names))
