"""Which sources must be built again, whether or not the build knows what they include."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from recognizer.driver.includes import IncludeGuesser
from recognizer.driver.project import SOURCES
from recognizer.frontend import is_header


def readers_of(changed: Iterable[str], files: Sequence[Path]) -> set[Path]:
    """The sources that may include a changed file; all of them for a header that none names."""
    sources = [file for file in files if file.suffix in SOURCES and file.is_file()]
    guesser = IncludeGuesser(filter(Path.is_file, files), ())
    reaches = {source: guesser.reach(source) for source in sources}
    stale = {source for source, reach in reaches.items() if reach.is_open}
    for file in (Path(path).resolve() for path in changed):
        readers = [source for source, reach in reaches.items() if reach.has(file)]
        stale.update(sources if is_header(file.name) and not readers else readers)
    return stale
