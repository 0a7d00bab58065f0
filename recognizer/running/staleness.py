"""Which sources must be built again, whether or not the build knows what they include."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from recognizer.frontend import is_header
from recognizer.project.includes import IncludeGuesser
from recognizer.project.inputs import SOURCES


def readers_of(changed: Iterable[str], files: Sequence[Path]) -> list[Path]:
    """Those that may include a changed file. If a header has none, a flag forces it on any."""
    sources = [file for file in files if file.suffix in SOURCES and file.is_file()]
    guesser = IncludeGuesser(filter(Path.is_file, files), ())
    names = {Path(path).name for path in changed}
    if any(map(is_header, names.difference(*map(guesser.names_in, sources)))):
        return sources
    return [each for each in sources if guesser.may_include_any(each, names)]
