"""A whole program verified: its files put on trial, one run, and the results."""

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
from recognizer.dynamic.harness import Instrumented, Program, Run, run_program
from recognizer.dynamic.harness.earlier import SupportFile, support_files
from recognizer.dynamic.verify import records
from recognizer.dynamic.verify.files import on_trial, trials_of
from recognizer.dynamic.verify.regions import REGION, CheckedRegion
from recognizer.frontend import lexer
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.rewrite.selection import idle_places
from recognizer.transform.rewrite.splicing import defining, earlier_units
from recognizer.transform.support.templates import templates_of

_EVERY_CALL = 1 << 62
_STARTS_THREADS = re.compile(rb"\b(pthread_create|thrd_create|tbb)\b|<(thread|future|execution)>")
_TUNES_WRAPPERS = re.compile(r"-O3|-m.+|-DRECOGNIZE_.+")
_NANOSECOND = 1e-9


def verify(program: Program, options: Options, workers: Workers, first: int | None) -> Measurements:
    """With `first`, only that many calls of each region are tried."""
    check_options(options)
    assert program.project is not None
    outcome, by_file = trials_of(program.project, options, workers)
    if outcome.failures and not (program.build and outcome.files):
        raise outcome.failures[0].as_error()
    notes = [str(each) for each in outcome.failures]
    notes += idle_places(options, outcome.verdicts)
    sources = {path: Path(path).read_bytes() for path in outcome.readers}
    sources |= {path: done.original for path, done in outcome.files.items()}
    trials, run = [trial for found in by_file.values() for trial in found], Run({}, 0, None)
    if trials:
        is_threaded = any(map(_STARTS_THREADS.search, sources.values()))
        added = _instrumented(outcome, by_file, support_files(program), options, first, is_threaded)
        tuning = tuple(filter(_TUNES_WRAPPERS.fullmatch, program.inputs[0].flags))
        run = run_program(program, replace(added, for_support=tuning))
    found = [(each, records.record_of(run.data.get(str(each.number), b""))) for each in trials]
    notes += [*run.notes, *filter(None, (records.warning_of(record) for _, record in found))]
    if run.trouble and run.trouble.kind == "time-limit" and run.data and not first:
        notes.append("trying every call is slow; --first N tries only the first N of each region")
    notes += build_flags(load_target(options.target)).notes if trials else ()
    return Measurements(
        target=options.target,
        assume=tuple(sorted(options.assume)),
        prefer=options.prefer,
        concept=options.concept,
        sources={path: digest([text]) for path, text in sorted(sources.items())},
        regions=tuple(_measured(trial, record, run) for trial, record in found),
        trouble=str(run.trouble) if run.trouble else None,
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
    """The support code takes in that of earlier rewrites, as it would under `transform`."""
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


def _measured(trial: CheckedRegion, record: records.Record, run: Run) -> Measured:
    verdict = trial.verdict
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
        original_seconds=record.original_time * _NANOSECOND,
        replacement_seconds=record.replacement_time * _NANOSECOND,
    )
    if mismatch := records.mismatch_of(record, trial.places):
        return replace(measured, status="mismatch", detail=mismatch)
    if record.replacing and run.trouble and run.trouble.kind in ("crash", "exit"):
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
