"""The command `profile`."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any

import click

import recognizer
from recognizer.base.files import write_all
from recognizer.cli.messages import tell
from recognizer.cli.parameters import assume_option
from recognizer.cli.profile_text import text
from recognizer.cli.projects import Tree
from recognizer.cli.running import check_output, program_options
from recognizer.driver.validation import check_options
from recognizer.dynamic.harness import Program
from recognizer.dynamic.profile.facts import as_prolog, observing
from recognizer.dynamic.profile.results import Profile

_FORMATS: dict[str, Callable[[Profile], str]] = {
    "text": lambda found: "\n".join(text(found)),
    "json": Profile.to_json,
    "prolog": as_prolog,
}


def profile_option(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a `Profile` or None, and the rules its observations."""

    @click.option("--profile", "saved", metavar="FILE", help="Use what `profile -o` has measured.")
    @wraps(command)
    def with_profile(saved: str | None, **rest: Any) -> None:
        found = None if saved is None else Profile.load(saved)
        with observing(found) if found else nullcontext():
            command(profile=found, **rest)

    return with_profile


@click.command()
@program_options
@click.option(
    "--hot",
    type=click.FloatRange(0, 100),
    default=1.0,
    show_default=True,
    metavar="PERCENT",
    help="Track the nests that take this share of the time; 0 tracks all, 100 none.",
)
@click.option(
    "--target", default="cblas,openmp", show_default=True, help="What the advice has in mind."
)
@assume_option
@click.option("--format", "form", type=click.Choice([*_FORMATS]), default="text")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Also save the JSON here.")
def profile(
    program: Program,
    tree: Tree,
    hot: float,
    target: str,
    assume: tuple[str, ...],
    form: str,
    output: str | None,
) -> None:
    """Run a copy of the program, and say which loops matter and what they depend on."""
    from recognizer.dynamic.profile.passes import profile as measure

    check_output(output, program)
    options = recognizer.Options(target=target, assume=frozenset(assume))
    check_options(options)
    found = measure(program, options, hot, tree.workers)
    try:
        click.echo(_FORMATS[form](found))
        tell(found.notes)
        for problem in found.problems:
            click.echo(f"recognize: error: {problem}", err=True)
    finally:  # a long run is not lost to a closed pipe
        if output and (found.nests or not found.problems):
            write_all({output: f"{found.to_json()}\n".encode()})
    sys.exit(2 if found.problems else 0)
