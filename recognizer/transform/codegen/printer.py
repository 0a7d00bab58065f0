"""The one printer of generated statements: braces, indentation and the breaking of long lines."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from recognizer.transform.codegen.tree import (
    SLOT,
    Block,
    Code,
    Commented,
    Declaration,
    Directive,
    If,
    Original,
    Rendered,
    Repeat,
    Statement,
    is_declaration,
    uncommented,
)
from recognizer.transform.support.folding import WIDTH, folded

MOST_COLUMNS = 120
_LEAST_ROOM = 50
"""Deep in a nest, lines grow toward `MOST_COLUMNS` rather than shrink to a word each."""


@dataclass(frozen=True)
class Layout:
    """How the user's file is laid out where the code will stand."""

    margin: str = ""
    step: str = "    "
    original: Sequence[str] = (";",)
    """The lines of the user's loop, each with its margin."""
    casts: Callable[[str], str] = str
    """Writes the casts of new code as the file's language likes them."""


def print_code(code: Code, layout: Layout | None = None) -> str:
    return "\n".join(_Printer(layout or Layout()).lines(code, 0))


def is_one_statement(code: Code) -> bool:
    """Whether it can stand without braces, even before an `else`."""
    return len(code) == 1 and isinstance(uncommented(code[0]), str | Block | Repeat)


def _is_bare(code: Code) -> bool:
    """Whether it is printed with no braces when it is the body of a loop or an `if`."""
    return is_one_statement(code) and not isinstance(code[0], Block)


def _has_simple_arms(branch: If) -> bool:
    """Whether each arm of the chain is one simple statement, so that none needs braces."""
    match branch:
        case If(_, [str()], [If() as following]):
            return _has_simple_arms(following)
        case If(_, [str()], [] | [str()]):
            return True
    return False


def _without_inner_braces(body: Code) -> Code:
    """A block that only declarations precede can share their braces."""
    match body[-1:] if all(map(is_declaration, body[:-1])) else ():
        case [Block(inside, "", "")]:
            return [*body[:-1], *_without_inner_braces(inside)]
    return body


@dataclass(frozen=True)
class _Printer:
    layout: Layout

    def lines(self, code: Code, depth: int) -> Iterator[str]:
        for statement in code:
            yield from self._statement(statement, depth)

    def _statement(self, statement: Statement, depth: int) -> Iterator[str]:
        match statement:
            case str(text) | Declaration(text) | Directive(text):
                yield from self._text(text, depth)
            case Block(body, head, tail):
                yield from self._braced(head, body, depth)
                yield from self._text(f"}}{tail}", depth)
            case Repeat(head, body):
                yield from self._headed(head, body, depth)
            case If(test, then, otherwise, keyword) if not otherwise:
                yield from self._headed(f"{keyword} ({test})", then, depth)
            case If() if _has_simple_arms(statement):
                yield from self._bare_chain("", statement, depth)
            case If():
                yield from self._chain("", statement, depth)
            case Rendered(text, slots):
                yield from self._text(text, depth, slots)
            case Commented():
                yield from self._commented(statement, depth)
            case Original(lines):
                yield from self._original(lines or self.layout.original, self.layout.step * depth)

    def _commented(self, commented: Commented, depth: int) -> Iterator[str]:
        """A comment that does not fit beside the statement goes above it."""
        *lines, last = self._statement(commented.statement, depth)
        longer = " ".join([last, *commented.beside])
        fits = len(longer.expandtabs(4)) <= MOST_COLUMNS and "\n" not in longer
        for comment in (*commented.above, *(() if fits else commented.beside)):
            yield from _comment_lines(comment, self.layout.margin + self.layout.step * depth)
        yield from (*lines, longer if fits else last)

    def _bare_chain(self, lead: str, branch: If, depth: int) -> Iterator[str]:
        yield from self._headed(f"{lead}{branch.keyword} ({branch.test})", branch.then, depth)
        match branch.otherwise:
            case [If() as following]:
                yield from self._bare_chain("else ", following, depth)
            case [_]:
                yield from self._headed("else", branch.otherwise, depth)

    def _chain(self, lead: str, branch: If, depth: int) -> Iterator[str]:
        yield from self._braced(f"{lead}{branch.keyword} ({branch.test})", branch.then, depth)
        match branch.otherwise:
            case [If() as following]:
                yield from self._chain("} else ", following, depth)
                return
            case [_, *_]:
                yield from self._braced("} else", branch.otherwise, depth)
        yield from self._text("}", depth)

    def _headed(self, head: str, body: Code, depth: int) -> Iterator[str]:
        if _is_bare(body):
            yield from self._text(head, depth)
            yield from self.lines(body, depth + 1)
        else:
            yield from self._statement(Block(body, head), depth)

    def _braced(self, head: str, body: Code, depth: int) -> Iterator[str]:
        """All but the closing brace."""
        yield from self._text(f"{head} {{".lstrip(), depth)
        yield from self.lines(_without_inner_braces(body), depth + 1)

    def _text(self, text: str, depth: int, slots: Sequence[Code] = ()) -> Iterator[str]:
        """In the text, four spaces are one step."""
        margin, step = self.layout.margin, self.layout.step
        used = len((margin + step * depth).expandtabs(4))
        for line in folded(self.layout.casts(text), max(WIDTH - used, _LEAST_ROOM)).split("\n"):
            steps = (len(line) - len(line.lstrip(" "))) // 4
            if line.lstrip().startswith(SLOT):
                yield from self.lines(slots[int(line.strip()[1:])], depth + steps)
            elif line[:1] in ("", "#"):
                yield line
            else:
                yield margin + step * (depth + steps) + line[4 * steps :]

    def _original(self, source: Sequence[str], extra: str) -> Sequence[str]:
        """Indented, unless a raw string may span its lines or one of them would grow too long."""
        room = MOST_COLUMNS - len(extra)
        if any('R"' in line or room < len(line) <= MOST_COLUMNS for line in source):
            return source
        return [
            line if previous.endswith("\\") or line[:1] in ("", "#") else extra + line
            for previous, line in zip(["", *source], source, strict=False)
        ]


def _comment_lines(comment: str, margin: str) -> Iterator[str]:
    """Long lines are broken, unless that might leave a backslash at the end of one."""
    room = max(MOST_COLUMNS - len(margin.expandtabs(4)), _LEAST_ROOM)
    lead = "// " if comment.startswith("//") else "   "
    for number, line in enumerate(comment.split("\n")):
        line = line.strip()
        line = (" " if line.startswith("*") else "   ") * bool(number and line) + line
        is_kept = len(line) <= room or "\\" in line or "??" in line
        parts = textwrap.wrap(line, room, subsequent_indent=lead, break_long_words=False)
        yield from ((margin + part).rstrip() for part in ([line] if is_kept else parts))
