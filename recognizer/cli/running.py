"""The options of the commands that build and run the user's program."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from recognizer.base.errors import RecognizeError
from recognizer.base.files import check_writable
from recognizer.cli.parameters import paths_argument
from recognizer.cli.projects import Tree, tree_options
from recognizer.driver.project import FOREIGN, SOURCES
from recognizer.dynamic.harness import Program
from recognizer.dynamic.harness.program import TIME_LIMIT
from recognizer.dynamic.harness.roots import paths_in
from recognizer.frontend import is_header


def _words(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text or ""))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


_OPTIONS = (
    click.option("--build", metavar="CMD", help="Build with this command, in the copy."),
    click.option("--run", metavar="CMD", help="Run with this command, in the copy."),
    click.option(
        "--args", "arguments", metavar="WORDS", callback=_words, help="The program's arguments."
    ),
    click.option(
        "--input",
        "stdin",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        help="Its standard input.",
    ),
    click.option("--link", metavar="FLAGS", callback=_words, help="Add these to every link."),
    click.option(
        "--root",
        type=click.Path(exists=True, file_okay=False),
        help="The tree to copy; by default, the working folder.",
    ),
    click.option(
        "--time-limit",
        type=click.FloatRange(0, 1e6, min_open=True),
        default=TIME_LIMIT,
        show_default=True,
        metavar="SECONDS",
        help="For the build command, and for the run.",
    ),
    click.option(
        "--show-output", "shows_output", is_flag=True, help="Pass their output to standard error."
    ),
)
_NAMES = ("build", "run", "arguments", "stdin", "link", "root", "time_limit", "shows_output")


def check_output(output: str | None, program: Program) -> None:
    """Results must not be saved over the program's input or over code, even code that it lacks."""
    if output is None or not Path(output).is_file():
        return
    check_writable(output)
    file = Path(output).resolve()
    is_code = file.suffix in SOURCES | FOREIGN or is_header(file.name)
    if is_code or file in {Path(each.path).resolve() for each in program.inputs}:
        raise RecognizeError(f"{output}: the results cannot take the place of a source")
    given = paths_in([program.stdin or "", program.run or "", *program.arguments])
    if file in map(Path.resolve, given):
        raise RecognizeError(f"{output}: the results cannot take the place of the program's input")


def program_options(
    command: Callable[..., None], records_flags: bool = False
) -> Callable[..., None]:
    """Gives the command a `Program` and a `Tree`. With `--build`, the paths default to `.`.

    A command that `records_flags` from the build need not say which ones were guessed.
    """

    @wraps(command)
    def with_program(files: tuple[str, ...], tree: Tree, **rest: Any) -> None:
        program = Program(inputs=(), **{name: rest.pop(name) for name in _NAMES})
        if program.build and not program.run:
            raise click.UsageError("--build needs --run, the command that runs what it has built")
        if program.build and not files and not tree.database:
            files = (program.root or ".",)
        project = tree.project(files, is_quiet=records_flags and bool(program.build))
        program = replace(program, inputs=project.builds, project=project, database=tree.database)
        command(program=program, tree=tree, **rest)

    decorated = tree_options(with_program)
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return paths_argument(decorated)
