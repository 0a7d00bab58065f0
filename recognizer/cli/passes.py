"""The option `--dump-passes`."""

from collections.abc import Sequence
from pathlib import Path

import click

from recognizer.base.errors import RecognizeError
from recognizer.cli.messages import tell
from recognizer.cli.projects import Tree
from recognizer.recognition.file_analysis import analyze_file
from recognizer.recognition.pass_dump import pass_dump
from recognizer.transform.rewrite.selection import place_of

dump_option = click.option(
    "--dump-passes", is_flag=True, help="Show each nest after each pass that changed it."
)


def echo_passes(
    files: Sequence[str], tree: Tree, only: Sequence[str] = (), err: bool = False
) -> None:
    """Among several files, one that does not parse gets a note and the others are still shown."""
    builds, _ = tree.builds(files)
    for build in builds:
        lines = [line for file, line in map(place_of, only) if file == Path(build.path).resolve()]
        try:
            analysis = analyze_file(build.path, build.flags, definers=build.definers)
            dump = pass_dump(analysis, lines if only else None)
            click.echo(dump, nl=False, err=err)
        except RecognizeError as error:
            if len(builds) == 1:
                raise
            tell([str(error)])
