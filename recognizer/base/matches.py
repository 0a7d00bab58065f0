"""What a query finds, and the JSON in which it is saved."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from recognizer.base import stored
from recognizer.base.errors import RecognizeError
from recognizer.base.limits import Skipped

FORMAT = 1


@dataclass(frozen=True)
class Evidence:
    """The atoms that fill a concept's roles, in the facts that have this fingerprint."""

    facts: str
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Match:
    """A concept found in a file. Its lines span its loops, and its children are its parts."""

    concept: str
    file: str
    function: str
    start_line: int
    end_line: int
    operands: Mapping[str, str]
    children: tuple["Match", ...]
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Matches:
    """The answer to a query, with a digest of each file that was searched."""

    matches: tuple[Match, ...]
    sources: Mapping[str, str]
    skipped: tuple[Skipped, ...] = ()
    """What was not searched, since it is past a limit."""

    def to_json(self) -> str:
        return stored.dump(FORMAT, asdict(self))

    @staticmethod
    def load(path: str | Path) -> "Matches":
        what = "the output of `query --format json`"
        saved = stored.load(path, Matches, FORMAT, what)
        atoms = (a for m in saved.matches for e in m.evidence for a in (m.concept, *e.roles))
        if not all(re.fullmatch(r"\w+", atom) for atom in atoms):
            raise RecognizeError(f"{path}: not {what}")
        return saved

    def by_facts(self) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        """For each fingerprint, the concepts and their roles."""
        found = defaultdict(list)
        for match in self.matches:
            for each in match.evidence:
                found[each.facts].append((match.concept, each.roles))
        return found
