"""Where rules and templates come from: the built-in folders, and any that the user adds.

A process has one Prolog, so the added folders are a setting of the whole process.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, wraps
from pathlib import Path
from typing import Literal, ParamSpec, TypeVar

from recognizer.base.errors import RecognizeError

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent

RULES = _ROOT / "rules"
REPOSITORY = _ROOT / "repository"
CASES = _ROOT / "cases"
"""It holds support.h and support.c, which give a case its data."""

Trust = Literal["built_in", "trusted", "untrusted"]
"""What the analysed tree names is untrusted; what the user names is trusted."""
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_P = ParamSpec("_P")
_R = TypeVar("_R")


@dataclass(frozen=True)
class Folder:
    path: Path
    trust: Trust


@dataclass(frozen=True, eq=False)
class Folders:
    """Earlier folders override later ones. Instances compare by identity, so caches start empty."""

    rules: tuple[Folder, ...]
    repositories: tuple[Folder, ...]

    @property
    def added(self) -> list[Folder]:
        return [each for each in (*self.rules, *self.repositories) if each.trust != "built_in"]

    def after(self, rules: Iterable[Folder], repositories: Iterable[Folder]) -> "Folders":
        both = _before(rules, self.rules), _before(repositories, self.repositories)
        return self if both == (self.rules, self.repositories) else Folders(*both)


_in_use = Folders((Folder(RULES, "built_in"),), (Folder(REPOSITORY, "built_in"),))


def folders() -> Folders:
    return _in_use


def adopt(chosen: Folders) -> None:
    """Use these from now on, as a worker process does with its parent's."""
    global _in_use
    _in_use = chosen


@contextmanager
def adding(rules: Iterable[Folder], repositories: Iterable[Folder]) -> Iterator[None]:
    earlier = folders()
    adopt(earlier.after(rules, repositories))
    try:
        yield
    finally:
        adopt(earlier)


@contextmanager
def using(*, rules: Paths = (), repository: Paths = ()) -> Iterator[None]:
    """Within the block, all threads work as with `--rules` and `--repository`."""
    with adding(folders_at(rules, "trusted"), folders_at(repository, "trusted")):
        yield


def folders_at(paths: Paths, trust: Trust) -> list[Folder]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    for path in listed:
        if not Path(path).is_dir():
            raise RecognizeError(f"{path}: no such folder")
    return [Folder(Path(path).resolve(), trust) for path in listed]


def case_flags(path: str) -> list[str]:
    """The flags that a rule's case needs to find support.h, under any command."""
    homes = [Path("rules").resolve(), *(each.path for each in folders().rules)]
    is_case = any(Path(path).resolve().is_relative_to(home / "cases") for home in homes)
    return [f"-I{CASES}"] * is_case


def cached_by_folders(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """As `functools.cache`, for a result that rests on the folders in use."""

    @lru_cache(maxsize=64)
    def cached(_: Folders, *arguments: _P.args, **named: _P.kwargs) -> _R:
        return function(*arguments, **named)

    @wraps(function)
    def current(*arguments: _P.args, **named: _P.kwargs) -> _R:
        return cached(folders(), *arguments, **named)  # type: ignore[arg-type]

    return current


def _before(new: Iterable[Folder], old: tuple[Folder, ...]) -> tuple[Folder, ...]:
    known = {each.path for each in old}
    return (*dict.fromkeys(each for each in new if each.path not in known), *old)
