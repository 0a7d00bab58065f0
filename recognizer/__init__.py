"""Finds the algorithm in C and C++ loops, and rewrites it as calls to a library."""

from recognizer.api import facts, query, rewrite
from recognizer.errors import RecognizeError
from recognizer.matches import Match, Matches
from recognizer.measured import Measurements
from recognizer.options import Options, Rewritten, Verdict
from recognizer.resources import using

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
