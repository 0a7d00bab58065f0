"""The lines for the end of the top CMakeLists.txt, from where every target can be reached."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from recognizer.dynamic.optimize.builds.needs import Build, Change, Needs, text_of, with_block
from recognizer.dynamic.optimize.commands import Command
from recognizer.targets.recipes import cmake_lines

_LISTS = "CMakeLists.txt"
_OBJECTS = re.compile(r"CMakeFiles/([^/]+)\.dir/")
_SOURCES = re.compile(
    r"^[ \t]*(?:add_executable|add_library|target_sources)\s*\(\s*([\w.+-]+)\s([^)]*)\)",
    re.M | re.I,
)


def changes(needs: Needs, build: Build) -> Iterator[tuple[str, Change]]:
    """Each way to meet the needs, by a name, the likeliest first."""
    folders = (each for each in needs.sources[0].parents if each.is_relative_to(build.root))
    tops = [each / _LISTS for each in folders if (each / _LISTS).is_file()]
    built = _targets(each for each in build.commands if {*each.sources} & {*needs.sources})
    if not tops or not built:
        return
    top, text = tops[-1], text_of(tops[-1])
    concerned = list(dict.fromkeys([*built, *_naming(needs.sources, build)]))
    every = list(dict.fromkeys([*concerned, *_targets(build.commands)]))
    support = needs.support and os.path.relpath(needs.support, top.parent)
    # A glob finds the support file, but only after CMake has run again, which any change causes.
    # Object libraries that meet in one program may have it only once, and pass on no flags.
    ways = {
        "cmake": (concerned, concerned),
        "cmake, with the support once": (concerned[:1], concerned),
        "cmake, with flags for all": (concerned[:1], every),
        "cmake, by a glob": ([], every),
    }
    for way, (holders, linkers) in ways.items():
        lines = []
        for name in linkers:
            own = cmake_lines(
                name,
                [support] if support and name in holders else [],
                needs.compile,
                needs.link,
                is_library=not re.search(rf"add_executable\s*\(\s*{re.escape(name)}\s", text, re.I),
            )
            is_certain = re.search(rf"^add_\w+\s*\(\s*{re.escape(name)}\s", text, re.M | re.I)
            guarded = [f"if(TARGET {name})", *(f"  {line}" for line in own), "endif()"]
            lines += own if is_certain or not own else guarded
        yield way, {top: with_block(text, lines)}


def _targets(commands: Iterable[Command]) -> list[str]:
    """CMake keeps each target's objects in a folder of its name."""
    found = (_OBJECTS.search(os.fspath(each.output or "")) for each in commands)
    return list(dict.fromkeys(each[1] for each in found if each))


def _naming(sources: Sequence[Path], build: Build) -> Iterator[str]:
    """The targets that list one of the sources, even if this build has left them out."""
    for file in (each for each in build.files if each.name == _LISTS):
        for name, arguments in _SOURCES.findall(text_of(file)):
            words = re.sub(r'"|\$\{CMAKE_CURRENT_\w+_DIR\}/', "", arguments).split()
            if any((file.parent / word).resolve() in sources for word in words):
                yield name
