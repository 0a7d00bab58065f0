"""Loops become counted loops, and integers and pointers become closed forms of their counters.

The nest is run on symbols. When that shows that something was hoped for in vain, such as a closed
form for a variable, the hope is dropped and the whole nest is run again.
A test that no iteration can change splits the nest into one version for each way that it goes.
"""

from recognizer.ir import nest as ir
from recognizer.ir import statements as source
from recognizer.ir.expressions import Expr, Variable
from recognizer.normalize.induction.execution import (
    KnownFailures,
    Restart,
    SymbolicExecutor,
    Undecided,
)
from recognizer.normalize.prepare.obstacles import obstacle

_MOST_VERSIONS = 16


def count_loops(block: source.Block, span: source.Span, live: frozenset[Variable]) -> list[ir.Nest]:
    """The versions of a nest, whose side effects have been separated."""
    blocked = tuple(each for each in source.statements(block) if obstacle(each))
    return _versions(block, span, live, KnownFailures(source.assigned(blocked), splits=not blocked))


def count_as_written(
    block: source.Block,
    span: source.Span,
    live: frozenset[Variable],
    steering: set[Variable],
    returns: bool = False,
) -> ir.Nest:
    """The one version, in which only the steering variables may become closed forms."""
    exits = ("break", "return") if returns else ("break",)
    blocked = tuple(each for each in source.statements(block) if obstacle(each, exits))
    untracked = source.assigned(blocked) | (source.assigned(block) - steering)
    return _versions(block, span, live, KnownFailures(untracked, splits=False, exits=exits))[0]


def _versions(
    block: source.Block, span: source.Span, live: frozenset[Variable], failures: KnownFailures
) -> list[ir.Nest]:
    while True:
        versions: list[ir.Nest] = []
        waiting: list[dict[Expr, bool]] = [{}]
        try:
            while waiting:
                choices = waiting.pop()
                try:
                    versions.append(SymbolicExecutor(block, failures, choices).nest(span, live))
                except Undecided as split:
                    waiting += ({**choices, split.args[0]: way} for way in (False, True))
                if len(versions) + len(waiting) > _MOST_VERSIONS:
                    failures.splits = False
                    raise Restart
        except Restart:
            continue
        return versions
