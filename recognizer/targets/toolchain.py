"""Finds each target's library on this machine, by looking at files only, so that it is quick."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recognizer.targets.target import Library, Provider, Target, load_target

_SYSTEM_ROOTS = (Path("/usr"), Path("/usr/local"))
_TRIPLET = str(sysconfig.get_config_var("MULTIARCH") or "")


class BuildFlags(NamedTuple):
    """How to build a target's output. With anything `missing`, the flags are the usual ones."""

    compile: tuple[str, ...]
    link: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        return [f"{name} was not found here; see `recognize doctor`" for name in self.missing]


class Installation(NamedTuple):
    provider: Provider
    include: Path
    libraries: tuple[Path, ...]


def build_flags(target: Target) -> BuildFlags:
    """The flags for this machine, with those of the target's fallback library if it is here."""
    parts = [_own_flags(part) for part in target.parts]
    merged = (dict.fromkeys(column) for column in zip(*parts, strict=True))
    return BuildFlags(*(tuple(flag for flags in each for flag in flags) for each in merged))


def _own_flags(target: Target) -> BuildFlags:
    library = target.library
    found = installation_of(library)
    if found is None:
        usual = tuple(f"-l{name}" for name in library.providers[0].libraries)
        flags = BuildFlags(library.compile, (*usual, *library.flags), (library.name,))
    else:
        flags = BuildFlags(
            (*_compile_flags(found), *library.compile), (*_link_flags(found), *library.flags), ()
        )
    if target.fallback is None or (fallback := build_flags(load_target(target.fallback))).missing:
        return flags
    return flags._replace(
        compile=(*flags.compile, *target.fallback_flags, *fallback.compile),
        link=(*flags.link, *fallback.link),
    )


def installation_of(library: Library) -> Installation | None:
    roots = [root for entry in library.roots for root in _roots(entry)]
    for provider in library.providers:
        for root in roots:
            include = _include_folder(root, provider)
            files = [file for name in provider.libraries if (file := _shared_object(root, name))]
            if include and len(files) == len(provider.libraries):
                return Installation(provider, include, tuple(files))
    return None


def _roots(entry: str) -> Iterator[Path]:
    """The folders meant by `$VARIABLE`, `program:NAME`, `python:GLOB` or a plain path."""
    kind, _, value = entry.partition(":")
    if entry.startswith("$"):
        if folder := os.environ.get(entry[1:]):
            yield Path(folder).absolute()
    elif kind == "program":
        if program := shutil.which(value):
            yield Path(program).resolve().parent.parent
    elif kind == "python":
        for site in sys.path:
            yield from sorted(Path(site).absolute().glob(value.strip("/") or "*"), reverse=True)
    else:
        yield Path(entry)


def _include_folder(root: Path, provider: Provider) -> Path | None:
    base = root / "include"
    folders = [base / _TRIPLET, base, *(base / name for name in provider.libraries)]
    folders += root.glob("targets/*/include")
    for folder in folders:
        if all((folder / header).is_file() for header in provider.headers):
            return folder
    return None


def _shared_object(root: Path, name: str) -> Path | None:
    """`libNAME.so`, or else a versioned file: wheels hold no other."""
    folders = [*_library_folders(root), *root.glob("targets/*/lib")]
    for folder in folders:
        if (plain := folder / f"lib{name}.so").is_file():
            return plain
    versioned = (file for folder in folders for file in sorted(folder.glob(f"lib{name}.so.*")))
    return next(versioned, None)


def _library_folders(root: Path) -> list[Path]:
    return [root / "lib" / _TRIPLET, root / "lib64", root / "lib"]


def _compile_flags(found: Installation) -> tuple[str, ...]:
    searched = [root / "include" / below for root in _SYSTEM_ROOTS for below in ("", _TRIPLET)]
    return () if found.include in searched else ("-isystem", str(found.include))


def _link_flags(found: Installation) -> list[str]:
    flags = []
    for folder in dict.fromkeys(file.parent for file in found.libraries):
        if folder not in _library_folders(_SYSTEM_ROOTS[0]):
            flags += [f"-L{folder}", f"-Wl,-rpath,{folder}"]
    for name, file in zip(found.provider.libraries, found.libraries, strict=True):
        flags.append(f"-l{name}" if file.suffix == ".so" else f"-l:{file.name}")
    return flags
