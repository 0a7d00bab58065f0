"""The Prolog files in the folders of rules and the repositories."""

from collections.abc import Iterator
from pathlib import Path

from recognizer.base.resources import Folder, Folders
from recognizer.reasoner.terms import Raw, term

_MACHINERY = ("engine.pl", "facts.pl", "near_miss.pl", "vocabulary.pl")


def sources(chosen: Folders) -> Iterator[Raw]:
    """The `source/3` terms that rules/engine/loader.pl takes, in order of precedence."""
    for folder in chosen.rules:
        for file in _files(folder, "*.pl"):
            if file.name not in _MACHINERY:
                trust = "trusted" if folder.trust == "built_in" else folder.trust
                yield term("source", str(file), "concepts", trust)
        for file in _files(folder, "concepts/*.pl"):
            yield term("source", str(file), "concepts", folder.trust)
    for folder in chosen.repositories:
        for file in _files(folder, "*/*.pl"):
            yield term("source", str(file), "plans", folder.trust)


def _files(folder: Folder, pattern: str) -> list[Path]:
    """Skip editors' hidden lock files, and empty ones, which a shell's `>` may just have made."""
    found = (file for file in folder.path.glob(pattern) if not file.name.startswith("."))
    return sorted(file for file in found if file.is_file() and file.stat().st_size)
