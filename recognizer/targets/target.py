"""The targets: each is a folder of the repository, described by its `target.toml`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from recognizer.base import trust
from recognizer.base.errors import RecognizeError, unknown_name
from recognizer.base.files import display_path
from recognizer.base.resources import cached_by_folders, folders

FORMAT = 1
_FILE = "target.toml"
_SHARED = ("common", "routines", "routines/dense", "routines/tensor", "routines/tuned", "runtime")
"""The folders of a repository whose units serve every target. `common` is for a user's own."""


@dataclass(frozen=True)
class Provider:
    """One way to have a library: all these headers, and all these shared objects."""

    name: str
    headers: tuple[str, ...]
    libraries: tuple[str, ...]


@dataclass(frozen=True)
class Library:
    """Something that a target's output is built against, and where to look for it."""

    name: str
    remedy: str
    providers: tuple[Provider, ...]
    roots: tuple[str, ...]
    flags: tuple[str, ...]
    compile: tuple[str, ...] = ()


@dataclass(frozen=True)
class Driver:
    """What a target needs at run time to use its device; any of the files shows it is there."""

    name: str
    files: tuple[str, ...]
    remedy: str


@dataclass(frozen=True)
class Target:
    """The contents of a `target.toml`; docs/units.md describes each key."""

    name: str
    folders: tuple[Path, ...]
    """Its folder in each repository, in order of precedence."""
    description: str
    library: Library
    driver: Driver | None
    fallback: str | None
    fallback_flags: tuple[str, ...]
    build_settings: tuple[str, ...]
    shields_cplusplus: bool
    thresholds: Mapping[str, float] = field(hash=False)
    kernel_compiler: tuple[str, ...] = ()
    """The command that builds its file of kernels, if it has one."""
    others: tuple["Target", ...] = ()
    """Those that come after it, in a name such as `cublas,cuda`."""

    @property
    def parts(self) -> tuple["Target", ...]:
        return (self, *self.others)

    @property
    def template_folders(self) -> list[Path]:
        shared = (each.path / name for each in folders().repositories for name in _SHARED)
        return [*(folder for part in self.parts for folder in part.folders), *shared]


def continues(name: str, earlier: str) -> bool:
    """Whether a name lists the targets of an earlier one first, as `cblas,openmp` does `cblas`."""
    return f"{name},".startswith(f"{earlier},")


def target_names() -> list[str]:
    """The names that `load_target` accepts, sorted."""
    found = (file for each in folders().repositories for file in each.path.glob(f"*/{_FILE}"))
    return sorted({file.parent.name for file in found})


@cached_by_folders
def load_target(name: str) -> Target:
    """Read a target's description. An added one gives only the keys that it changes."""
    if "," in name:
        return _combined(name, [load_target(each) for each in name.split(",")])
    if name not in target_names():
        raise unknown_name("target", name, target_names())
    if not re.fullmatch(r"[\w.+-]+", name):  # it is written into comments, and read back
        raise RecognizeError(f"the target '{name}' needs a name of letters, digits and . _ + -")
    table: dict[str, Any] = {}
    for repository in reversed(folders().repositories):
        if (file := repository.path / name / _FILE).is_file():
            with _blaming(file):
                own = _read(file)
                table = _merged(table, own)
                target = _target(name, table)
                if repository.trust == "untrusted":
                    _check_commands(own, file)
    return target


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise RecognizeError(f"{display_path(file)}: the key {error} is missing") from None
    except RecursionError:
        raise RecognizeError(f"{display_path(file)}: its fallback leads back to it") from None
    except (AttributeError, OSError, TypeError, ValueError) as error:
        raise RecognizeError(f"{display_path(file)}: {error}") from None


def _read(file: Path) -> dict[str, Any]:
    table = tomllib.loads(file.read_text("utf-8-sig"))
    if table["format"] != FORMAT:
        raise ValueError(f"expected format {FORMAT}, found {table['format']}")
    for name, value in table.get("thresholds", {}).items():
        if type(value) not in (int, float):
            raise ValueError(f"the threshold {name} must be a number")
    return table


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    both = (key for key in old.keys() & new if isinstance(old[key], dict))
    return old | new | {key: old[key] | new[key] for key in both}


def _check_commands(table: dict[str, Any], file: Path) -> None:
    """Its flags and its compiler become commands that `verify` runs, and that users paste."""
    remedy = trust.remedy_for("--repository")
    for section in ("library", "fallback", "kernels"):
        for key in ("flags", "compile"):
            trust.check_flags(table.get(section, {}).get(key, ()), display_path(file), remedy)
    if (compiler := table.get("kernels", {}).get("compiler", "nvcc")) != "nvcc":
        raise ValueError(f"the compiler '{compiler}' is not allowed here; {remedy}")


def _combined(name: str, parts: list[Target]) -> Target:
    if len(set(parts)) < len(parts):
        raise RecognizeError(f"the target '{name}' names one target twice")
    return replace(
        parts[0],
        name=name,
        build_settings=tuple(each for part in parts for each in part.build_settings),
        shields_cplusplus=all(part.shields_cplusplus for part in parts),
        thresholds={k: v for part in reversed(parts) for k, v in part.thresholds.items()},
        kernel_compiler=max((part.kernel_compiler for part in parts), key=bool),
        others=tuple(parts[1:]),
    )


def _target(name: str, table: dict[str, Any]) -> Target:
    driver = table.get("driver")
    fallback = table.get("fallback", {})
    shield, kernels = table.get("shield", {}), table.get("kernels")
    inherited = load_target(fallback["target"]) if fallback else None
    return Target(
        name=name,
        folders=tuple(each.path / name for each in folders().repositories),
        description=table["description"],
        library=_library(table["library"]),
        driver=Driver(driver["name"], _words(driver["files"]), driver["remedy"])
        if driver
        else None,
        fallback=fallback.get("target"),
        fallback_flags=_words(fallback.get("flags", ())),
        build_settings=(*shield.get("keep", ()), *(inherited.build_settings if inherited else ())),
        shields_cplusplus=shield.get("cplusplus", True),
        thresholds={**(inherited.thresholds if inherited else {}), **table.get("thresholds", {})},
        kernel_compiler=(kernels["compiler"], *kernels["flags"]) if kernels else (),
    )


def _library(table: dict[str, Any]) -> Library:
    if not table["providers"]:
        raise ValueError("its library needs at least one provider")
    return Library(
        name=table["name"],
        remedy=table["remedy"],
        providers=tuple(
            Provider(entry["name"], _words(entry["headers"]), _words(entry["libraries"]))
            for entry in table["providers"]
        ),
        roots=_words(table.get("roots", ("/usr", "/usr/local"))),
        flags=_words(table.get("flags", ())),
        compile=_words(table.get("compile", ())),
    )


def _words(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise ValueError(f"expected a list of strings, found {value!r}")
    return tuple(value)
