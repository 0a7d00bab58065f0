"""The options and arguments that several commands share, and their completion in a shell."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from recognizer.driver.validation import ASSUMPTIONS
from recognizer.reasoner.engine import engine
from recognizer.targets.target import target_names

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
all_option = click.option(
    "--all", is_flag=True, help="Take every legal nest, even one that is unlikely to pay."
)


def rewriting_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--ifdef", metavar="NAME", help="Put all new code under this macro."),
        click.option(
            "--concept",
            multiple=True,
            metavar="GOAL",
            shell_complete=complete_goal,
            help="Only this concept.",
        ),
        click.option("--only", multiple=True, metavar="FILE:LINE", help="Only this nest."),
        click.option("--prefer", multiple=True, metavar="NAME", help="Pick an implementation."),
        all_option,
        assume_option,
        target_option,
    ):
        command = option(command)
    return command


paths_argument = click.argument("files", nargs=-1, metavar="PATH...", shell_complete=_complete_path)
