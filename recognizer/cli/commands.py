"""The group of commands, and what holds for them all."""

import os
import signal
import sys
from typing import Any

import click

import recognizer
from recognizer.base.errors import blamed_on
from recognizer.base.process import collect_seldom
from recognizer.cli import machine, optimize, profile, reading, rules, serve, transform, verify
from recognizer.cli.folders import add_folder_options
from recognizer.cli.parameters import FLAGS
from recognizer.cli.settings import read_settings
from recognizer.cli.streams import guard_streams


class _Failure(click.ClickException):
    exit_code = 2

    def show(self, file: Any = None) -> None:
        click.echo(f"recognize: error: {self.message}", err=True)


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """All that follows `--` is for the compiler."""
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[FLAGS] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            settings = read_settings()
            ctx.meta[FLAGS] = [*settings.pop("flags", ()), *ctx.meta[FLAGS]]
            ctx.default_map = _defaults(self, settings)
            ctx.color = False if os.environ.get("NO_COLOR") else None
            with blamed_on():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except recognizer.RecognizeError as error:
            raise _Failure(str(error)) from None


def _defaults(command: click.Command, settings: dict[str, Any]) -> dict[str, Any]:
    if isinstance(command, click.Group):
        return {name: _defaults(each, settings) for name, each in command.commands.items()}
    return settings


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recognize")
def recognize() -> None:
    """Find the algorithm in C and C++ loops, and rewrite it as calls to a library.

    Compiler flags follow `--`, as in: recognize transform file.c -- -I include
    """


for _command in (
    reading.query,
    reading.facts,
    reading.report,
    reading.explain,
    transform.transform,
    optimize.optimize,
    verify.verify,
    profile.profile,
    rules.rules,
    serve.serve,
    machine.flags,
    machine.doctor,
):
    recognize.add_command(_command)
add_folder_options(recognize)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler cannot interrupt Prolog
    guard_streams()
    collect_seldom()
    recognize(prog_name="recognize")
