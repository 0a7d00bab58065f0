"""The loops of a file, and the places in its text where marks can go."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from recognizer.base.files import display_path
from recognizer.frontend import lexer
from recognizer.frontend.pragmas import may_use_openmp, pragmas_in
from recognizer.ir.expressions import Call, Unknown
from recognizer.ir.statements import Function, LoopStmt, Span, expressions, outermost_loops
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.legality.region import File, Region, is_constant_expression, last_word

_OBSTACLES = {
    rb"\bgoto\s*\*": "its function has a computed goto",
    rb"\bco_(await|yield)\b": "its function is a coroutine",
}


@dataclass(frozen=True)
class Shape:
    """Where one loop lies in the source. Loops that an OpenMP pragma collapses count as one."""

    span: Span
    function: str
    start: int
    """Where its pragmas begin."""
    end: int
    body: tuple[int, int] | None
    """The offsets of its body, or None if a macro hides that."""
    is_threaded: bool
    """Whether a pragma may give its iterations to several threads or lanes."""
    has_threads: bool
    """Whether such a pragma is on it or anywhere inside it."""
    calls: bool
    """Whether it may run other nests."""
    depth: int
    inner: tuple["Shape", ...]

    def loops(self) -> list["Shape"]:
        """This loop and those inside it, in the order of `Nest.loops`."""
        return [self, *(loop for each in self.inner for loop in each.loops())]


@dataclass(frozen=True)
class Outline:
    texts: Mapping[str, bytes]
    nests: tuple[Shape, ...]
    unmarked: tuple[tuple[Span, str], ...]
    """The loops that can hold no marks, and why."""


def outline_of(analysis: FileAnalysis) -> Outline:
    program = analysis.written
    reader = _Reader({path: File(replace(program, path=path)) for path in program.texts})
    nests = {
        shape.span: shape
        for function in program.functions
        for loop in outermost_loops(function.body)
        for shape in reader.shapes(function, loop)
    }
    texts = {display_path(path): text for path, text in program.texts.items()}
    texts[display_path(analysis.path)] = analysis.raw
    return Outline(texts, tuple(nests.values()), tuple(reader.unmarked.items()))


def named(span: Span) -> Span:
    """The span, under the one name that its file has however it was included."""
    return replace(span, file=display_path(span.file))


class _Reader:
    def __init__(self, files: Mapping[str, File]) -> None:
        self._files = files
        self.unmarked: dict[Span, str] = {}

    def shapes(self, function: Function, loop: LoopStmt, depth: int = 0) -> list[Shape]:
        """The loop, or else those inside it that can be marked."""
        if loop.span.file not in self._files or loop.result:
            return []
        region = Region(self._files[loop.span.file], function, loop)
        if why := _obstacle(region):
            self.unmarked[named(loop.span)] = why
            return self._inner(function, loop, depth)
        code, start = region.file.code, _start(region)
        hides_pragma = start < region.start
        last = _last_collapsed(loop, 99 if hides_pragma else region.bound_loops)
        body = _body(code, last)
        is_threaded = hides_pragma or may_use_openmp(code[start : loop.span.start])
        has_threads = is_threaded or may_use_openmp(code[start : loop.span.end])
        has_threads |= bool(region.identifiers & region.file.program.pragma_macros)
        calls = any(
            isinstance(node, Unknown) or (isinstance(node, Call) and not node.pure)
            for node in expressions((loop,))
        )
        shape = Shape(
            span=named(loop.span),
            function=function.name,
            start=start,
            end=_end(code, loop.span),
            body=body,
            is_threaded=is_threaded,
            has_threads=has_threads,
            calls=calls,
            depth=depth,
            inner=tuple(self._inner(function, last, depth + 1) if body else ()),
        )
        return [shape]

    def _inner(self, function: Function, loop: LoopStmt, depth: int) -> list[Shape]:
        inside = (each for each in outermost_loops(loop.body) if each.span.start > loop.span.start)
        return [shape for each in inside for shape in self.shapes(function, each, depth)]


def _obstacle(region: Region) -> str | None:
    code, span, home = region.file.code, region.loop.span, region.function.span
    own = code[span.start : span.end]
    if region.loop.joined or not region.is_separable:
        return "it shares a macro with other statements"
    for pattern, why in _OBSTACLES.items():
        if re.search(pattern, code[home.start : home.end]):
            return why
    if any(each.offloads for each in pragmas_in(code, home.start, home.end)):
        return "its function offloads to a device"
    if is_constant_expression(code, region.function):
        return "its function may have to run as the program is built"
    targets = re.findall(
        rb"\bgoto\s+(\w+)", code[home.start : span.start] + code[span.end : home.end]
    )
    first = re.search(rb"\b(switch|case)\b", own)
    if (first and first[1] == b"case") or {*targets} & {*re.findall(rb"(\w+)\s*:", own)}:
        return "a jump leads into it"
    if not _is_balanced(code, span.start, span.end):
        return "a preprocessor conditional holds only a part of it"
    return None


def _is_balanced(code: bytes, start: int, end: int) -> bool:
    depth = 0
    for each in lexer.directives(code, start, end):
        depth += each.nesting
        if depth < 0 or (depth == 0 and each.is_alternative):
            return False
    return depth == 0


def _start(region: Region) -> int:
    """The start of the loop's pragmas, including a `_Pragma` or a macro that expands to one."""
    code, start = region.file.code, region.start
    line = code.rfind(b"\n", 0, max(len(code[:start].rstrip()) - 1, 0)) + 1
    found = last_word(code, line, start)
    if found is None or code[line:start].lstrip().startswith(b"#"):
        return start
    is_pragma = found[1].decode() in region.file.program.pragma_macros
    return found.start() if is_pragma else start


def _end(code: bytes, span: Span) -> int:
    """The end of the statement. A span that ends in an initializer's `}` lacks the `;` after it."""
    after = lexer.skip_blank(code, span.end)
    lacks_semicolon = code[span.end - 1 : span.end] + code[after : after + 1] == b"};"
    return after + 1 if lacks_semicolon else span.end


def _last_collapsed(loop: LoopStmt, count: int) -> LoopStmt:
    match loop.body:
        case (LoopStmt() as only,) if count > 1:
            return _last_collapsed(only, count - 1)
    return loop


def _body(code: bytes, loop: LoopStmt) -> tuple[int, int] | None:
    """The offsets of what follows the header: a keyword or a macro, and its parentheses."""
    span = loop.span
    head = re.compile(rb"(\w+)\s*(\()?").match(code, span.start)
    if head is None:
        return None
    if head[1] == b"do":
        ends = [
            each.start() for each in re.compile(rb"\bwhile\b").finditer(code, head.end(1), span.end)
        ]
        is_last = ends and not code[_closing(code, ends[-1]) : span.end].strip(b"; \t\r\n")
        found = (head.end(1), ends[-1]) if is_last else None
    else:
        found = _closing(code, head.end(1)) if head[2] else head.end(1), _end(code, span)
        written = [each.span.start for each in loop.body if each.span != span]
        is_hidden = not loop.tests_first or not written or min(written) < found[0]
        found = None if head[1] not in (b"for", b"while") and is_hidden else found
    return found if found and _is_balanced(code, *found) else None


def _closing(code: bytes, start: int) -> int:
    """Just after the parenthesis that closes the next one."""
    depth = 0
    for each in re.compile(rb"[()]").finditer(code, start):
        depth += 1 if each[0] == b"(" else -1
        if depth == 0:
            return each.end()
    return len(code)
