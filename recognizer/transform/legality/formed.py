"""Operands that are expressions. Loops store their values in a new array, just before the call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

from recognizer.analysis.accesses import loads
from recognizer.ir.expressions import Counter, Element, Expr, Variable
from recognizer.ir.nest import Assign, Body, Loop, wrap
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.statements import Span
from recognizer.ir.traversal import counters, substitution
from recognizer.ir.types import Type, pointer_to

FORMED = "recognize_formed"
_COUNTERS = Counter(1001), Counter(1002)
"""Those of the new loops. No nest has so many of its own."""


@dataclass(frozen=True)
class Form:
    """A matrix of values, stored by rows from `offset` on."""

    value: Expr
    sizes: tuple[Poly, ...]
    offset: Poly
    type: Type
    """That of the result, by the name that another build may change."""

    @property
    def array(self) -> Variable:
        return Variable(FORMED, pointer_to(self.type), 0)

    @property
    def element(self) -> Element:
        row, column = _COUNTERS
        return Element(self.offset + self.sizes[1] * row + column + self.array, self.type)

    def loops(self, span: Span) -> Body:
        loops = [Loop(at, n, (), span, "i") for at, n in zip(_COUNTERS, self.sizes, strict=True)]
        return wrap(loops, (Assign(self.element, self.value, span),))


def form_of(
    value: Expr, type: Type, sizes: Mapping[Counter, Poly], earlier: Sequence[Form]
) -> tuple[Form, tuple[Poly, ...]]:
    """The form of a value that depends on two indices, and its stride for each.

    Its rows run along the memory that it reads. So an operand and its transpose have one form.
    """
    down, across = indices = list(sizes)
    matrices = (x for x in loads(value) if isinstance(x, Element) and counters(x) == sizes.keys())
    if any(each.address.coefficient(down) == ONE for each in matrices):
        indices.reverse()
    value = substitution(dict(zip(indices, _COUNTERS, strict=True)))(value)
    shape = tuple(sizes[each] for each in indices)
    used = sum((prod(each.sizes, start=ONE) for each in earlier), ZERO)
    same = (each for each in earlier if (each.value, each.sizes) == (value, shape))
    strides = {indices[0]: shape[1], indices[1]: ONE}
    return next(same, Form(value, shape, used, type)), (strides[down], strides[across])
