"""Device data regions: arrays stay on the device across neighbouring nests, or a time loop.

Between `recognize_hold` and `recognize_let_go` the host's copy of an array may be stale. So the
host code in between must not access the arrays, or must end the data region first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from recognizer.analysis.aliasing import may_alias
from recognizer.frontend import lexer, markers
from recognizer.ir.expressions import Call, Element, Expr, Member, Named, Op, Unknown, Variable
from recognizer.ir.printing import UNARY, print_c
from recognizer.ir.statements import (
    NO_ASSERTIONS,
    Block,
    Declare,
    Evaluate,
    Function,
    If,
    Jump,
    LoopStmt,
    Other,
    Span,
    Statement,
    assigned,
    blocks,
    own_expressions,
    statements,
)
from recognizer.ir.traversal import children, walk
from recognizer.transform.codegen.casts import casts_for
from recognizer.transform.codegen.edit import Edit
from recognizer.transform.codegen.replacement import DATA_REGION
from recognizer.transform.legality.region import Region
from recognizer.transform.rewrite.editor import Editor

_UNKNOWN_STEPS = "16"
"""The guess for a time loop whose test does not show how often it runs."""
_END = "recognize_let_go();"


@dataclass(frozen=True)
class _Plan:
    """The edits that run in one data region, and the text to insert at some offsets."""

    regions: tuple[Edit, ...] = ()
    insertions: tuple[tuple[int, str], ...] = ()


def with_data_regions(edits: tuple[Edit, ...], editor: Editor) -> tuple[Edit, ...]:
    """The edits, and further ones that only insert the start or the end of a data region."""
    if editor.options.ifdef or not editor.templates.has(DATA_REGION):
        return edits
    result = {edit.loop_start: edit for edit in edits}
    added: list[Edit] = []
    for function in editor.analysis.written.functions:
        inside = [e for e in edits if function.span.start <= e.start < function.span.end]
        if function.span.file != editor.analysis.path or not any(edit.resident for edit in inside):
            continue
        for plan in _Planner(function, inside, editor).plans(function.body):
            start, first = min(plan.insertions)[0], plan.regions[0]
            key = -start - 1  # an insertion has no loop, so it gets a key that no loop has
            if key in editor.rejected:
                continue
            for edit in plan.regions:
                assert edit.resident is not None
                text, units = edit.resident[0], edit.units | edit.resident[1].units | {DATA_REGION}
                result[edit.loop_start] = replace(edit, text=text, units=units)
            added += [
                replace(
                    first,
                    start=at,
                    end=at,
                    loop_start=key,
                    kernels=(),
                    text=_marked(text, at, editor),
                )
                for at, text in plan.insertions
            ]
    return tuple(sorted((*added, *result.values()), key=lambda edit: (edit.start, edit.end)))


def _marked(code: str, at: int, editor: Editor) -> bytes:
    """On a line of its own, before a statement that starts at the offset or after one that ends."""
    raw = editor.file.raw
    text = f"{markers.HOLD} {code.strip()} {markers.END}"
    gap = lexer.line_end(raw) + lexer.margin_at(raw, at)
    return lexer.encode(gap + text if code.startswith(" ") else text + gap)


class _Planner:
    def __init__(self, function: Function, edits: Sequence[Edit], editor: Editor) -> None:
        self._function = function
        self._editor = editor
        self._escaping = editor.analysis.liveness(function).escaping
        self._elements = {e for edit in edits if edit.resident for e in edit.resident[1].elements}
        self._edits = edits
        self._resident = {
            edit.loop_start: edit
            for edit in edits
            if edit.resident and not any(map(self._may_access_arrays, walk(*edit.resident[1].read)))
        }

    def plans(self, block: Block) -> Iterator[_Plan]:
        for is_run, group in groupby(
            block, lambda s: bool(self._region(s)) or self._avoids_arrays(s)
        ):
            found = list(group)
            if is_run:
                yield from self._neighbours(found)
            for statement in () if is_run else found:
                if plan := self._time_loop(statement):
                    yield plan
                elif not self._is_edited(statement):
                    yield from (plan for inner in blocks(statement) for plan in self.plans(inner))

    def _neighbours(self, run: Sequence[Statement]) -> Iterator[_Plan]:
        """A data region stays within one scope, at whose end an array may be destroyed."""
        loops = [each for each in run if isinstance(each, LoopStmt) and self._region(each)]
        for scope, group in groupby(loops, lambda loop: loop.scope):
            regions = tuple(self._resident[loop.span.start] for loop in group)
            start, end = regions[0].start, regions[-1].end
            if scope and len(regions) > 1 and self._is_plain(start, end):
                yield _Plan(regions, ((start, "recognize_hold(1);"), (end, f" {_END}")))

    def _time_loop(self, loop: Statement) -> _Plan | None:
        if not isinstance(loop, LoopStmt) or self._is_edited(loop) or not loop.separable:
            return None
        region = Region(self._editor.file, self._function, loop)
        start, end = region.start, loop.span.end
        begin = casts_for(region, ())(f"recognize_hold({_steps(loop)});")
        inside = self._within((loop,), begin)
        if inside is None or not inside.regions or start < loop.span.start:
            return None
        ends = (start, f"{{ {begin}"), (end, f" {_END} }}")
        return (
            _Plan(inside.regions, inside.insertions + ends) if self._is_plain(start, end) else None
        )

    def _within(self, block: Block, begin: str) -> _Plan | None:
        """The plan for a block inside a data region, which only an arm of an `if` may interrupt."""
        found = _Plan()
        for statement in block:
            if region := self._region(statement):
                found = _Plan((*found.regions, region), found.insertions)
                continue
            if self._is_edited(statement) or not self._avoids_arrays_itself(statement, breaks=True):
                return None
            for inner in blocks(statement):
                part = self._within(inner, begin)
                if part is None and isinstance(statement, If):
                    part = self._pause(inner, begin)
                if part is None:
                    return None
                found = _Plan(found.regions + part.regions, found.insertions + part.insertions)
        return found

    def _pause(self, arm: Block, begin: str) -> _Plan | None:
        """End the data region before an arm that uses the arrays, and begin it again afterwards.

        After a jump out of the arm the rest runs outside a data region, which is only slower.
        """
        start, end, code = arm[0].span.start, arm[-1].span.end, self._editor.file.code
        stands_alone = code[:start].rstrip().endswith((b"{", b")", b"else"))
        text = code[start:end]
        is_whole = text.endswith((b";", b"}")) and text.count(b"{") == text.count(b"}")
        by_macro = any(isinstance(s, LoopStmt) and not s.separable for s in arm)
        if not (stands_alone and is_whole) or by_macro or not self._is_own_text(arm):
            return None
        return _Plan((), ((start, f"{{ {_END}"), (end, f" {begin} }}")))

    def _is_own_text(self, arm: Block) -> bool:
        """Whether the arm lies after the test that chooses it, and so in no macro with it."""
        owner = next(s for s in statements(self._function.body) if any(b is arm for b in blocks(s)))
        return owner.span.start < arm[0].span.start

    def _region(self, statement: Statement) -> Edit | None:
        return self._resident.get(statement.span.start) if isinstance(statement, LoopStmt) else None

    def _is_edited(self, statement: Statement) -> bool:
        return self._is_edited_at(statement.span)

    def _is_edited_at(self, span: Span) -> bool:
        return any(edit.start <= span.start and span.end <= edit.end for edit in self._edits)

    def _avoids_arrays(self, statement: Statement) -> bool:
        return all(
            self._avoids_arrays_itself(each, breaks=False) and not self._is_edited(each)
            for each in statements((statement,))
        )

    def _avoids_arrays_itself(self, statement: Statement, breaks: bool) -> bool:
        """Apart from the statements in it. With `breaks`, it may be a `break` or a `continue`."""
        match statement:
            case Other():
                return False
            case Jump(keyword):
                return breaks and keyword != "return"
            case Declare(variable):
                return variable.type.is_scalar and variable not in self._escaping
            case Evaluate(Call("std::swap", args)):
                swapped = (arg.type.pointee for arg in args)
                return all(
                    each.kind == "pointer" or each.template == "vector" for each in swapped
                ) and not any(map(self._may_access_arrays, walk(*args)))
        return not any(map(self._may_access_arrays, walk(*own_expressions(statement))))

    def _may_access_arrays(self, node: Expr) -> bool:
        match node:
            case Unknown() | Call(pure=False) | Op("check"):
                return True
            case Op("=", (target, _)) if not target.type.is_scalar:
                return True
            case Variable() if node not in self._escaping:
                return False
            case Variable() | Member() | Element() | Op("deref") if node.type.is_scalar:
                strict = self._editor.analysis.strict_aliasing
                return not strict or any(may_alias(node, e) for e in self._elements)
        return False

    def _is_plain(self, start: int, end: int) -> bool:
        """Whether every build sees the same code here, and only one thread runs it."""
        file = self._editor.file
        outside = file.within(self._function.span.start, self._function.span.end)
        edited = [d for d in outside if any(e.start <= d.start < e.end for e in self._edits)]
        others = [each for each in outside if each not in edited]
        words = set(lexer.identifiers(file.code[start:end]))
        dropped = (span for span, fact in self._function.assumptions if fact == NO_ASSERTIONS)
        return not (
            any(start <= each.start < end and not self._is_edited_at(each) for each in dropped)
            or any(start <= d.start < end or d.argument.startswith(("omp", "acc")) for d in others)
            or words & (file.program.varying_macros | file.program.pragma_macros)
            or any(start < last and first < end for first, last in file.generated)
        )


def _steps(loop: LoopStmt) -> str:
    """How often the loop may run, as far as its test shows."""
    match loop.test:
        case Op("<" | "<=" | "!=", (Variable(), limit)) if limit.type.kind == "integer":
            plain = isinstance(limit, Named) or (
                isinstance(limit, Variable) and limit not in assigned((loop,))
            )
            if plain or not (children(limit) or isinstance(limit, Variable)):
                return f"(double){print_c(limit, UNARY)}"
    return _UNKNOWN_STEPS
