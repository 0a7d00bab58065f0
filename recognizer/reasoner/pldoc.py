"""What the PlDoc comments of a Prolog file say."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent

_MODULE = re.compile(r"^/\*\*\s*<module>[ \t]*(.*?)(?:\n(.*?))??\s*\*/", re.M | re.S)
_PREDICATE = re.compile(r"^%!\s+(([a-z]\w*)(?:\((.*)\))?.*)\n((?:%(?!!).*\n)*)", re.M)


@dataclass(frozen=True)
class Predicate:
    name: str
    parameters: tuple[str, ...]
    modes: str
    """The whole first line, such as `scan(?Loop, ?Access) is nondet.`"""
    text: str
    line: int

    @property
    def summary(self) -> str:
        """The first sentence, on one line and with no full stop."""
        return re.split(r"\.(?:\s|$)", " ".join(self.text.split()))[0]


@dataclass(frozen=True)
class Module:
    title: str
    text: str
    predicates: tuple[Predicate, ...]

    def predicate(self, name: str, arity: int) -> Predicate | None:
        found = (each for each in self.predicates if each.name == name)
        return next((each for each in found if len(each.parameters) == arity), None)

    def only(self, kept: set[tuple[str, int]]) -> "Module":
        found = (each for each in self.predicates if (each.name, len(each.parameters)) in kept)
        return replace(self, predicates=tuple(found))


def documentation(file: str | Path) -> Module:
    source = Path(file).read_text("utf-8", "replace")
    predicates = tuple(
        Predicate(
            name=found[2],
            parameters=tuple(re.findall(r"(?:^|,)\W*(\w+)", found[3] or "")),
            modes=found[1].strip(),
            text=dedent(re.sub(r"(?m)^%", "", found[4])).strip(),
            line=source.count("\n", 0, found.start()) + 1,
        )
        for found in _PREDICATE.finditer(source)
    )
    module = _MODULE.search(source)
    title, text = (module[1], module[2] or "") if module else ("", "")
    return Module(title.strip(), text.strip("\n"), predicates)
