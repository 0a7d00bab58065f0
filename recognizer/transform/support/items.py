"""Support code split into its top-level declarations, and put together again from some of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from recognizer.frontend import lexer

Kind = Literal["conditional", "macro", "type", "variable", "prototype", "function", "other"]

_OURS = re.compile(r"\b(?:recognize|RECOGNIZE)_\w+")
_DIRECTIVE = re.compile(r"\s*#\s*(\w*)\s*(\w*)")
_BRACKET = re.compile(r"([][(){}])")
_NO_DECLARATOR = re.compile(r"\b__\w+__\s*\(\)|=[^,;]*")
_TAG = re.compile(r"\b(?:struct|union|enum)\b")
_DECLARATOR = re.compile(r"(\w+)\s*(?=[(\[{,;])")


@dataclass(frozen=True, eq=False)
class Item:
    """One declaration or preprocessor line, with the comment and the blank line before it."""

    text: str
    kind: Kind
    names: frozenset[str] = frozenset()
    """What it declares. An item of the kind `other` has none, and so can never be left out."""
    uses: frozenset[str] = frozenset()
    sure_uses: frozenset[str] = frozenset()
    """Those outside any #if of its own."""
    conditions: tuple[str, ...] = ()
    """The lines of the #if groups around it, up to the branch that it is in."""

    @property
    def start(self) -> int:
        """The offset of its code in its text."""
        return len(lexer.decode((raw := lexer.encode(self.text))[: lexer.skip_blank(raw, 0)]))

    @property
    def code(self) -> str:
        return self.text[self.start :]

    def with_code(self, code: str) -> "Item":
        return replace(self, text=self.text[: self.start] + code)


@lru_cache(maxsize=1024)
def split(text: str) -> tuple[Item, ...]:
    """Text in which the brackets or the #if groups do not nest is one item."""
    items, groups = [], list[list[str]]()
    for own, code in _chunks(text):
        directive = _DIRECTIVE.match(code)
        keyword = directive[1] if directive else ""
        if keyword.startswith(("if", "el", "endif")):
            earlier = groups.pop() if groups and not keyword.startswith("if") else []
            groups += [[*earlier, " ".join(code.split())]] * (keyword != "endif")
            items.append(Item(own, "conditional"))
            continue
        kind, names = _macro(directive) if directive else _declared(code)
        conditions = tuple(line for group in groups for line in group)
        uses, sure = names_in(code)
        tested = frozenset(_OURS.findall(" ".join(conditions)))
        items.append(Item(own, kind, names, (uses | tested) - names, sure - names, conditions))
    if groups or sum(map(_nesting, (each.code for each in items if each.kind == "conditional"))):
        return (Item(text, "other", frozenset(), *names_in(text)),)
    return tuple(items)


def joined(items: Iterable[Item]) -> str:
    """Their text, without the #if groups and the last branches that have nothing left in them."""
    kept: list[Item] = []
    for item in items:
        is_end = item.kind == "conditional" and _nesting(item.code) < 0
        while is_end and kept[-1].kind == "conditional" and _nesting(kept[-1].code) >= 0:
            if _nesting(kept.pop().code):
                break
        else:
            kept.append(item)
    text = "".join(each.text for each in kept)
    return re.sub(r"(?m)^(#\s*(?:if|el).*\n)\n", r"\1", text).strip("\n")


def names_in(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The prefixed names in some code: all, and those outside any #if."""
    code, depth, sure = _code_only(text), 0, []
    for part in re.split(r"(?m)(^[ \t]*#[ \t]*(?:if|endif).*)", code):
        depth += _nesting(part)
        sure += _OURS.findall(part) if depth == 0 else []
    return frozenset(_OURS.findall(code)), frozenset(sure)


def _nesting(code: str) -> int:
    found = _DIRECTIVE.match(code)
    return found[1].startswith("if") - (found[1] == "endif") if found else 0


def _code_only(text: str) -> str:
    return lexer.decode(lexer.code_only(lexer.encode(text)))


def _chunks(text: str) -> Iterator[tuple[str, str]]:
    """The whole lines of each item: as written, and without comments and strings."""
    own, code, depth = "", "", 0
    for line, bare in zip(text.split("\n"), _code_only(text).split("\n"), strict=True):
        own, code = f"{own}{line}\n", f"{code}{bare}\n"
        depth += sum(map(bare.count, "({")) - sum(map(bare.count, ")}"))
        last = bare.rstrip()[-1:]
        if _DIRECTIVE.match(code):
            is_whole = last != "\\"
        else:
            is_whole = depth == 0 and (last == ";" or (last == "}" and _is_function(code)))
        if is_whole and own.rfind("/*") <= own.rfind("*/"):
            yield own, code
            own, code, depth = "", "", 0
    yield from [(own, code)] * bool(code.strip())


def _macro(directive: re.Match[str]) -> tuple[Kind, frozenset[str]]:
    if directive[1] in ("define", "undef") and _OURS.fullmatch(directive[2]):
        return "macro", frozenset([directive[2]])
    return "other", frozenset()


def _declared(code: str) -> tuple[Kind, frozenset[str]]:
    outline = _TAG.sub("@", _NO_DECLARATOR.sub(" ", _outline(code)))
    names = _DECLARATOR.findall(outline)
    is_macro_call = bool(re.match(r"\s*\w+\s*\(", outline))
    if re.search(r"\benum\b[\w\s]*\{", _outline(code)):
        names += re.findall(r"[{,]\s*(\w+)", code)
    if is_macro_call or not names or not all(map(_OURS.fullmatch, names)):
        return "other", frozenset()
    if re.search(r"\btypedef\b|^\s*@\s*(\w+\s*)?(\{\}\s*)?;", outline):
        return "type", frozenset(names)
    if _is_function(code):
        return "function", frozenset(names)
    return "prototype" if "(" in outline else "variable", frozenset(names)


def _is_function(code: str) -> bool:
    return bool(re.search(r"\)\s*\{\}\s*$", _outline(code)))


def _outline(code: str) -> str:
    """The code with nothing between its brackets, and without its preprocessor lines."""
    depth, parts = 0, []
    for part in _BRACKET.split(re.sub(r"(?m)^[ \t]*#.*", "", code)):
        depth -= part in (")", "]", "}")
        parts += [part] * (depth == 0)
        depth += part in ("(", "[", "{")
    return "".join(parts)


def by_name(items: Sequence[Item]) -> dict[str, list[Item]]:
    found: dict[str, list[Item]] = {}
    for item in items:
        for name in item.names:
            found.setdefault(name, []).append(item)
    return found
