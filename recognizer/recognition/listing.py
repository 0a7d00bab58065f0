"""The facts of a whole file, as `recognize facts` prints them."""

from collections.abc import Iterable
from itertools import chain, count

from recognizer.base.limits import Skipped
from recognizer.ir.nest import Nest, Opaque, nodes
from recognizer.ir.statements import LoopStmt, outermost_loops
from recognizer.reasoner.facts import Facts
from recognizer.reasoner.terms import Raw, listing, term
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.recognition.search import noting_excess


def facts_listing(clauses: Iterable[Raw], skipped: Iterable[Skipped]) -> str:
    """The facts, after a comment on each nest that is past a limit."""
    notes = (term("skipped", each.file, each.line, each.detail) for each in skipped)
    return "".join(f"% {note.text}\n" for note in notes) + listing(clauses)


def all_clauses(analysis: FileAnalysis, prefix: str = "") -> tuple[list[Raw], list[Skipped]]:
    every, skipped = all_facts(analysis, prefix)
    return [clause for facts in every for clause in facts.clauses], skipped


def all_facts(analysis: FileAnalysis, prefix: str = "") -> tuple[list[Facts], list[Skipped]]:
    """The facts of every nest, each with atoms of its own, and the nests that are past a limit."""
    every: list[Facts] = []
    skipped = list(analysis.program.skipped)
    numbers = count(1)
    waiting = list(chain(*analysis.nests()))[::-1]
    while waiting:
        function, loop = waiting.pop()
        hidden = list(outermost_loops(loop.body))
        with noting_excess(function, loop, skipped):
            versions = analysis.normal_forms(function, loop)
            for version in versions:
                facts = Facts(version, function.name, prefix=f"{prefix}n{next(numbers)}_")
                every += [facts] if facts.clauses else []  # its dependences may pass a limit too
            hidden = _hidden_loops(loop, versions)
        waiting += [(function, inner) for inner in reversed(hidden)]
    return every, skipped


def _hidden_loops(loop: LoopStmt, versions: list[Nest]) -> list[LoopStmt]:
    """Loops that an opaque statement hides are nests of their own."""
    opaque = [n.span for v in versions for n, _ in nodes(v.body) if isinstance(n, Opaque)]
    found, waiting = [], list(outermost_loops(loop.body))
    for inner in waiting:
        if any(span.contains(inner.span) and span != inner.span for span in opaque):
            found.append(inner)
        else:
            waiting += outermost_loops(inner.body)
    return found
