"""Building an original and its rewrite, running both, and comparing what they print."""

from pathlib import Path

from recognizer.authoring.agreement import assert_same
from recognizer.authoring.programs import Run, build, rewrite_to, run
from recognizer.resources import CASES

__all__ = ["CASES", "ROOT", "Run", "assert_same", "build", "rewrite_to", "run"]

ROOT = Path(__file__).resolve().parent.parent
