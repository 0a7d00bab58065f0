"""The options and steps that several commands share."""

from collections.abc import Callable, Sequence

import click

import recognizer
from recognizer.cli.projects import Tree
from recognizer.frontend import is_cxx, is_header
from recognizer.project.inputs import find_project
from recognizer.project.jobs import Outcome, rewrite_project
from recognizer.rewriting.output import check_options
from recognizer.targets import target_names

FLAGS = "compiler flags"


def compiler_flags() -> list[str]:
    return list(click.get_current_context().meta[FLAGS])


target_option = click.option(
    "--target",
    default="cblas",
    show_default=True,
    help=f"{', '.join(target_names())}; or several, in order of preference, as in cublas,cuda.",
)
assume_option = click.option(
    "--assume", multiple=True, metavar="PROMISE", help="no-alias, well-conditioned or in-bounds."
)


def rewriting_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--concept", multiple=True, metavar="GOAL", help="Only this concept."),
        click.option("--only", multiple=True, metavar="FILE:LINE", help="Only this nest."),
        click.option("--prefer", multiple=True, metavar="NAME", help="Pick an implementation."),
        assume_option,
        target_option,
    ):
        command = option(command)
    return command


paths_argument = click.argument("files", nargs=-1, metavar="PATH...", type=click.Path())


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
