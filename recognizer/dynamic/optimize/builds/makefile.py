"""A makefile's variables and rules, with their places. Every branch of a conditional counts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from recognizer.dynamic.optimize.builds.needs import text_of

_LINE = re.compile(r"(?:\\\r?\n|[^\r\n])+")
_ASSIGNMENT = re.compile(r"\s*(?:(?:export|override)\s+)*([\w.-]+)\s*(?::{1,2}|[+?!])?=")
_CONDITIONAL = re.compile(r"\s*(ifn?eq|ifn?def|else|endif)\b")
_INCLUDE = re.compile(r"\s*[-s]?include\s+(.*)")
_REFERENCE = re.compile(r"\$[({]([\w.-]+)[:)}]")
_NESTED = re.compile(r"""\$\([^()]*\)|\$\{[^{}]*\}|"[^"]*"|'[^']*'|`[^`]*`""")
_COMMAND = re.compile(r"(?:[^;&|<>]|(?<=\$)[<|])+")


@dataclass(frozen=True)
class Piece:
    """A stretch of a makefile, with blanks for the ends of continued lines."""

    file: Path
    start: int
    text: str

    def part(self, start: int, end: int | None = None) -> "Piece":
        return Piece(self.file, self.start + start, self.text[start:end].rstrip())


@dataclass(frozen=True)
class Rule:
    targets: str
    prerequisites: Piece
    commands: list[Piece] = field(default_factory=list)


class Makefile:
    """With the files that it includes by name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.texts: dict[Path, str] = {}
        self.rules: list[Rule] = []
        self._values: dict[str, list[Piece]] = defaultdict(list)
        self._read(path)

    def values_in(self, text: str) -> list[Piece]:
        """Every value of each variable that the text uses, directly or not."""
        names, found = references(text), []
        for name in names:
            for value in self._values[name]:
                found.append(value)
                names += [each for each in references(value.text) if each not in names]
        return found

    def expanded(self, text: str) -> str:
        """The text and all that it may stand for, but for commands that make runs by itself."""
        values = (each.text for each in self.values_in(text) if "$(shell" not in each.text)
        return " ".join([text, *values])

    def _read(self, path: Path) -> None:
        self.texts[path] = text_of(path)
        rule, is_defining = None, False
        for found in _LINE.finditer(self.texts[path]):
            text = re.sub(r"\\\r?\n", lambda each: " " * len(each[0]), found[0])
            line = Piece(path, found.start(), re.split(r"(?<![\\$])#", text)[0].rstrip())
            if is_defining or re.match(r" *((export|override)\s+)?define\s", line.text):
                is_defining = line.text.strip() != "endef"
            elif rule and line.text.startswith("\t"):
                rule.commands.extend(_commands(line))
            elif line.text and not _CONDITIONAL.match(line.text):
                rule = self._statement(line)

    def _statement(self, line: Piece) -> Rule | None:
        """Records the line, and gives the rule that it starts."""
        plain = outermost(line.text)
        head = plain.partition(";")[0]
        if found := _ASSIGNMENT.match(line.text):
            self._values[found[1]].append(line.part(found.end()))
        elif found := _INCLUDE.match(line.text):
            for file in ((self.path.parent / name).resolve() for name in found[1].split()):
                if file.is_file() and file not in self.texts:
                    self._read(file)
        elif ":" in head and "=" not in head:
            prerequisites = line.part(head.rindex(":") + 1, len(head))
            commands = list(_commands(line.part(len(head))))
            self.rules.append(Rule(line.text[: head.index(":")].strip(), prerequisites, commands))
            return self.rules[-1]
        return None


def references(text: str) -> list[str]:
    return list(dict.fromkeys(_REFERENCE.findall(text)))


def outermost(text: str) -> str:
    """With underscores for each reference and each quoted string."""
    count = 1
    while count:
        text, count = _NESTED.subn(lambda each: "_" * len(each[0]), text)
    return text


def _commands(line: Piece) -> Iterator[Piece]:
    plain = re.sub(r"\d(?=>)", " ", outermost(line.text))
    for found in _COMMAND.finditer(plain):
        if words := found[0].lstrip("\t @+-"):
            yield line.part(found.end() - len(words), found.start() + len(found[0].rstrip()))
