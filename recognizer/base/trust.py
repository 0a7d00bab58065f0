"""What a file in the analysed tree may ask for. Reading a stranger's code must run none of it.

Its Prolog is checked by rules/engine/restrictions.pl and its flags by frontend/flags.py. Templates
always render in a sandbox.
"""

from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.base.resources import Folder


def check_inside(path: Path, home: Path, origin: Path | str, remedy: str) -> None:
    if not path.resolve().is_relative_to(home.resolve()):
        raise RecognizeError(f"{origin}: {path} lies outside {home.resolve()}; {remedy}")


def check_links(folder: Folder, option: str) -> None:
    """A link could bring any file of the user's into a message, or into the rewritten source."""
    for path in folder.path.rglob("*") if folder.trust == "untrusted" else ():
        check_inside(path, folder.path, "a symbolic link", remedy_for(option))


def remedy_for(option: str) -> str:
    return f"if you trust this folder, name it with {option}"
