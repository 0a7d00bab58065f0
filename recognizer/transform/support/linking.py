"""Keeps the support code that the calls can reach, as a linker does, and places what is inline."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise

from recognizer.frontend import lexer
from recognizer.transform.support.folding import folded
from recognizer.transform.support.items import Item, by_name, joined, names_in, split

INLINE = "RECOGNIZE_INLINE_API"
"""In a header, this stands before each function that the user's code may inline."""
WIDTH = 120
_STATIC_INLINE = "static __inline__ "
_ALWAYS_INLINE = re.compile(r"__attribute__\(\(__always_inline__\)\)\s*")
_AT_START_OR_EXIT = re.compile(r"__attribute__\s*\(\(_*(con|de)structor")
_KEYWORDS = re.compile(
    "break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|int|long"
    "|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while"
    r"|defined|omp|simd|ivdep|unroll|recognize_\w+|\w+_t"
)
_STANDARD_NAMES = {
    "errno.h": r"errno|E[A-Z]+",
    "fenv.h": r"fe[a-z]+|FE_\w+",
    "limits.h": r"[A-Z]+_(MAX|MIN|BIT)",
    "pthread.h": r"(?i:pthread_)\w+",
    "signal.h": r"(?i:sig)\w+|raise",
    "stdarg.h": r"va_\w+",
    "stdio.h": r"\w*(printf|puts)|std(err|out)|FILE|fflush",
    "stdlib.h": r"\w*alloc|free|getenv|l*abs|qsort|(str|a)to\w+|abort|\w*exit|size_t|NULL",
    "string.h": r"mem[a-z]+|str(?!ide|uct|ict)[a-z]+|size_t|NULL",
    "sys/mman.h": r"madvise|m(un)?map",
}
"""A unit may count on the headers of those it needs. So these stay while such a name is used."""


@dataclass(frozen=True)
class Source:
    """The text of one unit."""

    headers: Sequence[str]
    includes: str
    declaration: str
    definition: str


@dataclass(frozen=True)
class Linked:
    declarations: str
    """For the top of the user's file, or for a header. They may be read more than once."""
    includes: str
    definitions: str


def declared_by(declaration: str) -> set[str]:
    return {name for item in split(declaration) for name in item.names}


def link(sources: Sequence[Source], code: str, exported: Set[str], separate: bool) -> Linked:
    """What `code` and the `exported` names need. Each source comes after those that it needs."""
    parts = [(split(each.declaration), split(each.definition)) for each in sources]
    uses, sure_uses = names_in(code)
    roots = {*uses, *exported, *names_in("\n".join(each.includes for each in sources))[0]}
    kept = _reached([(*top, *end) for top, end in parts], roots)
    live = [([i for i in top if i in kept], [i for i in end if i in kept]) for top, end in parts]
    tops = [top for top, _ in live]
    ends = [[*end, *(() if separate else _inline_part(top))] for top, end in live]
    declared, defined = ([item for each in side for item in each] for side in (tops, ends))
    early, late = list[list[Item]](), list[list[Item]]()
    if separate:
        declarations = _text(map(_for_a_header, tops), "\n\n")
    else:
        idle = _idle_declarations(declared, defined, uses | exported)
        # A unit of which the user's code sees nothing is declared at the end of the file.
        seen = {item for item in _reached(tops, roots) if item.kind != "conditional"}
        for top in tops:
            place = late if seen.isdisjoint(top) else early
            place.append([_prototype(item) for item in top if item not in idle])
        declarations = re.sub(r"\n+", "\n", _text(early, "\n"))
    # clang counts no use in a template that the build does not instantiate.
    has_templates = bool(re.search(r"\btemplate\s*<", code))
    doubtful = _perhaps_unused([*declared, *defined], set() if has_templates else sure_uses)
    return Linked(
        declarations,
        _includes(sources, live, " ".join(item.text for item in (*declared, *defined))),
        _text([*late, *([_unused(i) if i in doubtful else i for i in e] for e in ends)], "\n\n"),
    )


def _reached(units: Sequence[Sequence[Item]], roots: Set[str]) -> set[Item]:
    """A constructor or a destructor is kept if the variables that it serves are, or it has none."""
    items = [item for unit in units for item in unit]
    named = by_name(items)

    def closure(start: Iterable[Item]) -> set[Item]:
        found, waiting = set[Item](), list(start)
        while waiting:
            if (item := waiting.pop()) not in found:
                found.add(item)
                waiting += (each for name in item.uses | item.names for each in named.get(name, ()))
        return found

    kept = closure(item for item in items if not item.names or item.names & roots)
    hooks = []
    for unit in units:
        for hook in (item for item in unit if _AT_START_OR_EXIT.search(item.text)):
            own = closure([hook])
            shared = {name for item in items if item not in own for name in item.uses} | roots
            variables = (item for item in own.intersection(unit) if item.kind == "variable")
            hooks.append((own, {item for item in variables if item.names & shared}))
    while new := [own for own, state in hooks if own - kept and (not state or state & kept)]:
        kept.update(*new)
    return kept


def _idle_declarations(
    declared: Sequence[Item], defined: Sequence[Item], uses: Set[str]
) -> Iterable[Item]:
    """In one file, a function or variable is declared only if it is used before it is defined."""
    early, known = set(uses), set[str]()
    for item in (*(each for each in declared if each.kind == "macro"), *defined):
        early |= item.uses - known
        known |= item.names if item.kind in ("function", "variable") else set()
    late = known - early
    return {item for item in declared if item.names and item.names <= late}


def _perhaps_unused(items: Sequence[Item], sure_uses: Set[str]) -> set[Item]:
    """Those that only some builds use, as the others would warn of them."""
    users = [item for item in items if item.kind != "macro" or item.names & sure_uses]
    macros = [item for item in items if item.kind == "macro"]
    while new := [
        m for m in macros if m not in users and any(m.names & u.sure_uses for u in users)
    ]:
        users += new
    places: dict[str, set[tuple[str, ...]]] = {name: {()} for name in sure_uses}
    for user in users:
        for name in user.sure_uses:
            places.setdefault(name, set()).add(user.conditions)
    return {
        item
        for item in items
        for name in item.names
        if not any(item.conditions[: len(each)] == each for each in places.get(name, ()))
    }


def _unused(item: Item) -> Item:
    is_quiet = "__unused__" in item.text or _AT_START_OR_EXIT.search(item.text)
    if is_quiet or not re.search(r"\bstatic\b", _head(item)):
        return item
    return item.with_code(f"__attribute__((__unused__))\n{item.code}")


def _is_inline(item: Item) -> bool:
    return item.kind == "function" and _STATIC_INLINE in _head(item)


def _head(item: Item) -> str:
    return item.code.partition("{")[0].rstrip()


def _inline_part(declarations: Iterable[Item]) -> list[Item]:
    return [item for item in declarations if item.kind == "conditional" or _is_inline(item)]


def _prototype(item: Item) -> Item:
    if not _is_inline(item):
        return item
    return replace(item, text=f"{_hygienic(_ALWAYS_INLINE.sub('', _head(item)))};\n")


def _for_a_header(declarations: Sequence[Item]) -> Iterator[Item]:
    """Each inline function has an include guard of its own, as two headers may both have it."""
    for item in declarations:
        if _is_inline(item):
            guard = f"{min(item.names).upper()}_DEFINED"
            code = _hygienic(item.code.replace(_STATIC_INLINE, f"{INLINE} ", 1))
            item = item.with_code(f"#ifndef {guard}\n#define {guard}\n{code}#endif\n")
        yield item


def _hygienic(code: str) -> str:
    """Locals get a leading underscore, which no macro and no global of the user's may have."""
    for before, token in reversed(list(pairwise(lexer.tokens(code)))):
        is_word = token.kind == "name" and token.text[0].islower()
        is_variable = before.text not in (".", "->", "#") and not code.startswith("(", token.end)
        if is_word and is_variable and not _KEYWORDS.fullmatch(token.text):
            code = f"{code[: token.start]}_{code[token.start :]}"
    return code


def _includes(
    sources: Sequence[Source], live: Sequence[tuple[list[Item], list[Item]]], code: str
) -> str:
    names = set(lexer.identifiers(lexer.encode(code)))

    def is_needed(header: str) -> bool:
        pattern = _STANDARD_NAMES.get(header)
        return pattern is None or any(map(re.compile(pattern).fullmatch, names))

    headers, texts = set[str](), []
    for source, (top, end) in zip(sources, live, strict=True):
        is_left_out = source.definition and all(i.kind == "conditional" for i in (*top, *end))
        headers.update(each for each in source.headers if not is_left_out or is_needed(each))
        named = re.findall(r"#\s*include\s*.([^>\"]*)", source.includes) or [""]
        texts += [source.includes] * (not is_left_out or any(map(is_needed, named)))
    lines = [f"#include <{name}>" for name in sorted(headers)]
    return "\n".join(dict.fromkeys(filter(None, [*lines, *texts])))


def _text(units: Iterable[Iterable[Item]], separator: str) -> str:
    return folded(separator.join(dict.fromkeys(filter(None, map(joined, units)))), WIDTH)
