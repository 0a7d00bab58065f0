"""Saved results, for showing beside the rewrites that they are about."""

from dataclasses import replace

from recognizer.errors import RecognizeError
from recognizer.measured import Measurements
from recognizer.options import Options
from recognizer.project.cache import digests
from recognizer.rewriting.selection import check_measured


def results_for(path: str, options: Options) -> Measurements:
    """They must be those of these options, and of the files as they are now."""
    results = Measurements.load(path)
    check_measured(replace(options, only_faster=results))
    for file, now in digests(results.sources).items():
        if now != results.sources[file]:
            state = "has changed since" if now else "is not found from this folder"
            raise RecognizeError(f"{path}: {file} {state}; run `recognize verify` again")
    return results
