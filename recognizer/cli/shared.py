"""The options and steps that several commands share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

import recognizer
from recognizer.cli.projects import Tree
from recognizer.frontend import is_cxx, is_header
from recognizer.project.inputs import find_project
from recognizer.project.jobs import Outcome, rewrite_project
from recognizer.reasoner.engine import engine
from recognizer.rewriting.output import ASSUMPTIONS, check_options
from recognizer.targets import target_names

FLAGS = "compiler flags"


def compiler_flags() -> list[str]:
    return list(click.get_current_context().meta[FLAGS])


def _completing(names: Callable[[], Iterable[str]]) -> Callable[..., list[str]]:
    """Shell completion of a name, or of the last in a list with commas."""

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        before = typed[: typed.rfind(",") + 1]
        return sorted(before + each for each in names() if (before + each).startswith(typed))

    return complete


complete_goal = _completing(lambda: engine().goals)


def _complete_path(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    """Until the line is complete, `query` cannot tell its goal from a path."""
    is_word = typed.isidentifier() and not any(Path().glob(f"{typed}*"))
    wants_goal = is_word and context.command.name == "query"
    goals = complete_goal(context, parameter, typed) if wants_goal else []
    return goals or [CompletionItem(typed, type="file")]


target_option = click.option(
    "--target",
    default="cblas",
    show_default=True,
    shell_complete=_completing(target_names),
    help=f"{', '.join(target_names())}; or several, in order of preference, as in cublas,cuda.",
)
assume_option = click.option(
    "--assume",
    multiple=True,
    metavar="PROMISE",
    shell_complete=_completing(lambda: ASSUMPTIONS),
    help="no-alias, well-conditioned or in-bounds.",
)


def rewriting_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--concept",
            multiple=True,
            metavar="GOAL",
            shell_complete=complete_goal,
            help="Only this concept.",
        ),
        click.option("--only", multiple=True, metavar="FILE:LINE", help="Only this nest."),
        click.option("--prefer", multiple=True, metavar="NAME", help="Pick an implementation."),
        assume_option,
        target_option,
    ):
        command = option(command)
    return command


paths_argument = click.argument("files", nargs=-1, metavar="PATH...", shell_complete=_complete_path)


def flags_of(file: str, database: str | None) -> Sequence[str]:
    """A header takes those of a file that includes it."""
    if not database:
        return compiler_flags()
    project = find_project([file], database, compiler_flags(), ())
    build = (project.inputs or project.bystanders)[0]
    return [*build.flags, *["-xc++"] * (is_header(file) and is_cxx(build.path, build.flags))]


def outcome_of(files: Sequence[str], options: recognizer.Options, tree: Tree) -> Outcome:
    check_options(options)
    return rewrite_project(tree.project(files, compiler_flags()), options, tree.workers)


def warn_of(missing: Sequence[str]) -> None:
    for name in missing:
        click.echo(f"note: {name} was not found here; see `recognize doctor`", err=True)
