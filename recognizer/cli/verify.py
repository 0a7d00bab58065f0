"""The command that checks rewrites on the user's own program."""

import sys
from typing import Any

import click

import recognizer
from recognizer.base.errors import RecognizeError
from recognizer.base.files import write_all
from recognizer.cli.messages import tell
from recognizer.cli.parameters import rewriting_options
from recognizer.cli.projects import Tree
from recognizer.cli.running import check_output, program_options
from recognizer.cli.verify_text import text
from recognizer.dynamic.harness import Program
from recognizer.dynamic.verify.program import verify as verified


@click.command()
@rewriting_options
@click.option(
    "--first", type=click.IntRange(1), metavar="N", help="Compare N calls of each region."
)
@click.option("-o", "--output", metavar="FILE", help="Save the results, for --only-faster.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@program_options
def verify(
    program: Program,
    tree: Tree,
    first: int | None,
    output: str | None,
    form: str,
    **rest: Any,
) -> None:
    """Run each rewrite beside its original, and compare their results and times."""
    check_output(output, program)
    options = recognizer.Options(**rest)
    results = verified(program, options, tree.workers, first)
    try:
        click.echo(results.to_json() if form == "json" else "\n".join(text(results)))
        tell(results.notes)
    finally:  # a long run is not lost to a closed pipe
        if output:
            write_all({output: f"{results.to_json()}\n".encode()})
    has_mismatch = any(each.status == "mismatch" for each in results.regions)
    if results.trouble and not has_mismatch:
        raise RecognizeError(results.trouble)
    if results.trouble:
        click.echo(results.trouble, err=True)
    sys.exit(has_mismatch)
