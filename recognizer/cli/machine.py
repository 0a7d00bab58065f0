"""The commands about this machine: flags and doctor."""

import shlex
import sys

import click

from recognizer.cli.messages import tell
from recognizer.cli.parameters import target_option
from recognizer.targets.doctor import essential_checks, target_checks
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags


@click.command()
@target_option
@click.option("--compile", "part", flag_value="compile", help="Only the flags for compiling.")
@click.option("--link", "part", flag_value="link", help="Only the flags for linking.")
def flags(target: str, part: str | None) -> None:
    """Print the flags that build a target's output on this machine."""
    build = build_flags(load_target(target))
    chosen = getattr(build, part) if part else (*build.compile, *build.link)
    click.echo(shlex.join(chosen))
    tell(build.notes)


@click.command()
def doctor() -> None:
    """Say what is installed, what is missing, and how to get it."""
    essential = essential_checks()
    for check in (*essential, *target_checks()):
        click.echo(check)
    sys.exit(not all(check.found for check in essential))
