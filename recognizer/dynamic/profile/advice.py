"""What to do about a nest, from what was seen and what static analysis says."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from recognizer.base.options import Verdict
from recognizer.base.wording import few, rewrites
from recognizer.dynamic.profile.calls import Reach
from recognizer.dynamic.profile.devices import on_memory, with_threads
from recognizer.dynamic.profile.names import UNKNOWN
from recognizer.dynamic.profile.outline import Shape
from recognizer.dynamic.profile.results import Advice, AdviceKind, Dependence, Loop, Nest, advice_on
from recognizer.dynamic.profile.study import THREADS, LoopAnalysis, Rewrites
from recognizer.ir.statements import Span

_ENDS = ("transform", "directive", "threaded")
"""After such advice on a loop, the loops inside it need none."""


@dataclass(frozen=True)
class Adviser:
    analysed: Mapping[Span, LoopAnalysis]
    rewrites: Rewrites
    unseen: Callable[[Reach], tuple[str, ...]]

    def advised(self, nest: Nest, shape: Shape) -> Nest:
        loops = {each.span: loop for each, loop in zip(shape.loops(), nest.loops, strict=True)}
        for span in loops.keys() & self.analysed.keys():
            loops[span] = replace(loops[span], unseen=self.unseen(self.analysed[span].reach))
        free = [at for at, (span, loop) in enumerate(loops.items()) if self._is_free(loop, span)]
        nest = with_threads(replace(nest, loops=tuple(loops.values())), free)
        advice = (*self._inward(nest, shape, loops), *on_memory(nest, free))
        return replace(nest, advice=advice)

    def _inward(self, nest: Nest, shape: Shape, loops: Mapping[Span, Loop]) -> Iterator[Advice]:
        loop = loops[shape.span]
        if found := self._on_loop(nest, shape, loop):
            yield advice_on(nest, loop, *found)
        for each in shape.inner if not found or found[0] not in _ENDS else ():
            yield from self._inward(nest, each, loops)

    def _is_free(self, loop: Loop, span: Span) -> bool:
        return _has_repeated(loop) and not self._blockers(loop, span)

    def _blockers(self, loop: Loop, span: Span) -> list[Dependence]:
        """The dependences that would remain if each thread had its copies and its partial sums."""
        analysed = self.analysed[span]
        copied = analysed.plain.copied | analysed.vouched.copied
        counters = analysed.watched.counters

        def is_copied(each: Dependence) -> bool:
            return each.written in copied and each.written in (each.variable, *counters)

        return [each for each in loop.dependences or () if each.in_call or not is_copied(each)]

    def _on_loop(self, nest: Nest, shape: Shape, loop: Loop) -> tuple[AdviceKind, str] | None:
        if found := self.rewrites.get((shape.span.file, shape.span.line)):
            return "transform", _rewritten(*found) + self._doubt(found[0], loop, shape.span)
        if shape.is_threaded:
            return "threaded", "a pragma already shares its iterations"
        if shape.span not in self.analysed or not _has_repeated(loop):
            return None
        analysed = self.analysed[shape.span]
        blockers = self._blockers(loop, shape.span)
        counters = analysed.watched.counters
        if data := [d for d in blockers if d.written not in counters]:
            kind, text = _carried(data, analysed)
            is_sure = kind == "sequential" or (not loop.unseen and nest.tracking == "complete")
            return kind, text if is_sure else f"as far as was seen, {text}"
        if blockers:
            return "independent", f"its iterations share only the counter {_names(blockers)}"
        if analysed.plain.refusal is None:
            return "transform", f"`transform --target {THREADS}` can share it among threads"
        return _independent(nest, loop, analysed)

    def _doubt(self, verdict: Verdict, loop: Loop, span: Span) -> str:
        """A warning, if this run showed a dependence that would make the guard fail."""
        if verdict.status != "guarded" or span not in self.analysed:
            return ""
        found = self._blockers(loop, span)
        if self.analysed[span].plain.refusal:  # a routine may have dependences of its own
            found = [each for each in found if each.written != each.variable]
        doubt = f"; but here it carried a dependence on {_names(found)}, so its guard may fail"
        return doubt if found else ""


def _rewritten(verdict: Verdict, target: str) -> str:
    calls = rewrites(verdict.concepts, verdict.routines)
    gain = "" if verdict.worthwhile else "; it gains nothing at this size"
    return f"`transform --target {target}` rewrites it: {calls}{gain}"


def _has_repeated(loop: Loop) -> bool:
    """Whether it was tracked, and had a chance to carry a dependence."""
    return loop.dependences is not None and (bool(loop.dependences) or (loop.most_trips or 0) > 1)


def _independent(nest: Nest, loop: Loop, analysed: LoopAnalysis) -> tuple[AdviceKind, str]:
    seen = "it was independent on this run"
    if loop.dependences:
        seen += f" (each thread can have its own {_names(loop.dependences)})"
    if unseen := few(loop.unseen):
        return "independent", f"no dependence was seen, but tracking does not see into {unseen}"
    if nest.tracking != "complete":
        return "independent", "no dependence was seen, but only a part of the run was tracked"
    if refusal := analysed.vouched.refusal:
        return "independent", f"{seen}, but even a directive would not help: {refusal}"
    return "directive", (
        f"{seen}, but static analysis refuses it: {analysed.plain.refusal}. If no input can make "
        f"it otherwise, put `/* recognize: parallel */` before it and use `--target {THREADS}`. "
        "One run is no proof."
    )


def _carried(found: Sequence[Dependence], analysed: LoopAnalysis) -> tuple[AdviceKind, str]:
    true = [each for each in found if each.kind == "true"]
    chained = [each for each in true if not _is_summed(each.written, found, analysed)]
    if chained:
        nearest = min(filter(None, (each.shortest for each in chained)), default=None)
        apart = f", at a distance of {nearest} or more" if nearest else ""
        names = _names(chained)
        return "sequential", f"an iteration reads what an earlier one wrote to {names}{apart}"
    if true:
        return "accumulation", (
            f"its iterations add to the same elements of {_names(true)}; threads would need "
            "partial sums or atomic additions"
        )
    return "reused-storage", (
        f"no value passes between its iterations, but they overwrite {_names(found)}; threads "
        "would need a second copy, or one each"
    )


def _is_summed(name: str, found: Sequence[Dependence], analysed: LoopAnalysis) -> bool:
    """In a sum, each value that is read is overwritten; in `a[i] += a[i - 1]` it is not."""
    true, output = (
        [d for d in found if (d.kind, d.written) == (k, name)] for k in ("true", "output")
    )
    if not all({each.line, each.source_line} <= analysed.sums for each in true):
        return False
    is_scalar = any(each.name == name for each in analysed.watched.scalars)
    return is_scalar or sum(each.count for each in true) <= sum(each.count for each in output)


def _names(dependences: Iterable[Dependence]) -> str:
    names = dict.fromkeys(each.written for each in dependences if each.written != UNKNOWN)
    return few(list(names)) or "memory that has no name"
