"""The defaults in `recognize.toml`. It is part of the analysed tree, so it is not trusted."""

import tomllib
from pathlib import Path
from typing import Any

from recognizer.base import trust
from recognizer.base.errors import RecognizeError, unknown_name
from recognizer.driver.extent import SOURCES

FORMAT = 1
_FILE = Path("recognize.toml")
_WORDS = ("target", "original", "ifdef", "support", "database")
_FOLDERS = ("rules", "repository")
_LISTS = ("assume", "prefer", "only", "concept", "exclude", "flags", *_FOLDERS)
_TYPES = {"format": int, "jobs": int} | dict.fromkeys(_WORDS, str) | dict.fromkeys(_LISTS, list)
_NAMES = {int: "a number", str: "a string", list: "a list of strings"}


def read_settings() -> dict[str, Any]:
    try:
        settings = tomllib.loads(_FILE.read_text("utf-8-sig")) if _FILE.exists() else {}
    except (OSError, ValueError) as error:
        raise RecognizeError(f"{_FILE}: {error}") from None
    if (found := settings.pop("format", FORMAT)) != FORMAT:
        raise RecognizeError(f"{_FILE}: expected format {FORMAT}, found {found}")
    settings |= {name: [settings[name]] for name in _FOLDERS if type(settings.get(name)) is str}
    for name, value in settings.items():
        if name not in _TYPES:
            raise RecognizeError(f"{_FILE}: {unknown_name('setting', name, _TYPES)}")
        items = value if isinstance(value, list) else ()
        if type(value) is not _TYPES[name] or not all(isinstance(each, str) for each in items):
            raise RecognizeError(f"{_FILE}: {name} must be {_NAMES[_TYPES[name]]}")
    trust.check_flags(settings.get("flags", ()), _FILE, "give it after -- on the command line")
    if "support" in settings:
        _check_support(Path(settings["support"]))
    return settings


def _check_support(path: Path) -> None:
    remedy = "name it with --support"
    trust.check_inside(path, Path(), _FILE, remedy)
    if path.resolve().suffix not in SOURCES:
        raise RecognizeError(f"{_FILE}: the support file {path} is no source file; {remedy}")
