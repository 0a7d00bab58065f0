"""Building and running an instrumented copy of a user's program."""

from recognizer.dynamic.harness.program import Instrumented, Program, Run, Trouble
from recognizer.dynamic.harness.runner import run_program

__all__ = ["Instrumented", "Program", "Run", "Trouble", "run_program"]
