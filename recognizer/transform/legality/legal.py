"""What the legality check gives for calls and for parallel loops alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from recognizer.analysis.accesses import AccessSet
from recognizer.base.reasons import Refused
from recognizer.ir.expressions import Expr, Variable
from recognizer.ir.nest import Condition, Nest
from recognizer.reasoner.engine import Proof
from recognizer.reasoner.facts import Facts
from recognizer.transform.legality.overlap import Overlap, possible_overlaps
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.steps import Step
from recognizer.transform.legality.tables import Table


@dataclass(frozen=True)
class LegalityContext:
    """What the check needs to know of the program outside the nest."""

    escaping: frozenset[Variable]
    disjoint: Callable[[Expr, Expr], bool]
    strict_aliasing: bool
    assume_no_alias: bool
    macros: frozenset[str]
    steps_for: Callable[[Facts, Proof], Iterator[Step | Refused]]
    """The ways to carry out a match, best first."""
    has_threads: bool = False
    """Whether the program's own threads may use the rest of an array that the nest writes."""

    def overlaps(self, nest: Nest, memory: AccessSet) -> list[Overlap]:
        return possible_overlaps(nest, memory, self.escaping, self.disjoint, self.strict_aliasing)


@dataclass(frozen=True, kw_only=True)
class Legal:
    """A nest that may be replaced, if the conditions hold and nothing overlaps."""

    facts: Facts
    depth: int
    """The most loops that one call or kernel replaces."""
    conditions: tuple[Condition, ...]
    overlaps: tuple[Overlap, ...]
    assumed: tuple[Overlap, ...]
    """The overlaps that the user has ruled out."""
    tables: tuple[Table, ...]

    @property
    def nest(self) -> Nest:
        return self.facts.nest

    @property
    def memory(self) -> AccessSet:
        return self.facts.dependences.memory


@dataclass(frozen=True)
class Instance:
    """A region as one function sees it; a template has a function for each of its instances."""

    region: Region
    versions: Sequence[Legal]
    is_complete: bool = True
    """Whether the nest has one version, rather than one for each way that its tests go."""
