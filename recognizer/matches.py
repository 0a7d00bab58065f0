"""What a query finds, and the JSON in which it is saved."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from recognizer.errors import RecognizeError
from recognizer.limits import Skipped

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
        return json.dumps({"version": FORMAT, **asdict(self)}, indent=2)

    @staticmethod
    def load(path: str | Path) -> "Matches":
        try:
            saved = json.loads(Path(path).read_bytes())
            if saved["version"] != FORMAT:
                raise RecognizeError(f"{path}: expected version {FORMAT}, found {saved['version']}")
            return Matches(tuple(map(_match, saved["matches"])), dict(saved["sources"]))
        except OSError as error:
            raise RecognizeError(f"{path}: {error.strerror}") from None
        except json.JSONDecodeError as error:
            raise RecognizeError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
        except (KeyError, TypeError, ValueError):
            raise RecognizeError(f"{path}: not the output of `query --format json`") from None

    def by_facts(self) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        """For each fingerprint, the concepts and their roles."""
        found = defaultdict(list)
        for match in self.matches:
            for each in match.evidence:
                found[each.facts].append((match.concept, each.roles))
        return found


def digest(texts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"\0".join(texts)).hexdigest()


def _match(saved: dict[str, Any]) -> Match:
    evidence = tuple(
        Evidence(str(each["facts"]), tuple(each["roles"])) for each in saved["evidence"]
    )
    if not all(
        re.fullmatch(r"\w+", w) for each in evidence for w in (saved["concept"], *each.roles)
    ):
        raise ValueError
    return Match(
        saved["concept"],
        saved["file"],
        saved["function"],
        saved["start_line"],
        saved["end_line"],
        saved["operands"],
        tuple(map(_match, saved["children"])),
        evidence,
    )
