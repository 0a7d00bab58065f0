"""A whole program verified: its regions instrumented, compared in one run and timed in others."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from recognizer.base.digests import digest
from recognizer.base.measured import Measured, Measurements
from recognizer.base.options import Options
from recognizer.driver.assembly import device_file
from recognizer.driver.jobs import Outcome
from recognizer.driver.validation import check_options
from recognizer.driver.workers import Workers
from recognizer.dynamic.harness import Instrumented, Program, Run
from recognizer.dynamic.harness.earlier import SupportFile, support_files
from recognizer.dynamic.harness.runner import copy_of, rereadable
from recognizer.dynamic.verify import records
from recognizer.dynamic.verify.files import on_trial, trials_of
from recognizer.dynamic.verify.regions import REGION, CheckedRegion
from recognizer.dynamic.verify.timing import Times, times_of
from recognizer.frontend import lexer
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.rewrite.selection import idle_places
from recognizer.transform.rewrite.splicing import defining, earlier_units
from recognizer.transform.support.templates import templates_of

_EVERY_CALL = 1 << 62
_STARTS_THREADS = re.compile(rb"\b(pthread_create|thrd_create|tbb)\b|<(thread|future|execution)>")
_TUNES_WRAPPERS = re.compile(r"-O3|-m.+|-DRECOGNIZE_.+")


def verify(
    program: Program, options: Options, workers: Workers, first: int | None, *, timed: bool = True
) -> Measurements:
    """With `first`, only that many calls of each region are compared."""
    check_options(options)
    assert program.project is not None
    outcome, by_file = trials_of(program.project, options, workers)
    if outcome.failures and not (program.build and outcome.files):
        raise outcome.failures[0].as_error()
    notes = [str(each) for each in outcome.failures]
    notes += idle_places(options, outcome.verdicts)
    sources = {path: Path(path).read_bytes() for path in outcome.readers}
    sources |= {path: done.original for path, done in outcome.files.items()}
    trials = {str(each.number): each for found in by_file.values() for each in found}
    found, times = dict[str, records.Record](), Times(Run({}, 0, None))
    if trials:
        is_threaded = any(map(_STARTS_THREADS.search, sources.values()))
        added = _instrumented(outcome, by_file, support_files(program), options, first, is_threaded)
        tuning = tuple(filter(_TUNES_WRAPPERS.fullmatch, program.inputs[0].flags))
        added = replace(added, for_support=tuning)
        with rereadable(program) as repeatable, copy_of(repeatable, added) as copy:
            run = copy.run()
            found = {name: records.record_of(run.data.get(name, b"")) for name in trials}
            times = times_of(copy, run, found) if timed else Times(run)
        notes += [*times.last.notes, *filter(None, map(records.warning_of, found.values()))]
        if run.trouble and run.trouble.kind == "time-limit" and run.data and not first:
            notes.append(
                "trying every call is slow; --first N tries only the first N of each region"
            )
        notes += build_flags(load_target(options.target)).notes
    return Measurements(
        target=options.target,
        assume=tuple(sorted(options.assume)),
        prefer=options.prefer,
        concept=options.concept,
        sources={path: digest([text]) for path, text in sorted(sources.items())},
        regions=tuple(_measured(trial, found[name], times) for name, trial in trials.items()),
        trouble=str(times.last.trouble) if times.last.trouble else None,
        notes=tuple(dict.fromkeys(notes)),
    )


def _instrumented(
    outcome: Outcome,
    trials: Mapping[str, Sequence[CheckedRegion]],
    earlier: Sequence[SupportFile],
    options: Options,
    first: int | None,
    is_threaded: bool,
) -> Instrumented:
    """The support code includes that of earlier rewrites, as it would under `transform`."""
    files = {path: outcome.files[path] for path, found in trials.items() if found}
    target, templates = load_target(options.target), templates_of(options.target)
    units = frozenset(unit for done in files.values() for unit in done.units)
    for file in earlier:
        units |= earlier_units(file.section, replace(options, ifdef=file.section.ifdef), file.path)
    device_path = next((each.path for each in earlier if each.holds_kernels), os.devnull)
    settings = f"#define RECOGNIZE_FIRST_CALLS {min(first or _EVERY_CALL, _EVERY_CALL)}LL\n"
    settings += f"#define RECOGNIZE_THREADED {is_threaded:d}\n"
    code = settings + templates.definitions(units | {REGION}, separate=True)
    support = {"support.c": lexer.encode(code)}
    kernels = [kernel for done in files.values() for kernel in done.kernels]
    if device := device_file(device_path, units, kernels, options):
        support["kernels.cu"] = device
    flags = build_flags(target)
    tried = {path: on_trial(done, trials[path], templates)[0] for path, done in files.items()}
    return Instrumented(
        files=tried | {each.path: each.remainder for each in earlier},
        support=support,
        compile=(*flags.compile, *defining(options)),
        link=flags.link,
        kernel_compiler=target.kernel_compiler,
    )


def _measured(trial: CheckedRegion, record: records.Record, times: Times) -> Measured:
    verdict, name, run = trial.verdict, str(trial.number), times.last
    original, replacement = times.per_call.get(name, (0.0, 0.0))
    declined = zip(trial.reasons, record.declined, strict=False)
    measured = Measured(
        file=verdict.file,
        line=verdict.line,
        start=trial.start,
        end=trial.end,
        function=verdict.function,
        concepts=verdict.concepts,
        routines=verdict.routines,
        status="verified",
        detail="",
        calls=record.calls,
        tested=record.tested,
        passed=record.passed,
        declined={reason: count for reason, count in declined if count},
        compared=record.compared,
        paths=records.paths_of(record),
        largest_error=record.error,
        share_of_bound=record.share,
        original_seconds=original * record.calls,
        replacement_seconds=replacement * record.calls,
    )
    if mismatch := records.mismatch_of(record, trial.places):
        return replace(measured, status="mismatch", detail=mismatch)
    was_replacing = records.record_of(run.data.get(name, b"")).replacing
    if was_replacing and run.trouble and run.trouble.kind in ("crash", "exit"):
        return replace(measured, status="mismatch", detail="the program ended in the replacement")
    doubt = _doubt(trial, record)
    return replace(measured, status="unverified", detail=doubt) if doubt else measured


def _doubt(trial: CheckedRegion, record: records.Record) -> str | None:
    if not record.calls:
        return "it never ran"
    if trial.obstacle:
        return trial.obstacle
    if not record.compared:
        return "the replacement never ran" if record.tested else "its first call did not finish"
    if record.inconclusive:
        return "results differ by more than rounding usually explains, though at its worst it could"
    return None
