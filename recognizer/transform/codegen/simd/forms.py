"""The loops that carry a pragma for the compiler's vectorizer, and what their making shares."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from recognizer.ir.expressions import Counter, Expr, Op, Variable
from recognizer.ir.nest import (
    UNDEFINED,
    Assign,
    Body,
    Condition,
    Loop,
    Node,
    Place,
    Portion,
    splice,
)
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.printing import describe_array
from recognizer.ir.types import LONG, Type
from recognizer.transform.legality.parallel_loops import Parallel
from recognizer.transform.legality.simd import InnerLoops

_FIRST_KEY = -1_000_000
"""Below the keys of normalization's temporaries."""


@dataclass(frozen=True, eq=False)
class Simd(Loop):
    """A loop under `omp simd`."""

    private: tuple[Variable, ...] = ()
    totals: Mapping[Place, str] = field(default_factory=dict)
    """The operator of each variable that it reduces."""
    conditions: tuple[Condition, ...] = ()
    """What the guard must test."""


@dataclass(frozen=True, eq=False)
class Unrolled(Loop):
    """A short loop inside a `Simd`, which is vectorized only once this one is gone."""


@dataclass
class Setting:
    """What holds for one nest, and what its new loops need."""

    parallel: Parallel
    inner: InnerLoops
    is_left_to_us: bool
    """Whether the build's optimization level vectorizes no loop by itself."""
    may_be_inexact: Callable[[], bool]
    """Whether a math function's last bits may change."""
    variables: list[Variable] = field(default_factory=list)

    def variable(self, name: str, type: Type = LONG) -> Variable:
        """A new one, of which each iteration of the shared loop has its own."""
        self.variables.append(Variable(name, type, _FIRST_KEY - len(self.variables)))
        return self.variables[-1]


def simd(
    loop: Loop,
    body: Body,
    private: tuple[Variable, ...],
    totals: Mapping[Place, str],
    conditions: tuple[Condition, ...],
) -> Simd:
    parts = _fields_of(replace(loop, body=unrolled(body)))
    return Simd(**parts, private=private, totals=totals, conditions=conditions)


def plain(loop: Loop, body: Body) -> Loop:
    """With another body, and no pragma."""
    return Loop(**_fields_of(replace(loop, body=body)))


def unrolled(body: Body) -> Body:
    return splice(body, lambda n, _: (Unrolled(**_fields_of(n)) if isinstance(n, Loop) else n,))


def _fields_of(loop: Loop) -> dict[str, Any]:
    return {each.name: getattr(loop, each.name) for each in fields(Loop)}


def between(first: Poly, end: Poly) -> Portion:
    return Portion(first, end, ONE)


def count_of(loop: Loop) -> Poly:
    """The trips that it runs at one start."""
    return loop.portion.end - loop.portion.first if loop.portion else loop.trips


def is_dense(loop: Loop) -> bool:
    """Whether it runs consecutive counts."""
    return loop.portion is None or loop.portion.step == ONE


def counter_beside(loop: Loop, number: int) -> Counter:
    """For the loops that are made of one. Those of the source are positive."""
    return Counter(-100 * abs(loop.counter.loop) - number)


def is_declaration(node: Node) -> bool:
    return isinstance(node, Assign) and isinstance(node.value, Op) and node.value.op == UNDEFINED


def last_name(array: Expr) -> str:
    """A name for a copy: `x` for `this->points[i].x`."""
    words = re.findall(r"[A-Za-z]\w*", re.sub(r"\[.*?\]|\(\)", "", describe_array(array)))
    return str(words[-1]) if words else "value"
