"""The nests in `nests/CONCEPT.toml`, and what a concept's rule makes of each.

Each table of such a file has a `nest`, the `matches` that it must give, and `near_misses` that must
give none. A match lists its roles: a loop by its counter, a statement by its line in the nest, and
an expression as `query` prints it. A near miss is a nest, or a list of edits to the table's nest:
old text, new text, and so on.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from recognizer.base.limits import Budget
from recognizer.base.resources import RULES
from recognizer.ir.nest import Loop, Node
from recognizer.reasoner.engine import engine
from recognizer.reasoner.facts import Facts
from recognizer.recognition.file_analysis import analyze_file
from recognizer.recognition.search import operand

CONCEPTS = sorted(file.stem for file in (RULES / "concepts").glob("*.pl"))

_NESTS = Path(__file__).parent / "nests"
_PRELUDE = "#include <math.h>\n#include <stdlib.h>\ndouble unknown(double);\n"
_PARAMETERS = (
    "int n, int m, int w, int h, int at, double s, double alpha, int *p, int *q,"
    " float *f, double *x, double *y, double *z, double a[n][n], double b[n][n], double c[n][n]"
)


@dataclass(frozen=True)
class Example:
    concept: str
    name: str
    expected: list[str]
    line: int
    versions: list[Facts]

    def matches(self) -> list[str]:
        found = set()
        for facts in self.versions:
            facts.budget = Budget()  # the same facts serve many mutants
            for proof in engine().prove(facts, self.concept):
                found.add(", ".join(self._role(name, facts) for name in proof.arguments))
        return sorted(found)

    def _role(self, name: str, facts: Facts) -> str:
        match thing := facts.entities.get(name):
            case None:
                return name
            case Loop():
                return thing.name
        if isinstance(thing, Node):
            return str(thing.span.line - self.line)
        return operand(thing, facts)


def examples(concept: str, folder: Path) -> list[Example]:
    """All are lowered from one C file, which is written in `folder`."""
    listed = list(_nests(concept))
    path = folder / f"{concept}.c"
    functions = (
        f"double f{number}({_PARAMETERS}) {{\n{_with_loops(nest)}\nreturn s + at;\n}}\n"
        for number, (_, nest, _) in enumerate(listed)
    )
    path.write_text(_PRELUDE + "".join(functions))
    analysis = analyze_file(str(path), [])
    found = []
    for (name, _, expected), (function, loop) in zip(listed, chain(*analysis.nests()), strict=True):
        versions = analysis.facts_for(concept, function, loop)
        found.append(Example(concept, name, sorted(expected), function.span.line, versions))
    return found


def _nests(concept: str) -> Iterator[tuple[str, str, list[str]]]:
    for title, table in tomllib.loads((_NESTS / f"{concept}.toml").read_text()).items():
        yield title, table["nest"], table["matches"]
        for name, miss in table.get("near_misses", {}).items():
            nest = miss if isinstance(miss, str) else _edited(table["nest"], miss)
            yield f"{title}: {name}", nest, []


def _edited(nest: str, edits: list[str]) -> str:
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in nest, f"no `{old}` in:\n{nest}"
        nest = nest.replace(old, new)
    return nest


def _with_loops(nest: str) -> str:
    """`FOR(i, first, end)` counts up from `first`, and `DOWN` takes the same values backwards."""
    bounds = r"\((\w+), ([^,]+), ([^)]+)\)"
    nest = re.sub("FOR" + bounds, r"for (int \1 = \2; \1 < \3; \1++)", nest)
    return re.sub("DOWN" + bounds, r"for (int \1 = \3 - 1; \1 >= \2; \1--)", nest)
