"""Results of earlier runs. Losing one costs only time, so no failure here is an error."""

import os
import pickle
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from recognizer.digests import Digests, digest, digest_of, digests
from recognizer.errors import RecognizeError
from recognizer.files import write_all
from recognizer.resources import REPOSITORY, RULES, cached_by_folders, folders


class Cache:
    def __init__(self) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self._folder = Path(home, "recognize")
        self._now = cache(digest_of)

    def get(self, key: object) -> Any:
        """None, unless every file that the result rests on is as it was."""
        with suppress(OSError, EOFError, ValueError, pickle.PickleError):
            sources, result = pickle.loads(self._path(key).read_bytes())
            if all(self._now(path) == then for path, then in sources.items()):
                return result
        return None

    def put(self, key: object, sources: Digests, result: object) -> None:
        with suppress(OSError, RecognizeError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            write_all({os.fspath(self._path(key)): pickle.dumps((sources, result))})

    def _path(self, key: object) -> Path:
        return self._folder / digest([os.fsencode(f"{_version()} {Path.cwd()} {_spelled(key)}")])


def _spelled(key: object) -> str:
    """Like `repr`, but the same in every process."""
    if is_dataclass(key):
        return type(key).__name__ + _spelled([getattr(key, each.name) for each in fields(key)])
    if isinstance(key, Mapping):
        return _spelled(list(key.items()))
    if isinstance(key, Set):
        return f"{{{','.join(sorted(map(_spelled, key)))}}}"
    return f"[{','.join(map(_spelled, key))}]" if isinstance(key, tuple | list) else ascii(key)


@cached_by_folders
def _version() -> str:
    """Of the code, the rules and the templates; so no entry outlives its format."""
    built_in = (Path(__file__).parents[1], RULES, REPOSITORY)
    files = {file for root in built_in for file in root.rglob("*.*")}
    own = sorted(file for file in files if file.suffix in (".py", ".pl", ".j2", ".toml"))
    added = [(each, digests(map(str, sorted(each.path.rglob("*"))))) for each in folders().added]
    return digest([*(file.read_bytes() for file in own), ascii(added).encode()])
