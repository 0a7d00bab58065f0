"""What goes to standard error beside a result."""

import sys
from collections.abc import Collection, Iterable, Sequence

import click

from recognizer.base.errors import RecognizeError
from recognizer.driver.project import Input
from recognizer.driver.workers import Failure

_BAR = 30


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {note}", err=True)


def tell_failures(failures: Sequence[Failure], inputs: Sequence[Input]) -> None:
    """Prints the failures, and raises if every one of the `inputs` has failed."""
    for each in failures:
        click.echo(each, err=True)
    require_results({each.path for each in inputs} - {each.file for each in failures})


def require_results(files: Collection[str]) -> None:
    if not files:
        raise RecognizeError("no file could be analysed")


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        bar = f"[{'#' * (_BAR * done // total):-<{_BAR}}] {done}/{total}" if done < total else ""
        click.echo(f"\r\x1b[K{bar}", nl=False, err=True, color=True)
