"""What a piece of code may call that the dependence pass does not see into."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from recognizer.driver.project import Input
from recognizer.driver.workers import Failure, Workers
from recognizer.ir.expressions import Call, Expr, Unknown
from recognizer.ir.program import Program
from recognizer.ir.statements import Block, expressions, mentioned
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.legality.callees import callees, thread_locals

_SEEN = re.compile(
    r"(std::|__builtin_)?(mem(cpy|move|set)|(m|c|re)alloc|free|operator new|abort|prefetch|va_\w+"
    r"|(fma|l?l?rint|l?l?round|ldexp|nan|__fpclassify|__isnan|__isinf)[fl]?)|std::swap"
)
"""Functions whose accesses the run-time code tracks, or that make none."""
_PLAIN = re.compile(
    r"a (conversion|bit-field|cast|range$|static variable)|the (qualified name|use of)"
    r"|another build|an unsupported (operator$|expression \((\w+ literal|init list|unary|\w+ ref))"
)
"""Constructs that the IR leaves opaque, but that run no code besides their operands."""


@dataclass(frozen=True)
class Reach:
    """What a block and its callees in the same file do, beyond the accesses that are tracked."""

    unseen: frozenset[str]
    """Descriptions of opaque constructs, and of thread-locals, as only one thread is tracked."""
    external: frozenset[str]
    """Functions that another file may define."""


def reach(block: Block, program: Program) -> Reach:
    program = program.unlinked
    bodies = [block, *(each.body for each in callees(block, program))]
    nodes = [node for body in bodies for node in expressions(body)]
    external = {
        node.name
        for node in nodes
        if isinstance(node, Call) and not node.pure and not _SEEN.fullmatch(node.name)
        if node.callee is None or program.definition(node.callee) is None
    }
    own = thread_locals((each for body in bodies for each in mentioned(body)), program)
    unseen = {*filter(None, map(_opaque, nodes)), *(f"other threads' {name}" for name in own)}
    return Reach(frozenset(unseen), frozenset(external))


def _opaque(node: Expr) -> str | None:
    if isinstance(node, Unknown) and not _PLAIN.match(node.what):
        return node.what
    # gcc has no hook for the copy of a struct into or out of a call.
    if isinstance(node, Call) and any(each.type.kind == "record" for each in (node, *node.args)):
        return f"the struct that {node.name} takes or returns by value"
    return None


def _definitions(names: tuple[str, ...], analysis: FileAnalysis) -> dict[str, Reach]:
    """The reach of each named function that this file defines with external linkage."""
    program = analysis.written
    bodies = {
        name: [f.body for f in program.mentioning(name) if f.name == name and not f.private]
        for name in names
    }
    return {name: reach(sum(found, ()), program) for name, found in bodies.items() if found}


class CallResolver:
    """Follows calls from one file into the others."""

    def __init__(self, texts: Iterable[tuple[Input, bytes]], workers: Workers) -> None:
        self._texts = list(texts)
        self._workers = workers
        self._defined: dict[str, list[Reach]] = {}

    def look_up(self, reaches: Sequence[Reach]) -> None:
        """Finds the callees' definitions, transitively; not methods, as they may be virtual."""
        names = {name for each in reaches for name in each.external} - self._defined.keys()
        self._defined |= {name: [] for name in names}
        if not (plain := tuple(sorted(filter(str.isidentifier, names)))):
            return
        heads = re.compile(rb"\b(%s)\b[^;]*\{" % "|".join(plain).encode())
        inputs = [each for each, text in self._texts if heads.search(text)]
        results = self._workers.run(partial(_definitions, plain), inputs).values()
        found = [pair for each in results if not isinstance(each, Failure) for pair in each.items()]
        for name, each in found:
            self._defined[name].append(each)
        self.look_up([each for _, each in found])

    def unseen(self, start: Reach) -> tuple[str, ...]:
        reaches, met = [start], set[str]()
        for each in reaches:
            reaches += [more for name in each.external - met for more in self._defined[name]]
            met |= each.external
        missing = {f"the call of {name}" for name in met if not self._defined[name]}
        return tuple(sorted(missing.union(*(each.unseen for each in reaches))))
