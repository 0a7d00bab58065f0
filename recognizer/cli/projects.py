"""The options that commands on whole projects share."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from recognizer.cli.presentation import failure_line
from recognizer.errors import RecognizeError
from recognizer.project.cache import Cache
from recognizer.project.extent import Input, Project
from recognizer.project.inputs import find_project
from recognizer.project.workers import Failure, Workers

_BAR = 30


@dataclass(frozen=True)
class Tree:
    """How to find a project's files, and how to work through them."""

    database: str | None
    exclude: tuple[str, ...]
    workers: Workers

    def is_project(self, paths: Sequence[str]) -> bool:
        return bool(self.database) or any(Path(path).is_dir() for path in paths)

    def inputs(self, paths: Sequence[str], flags: Sequence[str]) -> tuple[Input, ...]:
        project = self.project(paths, flags)
        return project.inputs or project.bystanders

    def project(self, paths: Sequence[str], flags: Sequence[str]) -> Project:
        if not paths and not self.database:
            raise click.UsageError("give a file, a folder or -p")
        project = find_project(paths, self.database, flags, self.exclude)
        for note in project.notes:
            click.echo(f"note: {note}", err=True)
        return project


database_option = click.option(
    "-p", "database", metavar="BUILD", help="Take files and flags from its compile_commands.json."
)


def tree_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a `Tree`."""

    @database_option
    @click.option("--exclude", multiple=True, metavar="GLOB", help="Skip these files or folders.")
    @click.option(
        "-j", "--jobs", type=click.IntRange(1), help="Files at once; by default, the cores."
    )
    @click.option("--no-cache", is_flag=True, help="Neither read nor keep earlier results.")
    @wraps(command)
    def with_tree(
        database: str | None,
        exclude: tuple[str, ...],
        jobs: int | None,
        no_cache: bool,
        **rest: Any,
    ) -> None:
        workers = Workers(jobs, None if no_cache else Cache(), _show_progress)
        command(tree=Tree(database, exclude, workers), **rest)

    return with_tree


def tell_failures(failures: Sequence[Failure], inputs: Sequence[Input] = ()) -> None:
    """It is an error if all the `inputs` are among them."""
    for each in failures:
        click.echo(failure_line(each), err=True)
    if inputs and {each.path for each in inputs} <= {each.file for each in failures}:
        raise RecognizeError("no file could be analysed")


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        bar = f"[{'#' * (_BAR * done // total):-<{_BAR}}] {done}/{total}" if done < total else ""
        click.echo(f"\r\x1b[K{bar}", nl=False, err=True, color=True)
