"""What a file in the analysed tree may ask for. Reading a stranger's code must run none of it.

Its Prolog is checked by rules/engine/restrictions.pl, and templates always render in a sandbox.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.base.resources import Folder

_TAKES_A_WORD = r"-([DUILlx]|isystem|iquote|idirafter|isysroot|-sysroot|include|imacros|-?target)"
_LOADS_OR_WRITES = r"--?[fm].*(plugin|module|dump|trace|record|crash|use-ld|stat-report|llvm)"
_HARMLESS = re.compile(
    rf"(?!-include-pch){_TAKES_A_WORD}.*|-(std|stdlib)=[\w+]+|-[Og]\w*|-W[\w=+-]*"
    rf"|(?!{_LOADS_OR_WRITES})--?[fm][\w=+.,-]+"
    r"|-(w|ansi|pedantic[\w-]*|pthread|nostdinc\S*|arch=\w+)"
)


def harmless_parts(flag: str) -> list[str]:
    """What is left of a compile database's flag: reading a file needs no flag that does more."""
    return [] if re.match(_LOADS_OR_WRITES, flag.partition("=")[0]) else [flag]


def check_flags(flags: Sequence[str], origin: Path | str, remedy: str) -> None:
    """Other flags can make a compiler load code or write files."""
    words = iter(flags)
    for flag in words:
        value = next(words, "-") if re.fullmatch(_TAKES_A_WORD, flag) else ""
        if not _HARMLESS.fullmatch(flag) or value.startswith(("-", "@")):
            given = f"{flag} {value}".rstrip(" -")
            raise RecognizeError(f"{origin}: the flag '{given}' is not allowed here; {remedy}")


def check_inside(path: Path, home: Path, origin: Path | str, remedy: str) -> None:
    if not path.resolve().is_relative_to(home.resolve()):
        raise RecognizeError(f"{origin}: {path} lies outside {home.resolve()}; {remedy}")


def check_links(folder: Folder, option: str) -> None:
    """A link could bring any file of the user's into a message, or into the rewritten source."""
    for path in folder.path.rglob("*") if folder.trust == "untrusted" else ():
        check_inside(path, folder.path, "a symbolic link", remedy_for(option))


def remedy_for(option: str) -> str:
    return f"if you trust this folder, name it with {option}"
