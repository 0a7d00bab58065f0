"""Saved results, for showing beside the rewrites that they are about."""

from dataclasses import replace

from recognizer.measured import Measurements
from recognizer.options import Options
from recognizer.project.cache import check_unchanged
from recognizer.rewriting.selection import check_measured


def results_for(path: str, options: Options) -> Measurements:
    """They must be those of these options, and of the files as they are now."""
    results = Measurements.load(path)
    check_measured(replace(options, only_faster=results))
    check_unchanged(results.sources, path, "verify")
    return results
