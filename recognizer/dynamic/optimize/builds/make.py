"""Changes to makefiles, for every program that has new code, whether it was built or not."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from recognizer.driver.project import SOURCES
from recognizer.dynamic.optimize.builds.makefile import Makefile, Piece, Rule, references
from recognizer.dynamic.optimize.builds.needs import Build, Change, Needs, text_of, with_block
from recognizer.frontend import is_cxx
from recognizer.targets.recipes import for_make

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_GENERATORS = ("cmake_install.cmake", "Makefile.in", "Makefile.am")
_SUFFIXES = "|".join(map(re.escape, sorted({".o", *SOURCES}, key=len, reverse=True)))
_FILE = re.compile(rf"((?:\$[({{]\w+[)}}]|[\w./+-])*?)([\w+-]+)({_SUFFIXES})(?![\w.+=])")
_PATTERN = re.compile(rf"(?:[%*@)}}]|(?<!\S))({_SUFFIXES})(?![\w.+=])")
_COMPILER = re.compile(
    r"\b(CC|CXX|LD|LINK|COMPILE)\b|(?<![\w.])(mpi|[gi])?(cc|cxx|c\+\+|g\+\+|clang)(?![\w.])"
)
_INPUT = re.compile(rf"\$[<^+]|({_SUFFIXES})\b")
_COMPILE_VARIABLE = re.compile(r"\w*(C|CXX|CPP)_?FLAGS")
_LINK_VARIABLES = ("LDLIBS", "LIBS", "LOADLIBES", "LDADD", "LDFLAGS", "LFLAGS", "LINKFLAGS")
_Support = Literal["listed", "found by a wildcard", "on the link line"]


def changes(needs: Needs, build: Build) -> Iterator[tuple[str, Change]]:
    """Each way to meet the needs, by a name, the likeliest first."""
    named = {Path(word).name for word in re.findall(r"-f\s*(\S+)", build.invocation)}
    makefiles = [
        Makefile(file)
        for file in build.files
        if file.name in (*_NAMES, *named)
        and file.is_file()
        and not any((file.parent / each).exists() for each in _GENERATORS)
    ]
    every = "\n".join(text for each in makefiles for text in each.texts.values())
    libraries = set(re.findall(r"\blib([\w+-]+)\.(?:a|so)\b", every))
    places: list[_Support] = ["listed", "found by a wildcard", "on the link line"]
    for uses_variables in (True, False):
        for place in places if "*." in every else places[::2]:
            edits = _Edits()
            for makefile in makefiles:
                _Editor(makefile, needs, build, libraries, uses_variables, edits).edit(place)
            way = f"make, with the support {place}" + ", and flags in commands" * (
                not uses_variables
            )
            if any(each.path.parent in {c.folder for c in build.commands} for each in makefiles):
                yield way, edits.change()


@dataclass
class _Edits:
    insertions: dict[tuple[Path, int, str], None] = field(default_factory=dict)
    endings: dict[tuple[Path, str], None] = field(default_factory=dict)

    def insert(self, piece: Piece, offset: int, words: str) -> None:
        self.insertions[piece.file, piece.start + offset, f" {words}"] = None

    def change(self) -> Change:
        files = [file for file, _, _ in self.insertions] + [file for file, _ in self.endings]
        texts = {file: text_of(file) for file in files}
        for file, at, words in sorted(self.insertions, key=lambda each: each[1])[::-1]:
            texts[file] = texts[file][:at] + words + texts[file][at:]
        return {
            file: with_block(text, [line for own, line in self.endings if own == file])
            for file, text in texts.items()
        }


@dataclass
class _Editor:
    makefile: Makefile
    needs: Needs
    build: Build
    libraries: set[str]
    """Those that the project may build, and that so may hold new code."""
    uses_variables: bool
    edits: _Edits

    def __post_init__(self) -> None:
        self._folder = self.makefile.path.parent
        self._has_run = any(each.folder == self._folder for each in self.build.commands)

    def edit(self, place: _Support) -> None:
        rules, needs = self.makefile.rules, self.needs
        kinds = [(rule, each, self._kind(each)) for rule in rules for each in rule.commands]
        for rule, command, kind in kinds:
            is_automatic = bool(re.search(r"\$[<^+?*]", self.makefile.expanded(command.text)))
            inputs = self.makefile.expanded(
                f"{command.text} {rule.prerequisites.text * is_automatic}"
            )
            has_code = self._has_new_code(inputs)
            if kind == "compile" and has_code:
                self._add_compile_flags(command, needs.compile)
                if place == "listed":
                    self._copy_rule(rule, command)
            elif kind == "archive" and place == "listed":
                self._list_support(rule, command)
            elif kind == "link" and (has_code or self._has_library(inputs)):
                is_listed = place == "listed" and self._list_support(rule, command)
                is_direct = place == "listed" and not is_listed and _is_one_source(inputs)
                if needs.support and (is_direct or place == "on the link line"):
                    self._link_support(command, inputs)
                self._add_link_flags(command, [c for _, c, other in kinds if other is None])
                if has_code:
                    self._add_compile_flags(
                        command, [f for f in needs.compile if f not in needs.link]
                    )
        if self._has_run:
            self._edit_implicit_rules(place, {kind for _, _, kind in kinds})

    def _edit_implicit_rules(self, place: _Support, kinds: set[str | None]) -> None:
        needs, rules = self.needs, self.makefile.rules
        phony = {"all"}.union(
            *(r.prerequisites.text.split() for r in rules if r.targets == ".PHONY")
        )
        explicit = {rule.targets for rule in rules if rule.commands}
        programs = [
            rule
            for rule in rules
            if rule.targets not in phony | explicit
            and not re.search(r"\.(o|d)\b|^\.|OBJ", self.makefile.expanded(rule.targets))
            and _FILE.search(inputs := self.makefile.expanded(rule.prerequisites.text))
            and (self._has_new_code(inputs) or self._has_library(inputs))
        ]
        listed = [place == "listed" and self._list_support(each, None) for each in programs]
        if programs or not kinds & {"link", "archive"}:
            is_direct = place == "on the link line" or (place == "listed" and not any(listed))
            support = [self._support_path()] if needs.support and is_direct else []
            self._append("LDLIBS", [*support, *needs.link])
        objects = (each for each in self.build.commands if each.folder == self._folder)
        if "compile" not in kinds and not all(each.links for each in objects):
            for source in needs.sources:
                self._append("CXXFLAGS" if is_cxx(source.name, ()) else "CFLAGS", needs.compile)

    def _kind(self, command: Piece) -> Literal["compile", "link", "archive"] | None:
        tool = self.makefile.expanded(command.text[: _after_tool(command.text)])
        words = self.makefile.expanded(command.text).split()
        if re.search(r"\b(AR|ar)\b", tool):
            return "archive"
        if not _COMPILER.search(tool) or {"-E", "-M", "-MM", "-S", "--version"} & {*words}:
            return None
        return "compile" if "-c" in words or "COMPILE" in tool else "link"

    def _has_new_code(self, inputs: str) -> bool:
        """In a makefile that has run, files that are not spelled out may be any."""
        is_open = bool(_PATTERN.search(re.sub(r"%?\.\w+[=,]\S*%?\.o\b", "", inputs)))
        is_open |= not _FILE.search(inputs)
        return any(self._mentions(inputs)) or (self._has_run and is_open)

    def _has_library(self, inputs: str) -> bool:
        names = re.findall(r"(?:-l|\blib)([\w+-]+)", inputs)
        return bool(self.libraries & {*names}) or (self._has_run and ".a " in f"{inputs} ")

    def _mentions(self, text: str) -> Iterator[tuple[re.Match[str], Path]]:
        """Each word that names a source with new code, or its object."""
        for found in _FILE.finditer(text):
            named = (self._folder / found[0]).resolve()
            is_other = found[3] != ".o" and named.is_file()
            for source in self.needs.sources:
                is_alike = source.stem == found[2] and found[3] in (".o", source.suffix)
                is_near = self._has_run or named.parent == source.parent
                if named == source or (is_alike and is_near and not is_other):
                    yield found, source

    def _list_support(self, rule: Rule, command: Piece | None) -> bool:
        """Names the support file where the command gets the first of the files that need it."""
        text, prerequisites = command.text if command else "$^", rule.prerequisites
        takes_all, first = re.search(r"\$[+^?]", text), re.search(r"\$<", text)
        pieces = [command] if command else []
        pieces += [prerequisites] * bool(takes_all or first)
        pieces += self.makefile.values_in(" ".join(each.text for each in pieces))
        usable = (each for each in pieces if "filter-out" not in each.text)
        found = [(piece, *each) for piece in usable for each in self._mentions(piece.text)]
        if not found or not self.needs.support:
            return False
        piece, word, source = min(found, key=lambda each: each[2].parent != self._home)
        name = self._spelled(word, source)
        self.edits.insert(piece, word.end(), name)
        if piece is command and word[3] == ".o":
            for same, _ in islice(self._mentions(prerequisites.text), 1):
                self.edits.insert(prerequisites, same.end(), name)
        elif (
            command
            and first
            and not takes_all
            and piece not in (command, *self.makefile.values_in(text))
        ):
            self.edits.insert(command, first.end(), name)
        return True

    @property
    def _home(self) -> Path:
        return self.needs.sources[0].parent

    def _spelled(self, word: re.Match[str], source: Path) -> str:
        """The support file or its object, in the way in which the word names this source."""
        assert self.needs.support
        path = self.needs.support.with_suffix(".o") if word[3] == ".o" else self.needs.support
        name = word[1] + os.path.relpath(path, source.parent)
        return name if "$" in name or ".." not in name else os.path.normpath(name)

    def _copy_rule(self, rule: Rule, command: Piece) -> None:
        """If each object has a rule of its own, so does the support file's."""
        source, support = self.needs.sources[0], self.needs.support
        if support and any(
            w[0] == rule.targets and s == source for w, s in self._mentions(rule.targets)
        ):
            stem = re.compile(rf"(?<![\w+-]){re.escape(source.stem)}(?=\.)")
            line = f"{command.text} {for_make(self.needs.compile)}".rstrip()
            is_flagged = self._compile_variable(command)
            self._end(f"{stem.sub(support.stem, rule.targets)}: {self._support_path()}")
            self._end(f"\t{stem.sub(support.stem, command.text if is_flagged else line)}")

    def _link_support(self, command: Piece, inputs: str) -> None:
        """The command then compiles too, which it may have no flags for."""
        words = [self._support_path(), *["-O2"] * (not re.search(r"\s-O", inputs))]
        words += ["-fPIC"] * ("-shared" in inputs and "-fPIC" not in inputs)
        self.edits.insert(command, self._after_inputs(command), for_make(words))
        self._add_compile_flags(
            command, [f for f in self.needs.compile if f not in self.needs.link]
        )

    def _support_path(self) -> str:
        assert self.needs.support
        return os.path.relpath(self.needs.support, self._folder)

    def _after_inputs(self, command: Piece) -> int:
        """The end of the last word that gives the command a file of code."""
        words = list(re.finditer(r"(?:\$\([^()]*\)|\S)+", command.text))[1:]
        inputs = (w for w in words if _INPUT.search(self.makefile.expanded(w[0])))
        return max((each.end() for each in inputs), default=len(command.text))

    def _compile_variable(self, command: Piece) -> str | None:
        names = filter(_COMPILE_VARIABLE.fullmatch, references(command.text))
        return next(names, None) if self.uses_variables else None

    def _add_compile_flags(self, command: Piece, flags: Sequence[str]) -> None:
        if name := self._compile_variable(command):
            self._append(name, flags)
        elif flags:
            self.edits.insert(command, _after_tool(command.text), for_make(flags))

    def _add_link_flags(self, command: Piece, foreign: Sequence[Piece]) -> None:
        """A variable will do if it follows the code, and only compilers are given it."""
        usable = set(references(command.text[self._after_inputs(command) :]))
        usable -= {name for each in foreign for name in references(each.text)}
        if self.uses_variables and (
            name := next((n for n in _LINK_VARIABLES if n in usable), None)
        ):
            self._append(name, self.needs.link)
        elif self.needs.link:
            self.edits.insert(command, len(command.text), for_make(self.needs.link))

    def _append(self, name: str, words: Sequence[str]) -> None:
        """A value from the command line would hide a plain `+=`."""
        is_set = bool(re.search(rf"make\b.*\b{name}=", self.build.invocation))
        if words:
            self._end(f"{'override ' * is_set}{name} += {for_make(words)}")

    def _end(self, line: str) -> None:
        self.edits.endings[self.makefile.path, line] = None


def _after_tool(command: str) -> int:
    found = re.match(r"(?:(?:\w+=\S*|ccache|\$\(\w*(?:CCACHE|Q|QUIET)\w*\))\s+)*\S*", command)
    return found.end() if found else 0


def _is_one_source(inputs: str) -> bool:
    """Whether a pattern rule makes a program of a source, with no objects or archives."""
    return bool(re.search(r"(%|\$[@*])\.[cC]", inputs)) and not re.search(
        r"\.[oa]\b|[^$]\*", inputs
    )
