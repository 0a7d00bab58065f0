"""The defaults in `recognize.toml`. It is part of the analysed tree, so it is not trusted."""

from pathlib import Path
from typing import Any

import msgspec

from recognizer.base import stored, trust
from recognizer.base.errors import RecognizeError, unknown_name
from recognizer.driver.project import SOURCES
from recognizer.frontend.flags import check_harmless

FORMAT = 1
_FILE = Path("recognize.toml")
_WORDS = ("target", "original", "ifdef", "support", "database")
_FOLDERS = ("rules", "repository")
_LISTS = ("assume", "prefer", "only", "concept", "exclude", "flags", *_FOLDERS)
_TYPES = {"jobs": int, "all": bool} | dict.fromkeys(_WORDS, str) | dict.fromkeys(_LISTS, list[str])


def read_settings() -> dict[str, Any]:
    with stored.reading(_FILE):
        settings = stored.toml_in(_FILE, FORMAT, default=FORMAT) if _FILE.exists() else {}
    settings |= {name: [settings[name]] for name in _FOLDERS if type(settings.get(name)) is str}
    for name, value in settings.items():
        if name not in _TYPES:
            raise RecognizeError(f"{_FILE}: {unknown_name('setting', name, _TYPES)}")
        with stored.reading(f"{_FILE}: {name}"):
            msgspec.convert(value, _TYPES[name])
    check_harmless(settings.get("flags", ()), _FILE, "give it after -- on the command line")
    if "support" in settings:
        _check_support(Path(settings["support"]))
    return settings


def _check_support(path: Path) -> None:
    remedy = "name it with --support"
    trust.check_inside(path, Path(), _FILE, remedy)
    if path.resolve().suffix not in SOURCES:
        raise RecognizeError(f"{_FILE}: the support file {path} is no source file; {remedy}")
