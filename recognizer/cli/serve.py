"""The command that serves the local page."""

import signal
from importlib.util import find_spec
from pathlib import Path

import click

from recognizer.base.errors import RecognizeError
from recognizer.base.options import Options
from recognizer.base.process import STOPS
from recognizer.cli.messages import tell
from recognizer.cli.parameters import assume_option, compiler_flags, target_option
from recognizer.cli.projects import database_option
from recognizer.driver.database import read_database
from recognizer.driver.validation import check_options
from recognizer.reasoner.engine import engine

_EXTRA = ("flask", "rocher", "waitress")


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@target_option
@assume_option
@database_option
def serve(
    path: Path | None, port: int, target: str, assume: tuple[str, ...], database: str | None
) -> None:
    """Show the nests of the files under PATH, or of pasted code, in your browser."""
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise RecognizeError(
            f"the page needs the extra 'web' ({', '.join(missing)}); "
            "in a clone of the project, run: pip install '.[web]'"
        )
    from recognizer.web.analyst import analyst_of
    from recognizer.web.server import Start, listen

    options = Options(target=target, assume=frozenset(assume))
    check_options(options)
    engine()  # a mistake in a rule is told now, and not for each question
    place = path.resolve() if path else None
    root, file = (place.parent, place.name) if place and not place.is_dir() else (place, None)
    for each in STOPS:  # so that the workspace is removed
        signal.signal(each, signal.default_int_handler)
    with analyst_of(root, dict(read_database(database)) if database else {}) as analyst:
        flags, dropped = analyst.confinement.sifted(compiler_flags(), Path.cwd())
        if dropped:
            tell([f"dropped, as the page cannot use them: {' '.join(map(str, dropped))}"])
        reach = f"the files under {root}" if root else "what you paste or upload"
        click.echo(f"serving {reach}; Ctrl-C ends it", err=True)
        listen(analyst, Start(file, flags, options), port, click.echo)
