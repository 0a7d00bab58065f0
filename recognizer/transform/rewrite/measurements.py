"""The results of `verify`, matched to the options and the files of a later command."""

from dataclasses import replace
from pathlib import Path

from recognizer.base.digests import check_unchanged, digest
from recognizer.base.errors import RecognizeError
from recognizer.base.measured import LEAST_SPEEDUP, Measured, Measurements
from recognizer.base.options import Options
from recognizer.recognition.file_analysis import FileAnalysis


def check_measured(options: Options) -> None:
    """Other options would make other rewrites than those that were measured."""
    if (results := options.only_faster) is None:
        return
    given = {
        "target": ([results.target], [options.target]),
        "assume": (results.assume, options.assume),
        "prefer": (results.prefer, options.prefer),
        "concept": (results.concept, options.concept),
    }
    for name, (then, now) in given.items():
        if set(then) != set(now):
            words = " ".join(f"--{name} {each}" for each in then) or f"no --{name}"
            raise RecognizeError(f"the results were measured with {words}; give the same here")


def measured_in(analysis: FileAnalysis, results: Measurements) -> list[Measured]:
    """A file is known by its contents, so that the results serve in any folder."""
    known = {(Path(path).name, each) for path, each in results.sources.items()}
    alike = [path for path, each in results.sources.items() if each == digest([analysis.raw])]
    changed = [analysis.path] * (not alike) + [
        path
        for path, text in analysis.program.texts.items()
        if path != analysis.path
        and Path(path).name in dict(known)
        and (Path(path).name, digest([text])) not in known
    ]
    if changed:
        raise RecognizeError(
            f"{changed[0]}: the results are not for this file as it is now; "
            "run `recognize verify` again"
        )
    path = max(alike, key=lambda each: Path(each).resolve() == Path(analysis.path).resolve())
    return [each for each in results.regions if each.file == path]


def why_not_faster(region: Measured) -> str:
    if region.status != "verified":
        return f"its result was `{region.status}`: {region.detail}"
    if region.speedup is None:
        return (
            "it was not timed" if region.passed else "its guard never passed when it was measured"
        )
    return f"its measured speed-up is {region.speedup:.2f}, below {LEAST_SPEEDUP}"


def results_for(path: str, options: Options) -> Measurements:
    """They must be those of these options, and of the files as they are now."""
    results = Measurements.load(path)
    check_measured(replace(options, only_faster=results))
    check_unchanged(results.sources, path, "verify")
    return results
