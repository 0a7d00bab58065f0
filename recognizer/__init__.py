"""Finds the algorithm in C and C++ loops, and rewrites it as calls to a library."""

from recognizer.api import facts, query, rewrite
from recognizer.base.errors import RecognizeError
from recognizer.base.matches import Match, Matches
from recognizer.base.measured import Measurements
from recognizer.base.options import Options, Rewritten, Verdict
from recognizer.base.resources import using

__all__ = [
    "Match",
    "Matches",
    "Measurements",
    "Options",
    "RecognizeError",
    "Rewritten",
    "Verdict",
    "facts",
    "query",
    "rewrite",
    "using",
]
