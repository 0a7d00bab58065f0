"""A profile: time every nest, then track the hot ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from recognizer.base.digests import digest
from recognizer.base.options import Options
from recognizer.driver.project import Input
from recognizer.driver.workers import Failure, Workers
from recognizer.dynamic.harness import Instrumented, Program, Run, run_program
from recognizer.dynamic.harness.runner import rereadable
from recognizer.dynamic.profile import marks
from recognizer.dynamic.profile.advice import Adviser
from recognizer.dynamic.profile.builds import for_timing, for_tracking
from recognizer.dynamic.profile.calls import CallResolver
from recognizer.dynamic.profile.origins import Namer
from recognizer.dynamic.profile.outline import Outline, Shape, outline_of
from recognizer.dynamic.profile.results import COLD, Nest, Profile
from recognizer.dynamic.profile.settled import settled
from recognizer.dynamic.profile.study import LoopAnalysis, study_of
from recognizer.dynamic.profile.timing import timed
from recognizer.dynamic.profile.tracking import Observed
from recognizer.dynamic.profile.variables import Birth
from recognizer.ir.statements import Span

_IN_A_MACRO = "a macro hides where its iterations begin"
_SETTLED = "`transform` already rewrites it, or the loops that take its time; --hot 0 tracks it"


def profile(program: Program, options: Options, hot: float, workers: Workers) -> Profile:
    """`hot` is the least share of the time, in percent, for which a nest is tracked."""
    results = workers.run(outline_of, program.inputs)
    outlines = {each: found for each, found in results.items() if isinstance(found, Outline)}
    failures = [each for each in results.values() if isinstance(each, Failure)]
    if not outlines:
        raise failures[0].as_error()
    notes = [f"{each.file} is not measured: {each.message}" for each in failures]
    with rereadable(program) as repeatable:
        return _Profiler(repeatable, options, workers, outlines, notes).profile(hot / 100)


@dataclass
class _Profiler:
    program: Program
    options: Options
    workers: Workers
    outlines: Mapping[Input, Outline]
    notes: list[str]

    def __post_init__(self) -> None:
        every = self.outlines.values()
        self._texts = {file: text for each in every for file, text in each.texts.items()}
        self._shapes = _apart([nest for each in every for nest in each.nests])
        self._problems: list[str] = []
        unmarked = dict(pair for each in every for pair in each.unmarked)
        self.notes += [f"{s.file}:{s.line} is not measured: {why}" for s, why in unmarked.items()]

    def profile(self, least_share: float) -> Profile:
        marked = marks.Marked(self._texts, marks.timing_marks(self._shapes))
        run = self._run(for_timing(marked, self._shapes), "timing")
        seconds, nests = timed(self._shapes, run)
        hot = {
            shape: nest
            for shape, nest in nests.items()
            if least_share < 1 and nest.share >= least_share
        }
        nests = {s: replace(n, note=COLD) for s, n in nests.items()}
        if run.trouble and run.trouble.kind == "interrupt":
            nests |= {s: replace(n, note=run.trouble.message) for s, n in hot.items()}
        elif hot:
            nests |= self._tracked(hot, tracks_all=least_share == 0)
        return Profile(
            seconds=seconds,
            nests=tuple(nests.values()),
            notes=tuple(dict.fromkeys(self.notes)),
            problems=tuple(self._problems),
            sources={file: digest([text]) for file, text in sorted(self._texts.items())},
        )

    def _run(self, added: Instrumented, name: str) -> Run:
        """A timeout in the slow dependence pass is a note; any other trouble is an error."""
        run = run_program(self.program, added)
        self.notes += run.notes
        if trouble := run.trouble:
            if name == "dependence" and (trouble.stage, trouble.kind) == ("run", "time-limit"):
                self.notes.append(f"in the {name} pass, {trouble.message}")
            else:
                self._problems.append(f"in the {name} pass, {trouble}")
        return run

    def _tracked(self, hot: Mapping[Shape, Nest], tracks_all: bool) -> dict[Shape, Nest]:
        homes = {
            next(each for each, outline in self.outlines.items() if shape in outline.nests): None
            for shape in hot
        }
        spans = tuple(sorted(marks.numbered(hot)))
        results = self.workers.run(partial(study_of, spans, self.options), list(homes)).values()
        studies = [each for each in results if not isinstance(each, Failure)]
        self.notes += [f"{e.file}: {e.message}" for e in results if isinstance(e, Failure)]
        self.notes += [note for each in studies for note in each.notes]
        analysed = {span: each for study in studies for span, each in study.loops.items()}
        shapes = [s for s in hot if s.body and marks.numbered([s]).keys() <= analysed.keys()]
        nests = {
            shape: replace(nest, note="it could not be analysed" if shape.body else _IN_A_MACRO)
            for shape, nest in hot.items()
        }
        rewrites = {place: each for study in studies for place, each in study.rewrites.items()}
        skipped = set() if tracks_all else settled(hot, rewrites)
        nests |= {shape: replace(hot[shape], note=_SETTLED) for shape in skipped}
        births = {each for study in studies for each in study.births}
        nests |= self._observed({s: hot[s] for s in shapes if s not in skipped}, analysed, births)
        texts = ((each, b"".join(found.texts.values())) for each, found in self.outlines.items())
        resolver = CallResolver(texts, self.workers)
        resolver.look_up([each.reach for each in analysed.values()])
        adviser = Adviser(analysed, rewrites, resolver.unseen)
        return {shape: adviser.advised(nest, shape) for shape, nest in nests.items()}

    def _observed(
        self, hot: Mapping[Shape, Nest], analysed: Mapping[Span, LoopAnalysis], births: set[Birth]
    ) -> dict[Shape, Nest]:
        """Only one thread is tracked at a time, and it may just be waiting for the others. Nests
        that were never tracked for that reason get another run, without the rest."""
        if not (shapes := list(hot)):
            return {}
        watched = {span: each.watched for span, each in analysed.items()}
        scalars = sorted({name for each in watched.values() for name in each.scalars})
        marked = marks.Marked(self._texts, marks.tracking_marks(shapes, watched, births, scalars))
        run = self._run(for_tracking(marked, shapes), "dependence")
        namer = Namer(marked, self._texts, marks.numbered(self._shapes), scalars)
        observed = Observed(run, marks.numbered(shapes), namer)
        nests = {shape: observed.completed(nest, shape) for shape, nest in hot.items()}
        waiting = {shape: nest for shape, nest in hot.items() if observed.had_no_turn(shape)}
        if run.trouble or len(waiting) == len(hot):
            return nests
        return nests | self._observed(waiting, analysed, births)


def _apart(shapes: Sequence[Shape]) -> list[Shape]:
    """The nests, less any that shares a loop with an earlier one, as when two files read one
    header differently. A loop can hold only one set of marks."""
    found, taken = [], set[tuple[str, int]]()
    for shape in shapes:
        starts = {(each.span.file, each.span.start) for each in shape.loops()}
        if taken.isdisjoint(starts):
            found.append(shape)
            taken |= starts
    return found
