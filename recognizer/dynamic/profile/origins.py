"""The place in the source of each instruction that accesses memory, and the name that it uses."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from recognizer.dynamic.profile import debugging
from recognizer.dynamic.profile.debugging import Place
from recognizer.dynamic.profile.marks import Marked
from recognizer.dynamic.profile.names import UNKNOWN, name_at, through_call
from recognizer.dynamic.profile.records import Data, Site
from recognizer.dynamic.profile.variables import Scalar
from recognizer.frontend import lexer
from recognizer.ir.statements import Span

_MOST_BEFORE, _MOST_AFTER = 300, 200
_OF_A_LIBRARY = "a library's data"


@dataclass(frozen=True)
class Origin:
    name: str
    file: str
    line: int
    written_at: Place | None = None
    """Where its expression stands, which may be in a function that is inlined at the line."""
    kind: Literal["data", "scalar", "library"] = "data"
    """`scalar` is a local that is in memory only to be tracked; `library`, a system header."""

    def is_within(self, span: Span) -> bool:
        return self.written_at is not None and _holds(span, self.written_at)


class Namer:
    def __init__(
        self, marked: Marked, files: Iterable[str], loops: Iterable[Span], scalars: Sequence[Scalar]
    ) -> None:
        self._files = {str(Path(file).resolve()): file for file in files}
        self._code = cache(lambda file: lexer.code_only(marked.as_compiled(file)))
        self._own = cache(self._own_name)
        self._loops = list(loops)
        self._scalars = scalars

    def origins(
        self, sites: Sequence[Site], moving: Container[Site], data: Data
    ) -> Mapping[Site, Origin]:
        """The `moving` sites access more than one address."""
        found: dict[Site, Origin] = {}
        for module in {each.module for each in sites}:
            own = [each for each in sites if each.module == module]
            known = debugging.places(data.get(f"module.{module}", b""), (s.address for s in own))
            alike = Counter[object]()
            for site in own:
                places = known.get(site.address, [])
                key = site.nest, site.writes, site in moving, *places
                found[site] = self._origin(site, places, site in moving, alike[key])
                alike[key] += 1
        return found

    def _own_name(self, path: str) -> str | None:
        """The user's file for a path in the copy, which ends in that file's absolute path."""
        matching = (whole for whole in self._files if path.endswith(whole))
        return self._files.get(max(matching, key=len, default=""))

    def _origin(self, site: Site, places: Sequence[Place], moves: bool, rank: int) -> Origin:
        own = [each._replace(file=name) for each in places if (name := self._own(each.file))]
        if not own:
            return Origin(_OF_A_LIBRARY if places else UNKNOWN, UNKNOWN, 0, None, "library")
        last = next((at for at, each in enumerate(own) if self._is_in_loop(each)), 0)
        file, line, _ = own[last]
        if site.scalar:
            return Origin(self._scalars[site.scalar - 1].name, file, line, own[0], "scalar")
        is_library = not self._own(places[0].file)
        # What an overloaded `=` reads may be its target's, as in a vector of bits.
        is_target = bool(site.writes) or is_library
        name = name_at(*self._tokens(own[0]), writes=is_target, moves=moves, rank=rank)
        if is_library:
            inside = _OF_A_LIBRARY if name == UNKNOWN else f"the inside of {name}"
            return Origin(inside, file, line, None, "library")
        if any(each.name == name and _holds(each.function, own[0]) for each in self._scalars):
            return Origin(name, file, line, own[0], "data" if moves else "scalar")
        for call in own[1 : last + 1]:
            name = through_call(name, *self._tokens(call))
        return Origin(name, file, line, own[0])

    def _is_in_loop(self, place: Place) -> bool:
        return any(_holds(each, place) for each in self._loops)

    def _tokens(self, place: Place) -> tuple[list[str], int]:
        """The tokens around the place, with a `;` at each end, and the index of its own."""
        lines = lexer.line_starts(code := self._code(place.file))
        offset = lines[min(max(place.line, 1), len(lines)) - 1] + max(place.column - 1, 0)
        start = max(offset - _MOST_BEFORE, 0)
        found = lexer.tokens(code[start : offset + _MOST_AFTER])
        at = sum(start + each.end <= offset for each in found)
        return [";", *(lexer.readable(each.text) for each in found), ";", ";"], at + 1


def _holds(span: Span, place: Place) -> bool:
    return span.file == place.file and span.line <= place.line <= span.end_line
