"""Reading a compiler's flags."""

from collections.abc import Iterable, Iterator

INCLUDE_FOLDERS = ("-I", "-iquote", "-isystem")


def values_of(flags: Iterable[str], *options: str) -> Iterator[tuple[str, str]]:
    """Each use of these options with its value, whether that is joined to it or the next word."""
    words = iter(flags)
    for word in words:
        for option in filter(word.startswith, options):
            yield option, word.removeprefix(option) or next(words, "")
