"""Finds each target's library on this machine, without compiling anything."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from recognizer.frontend.flags import values_of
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


def build_flags(target: Target, texts: Collection[bytes] | None = None) -> BuildFlags:
    """The flags for this machine, with those of the target's fallback library if it is here.

    Given the `texts` to build, a library that is linked on demand is left out unless they call it.
    """
    parts = [_own_flags(part, texts) for part in target.parts]
    merged = (dict.fromkeys(column) for column in zip(*parts, strict=True))
    return BuildFlags(*(tuple(flag for flags in each for flag in flags) for each in merged))


def _own_flags(target: Target, texts: Collection[bytes] | None) -> BuildFlags:
    library = _called(target.library, texts)
    found = installation_of(library)
    if found is None:
        usual = tuple(f"-l{name}" for name in library.providers[0].libraries)
        flags = BuildFlags(library.compile, (*usual, *library.flags), (library.name,))
    else:
        flags = BuildFlags(
            (*_compile_flags(found), *library.compile), (*_link_flags(found), *library.flags), ()
        )
    if not target.fallback or (extra := build_flags(load_target(target.fallback.target))).missing:
        return flags
    return flags._replace(
        compile=(*flags.compile, *target.fallback.flags, *extra.compile),
        link=(*flags.link, *extra.link),
    )


def _called(library: Library, texts: Collection[bytes] | None) -> Library:
    if texts is None:
        return library
    idle = [name for name in library.on_demand if not any(name.encode() in each for each in texts)]
    providers = (
        replace(each, libraries=tuple(name for name in each.libraries if name not in idle))
        for each in library.providers
    )
    return replace(library, providers=tuple(providers))


def installation_of(library: Library) -> Installation | None:
    for provider in library.providers:
        for includes, folders in (f for entry in library.roots for f in _folders(entry, provider)):
            complete = (f for f in includes if all((f / h).is_file() for h in provider.headers))
            files = [file for name in provider.libraries if (file := _shared_object(folders, name))]
            if len(files) == len(provider.libraries) and (include := next(complete, None)):
                return Installation(provider, include, tuple(files))
    return None


def _folders(entry: str, provider: Provider) -> Iterator[tuple[list[Path], list[Path]]]:
    """For each place that an entry of `roots` means, the folders of headers and of libraries."""
    kind, _, package = entry.partition(":")
    if kind == "pkg-config":
        flags = _pkg_config(package)
        includes, folders = ([Path(f) for _, f in values_of(flags, each)] for each in ("-I", "-L"))
        yield [*includes, Path("/usr/include")], folders  # it leaves out the system's own
        return
    for root in _roots(entry):
        includes = [root / "include" / below for below in (_TRIPLET, "", *provider.libraries)]
        includes += root.glob("targets/*/include")
        yield includes, [*_library_folders(root), *root.glob("targets/*/lib")]


def _pkg_config(package: str) -> list[str]:
    """Its flags for a package; none if it does not know the package, or is not installed."""
    command = ["pkg-config", "--cflags", "--libs", "--", package]
    found = shutil.which(command[0]) and subprocess.run(command, capture_output=True).stdout
    return shlex.split(os.fsdecode(found or b""))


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


def _shared_object(folders: list[Path], name: str) -> Path | None:
    """`libNAME.so`, or else a versioned file: wheels hold no other."""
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
