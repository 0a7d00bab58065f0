"""Operands that are expressions. Loops store their values in a new array, just before the call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

from recognizer.analysis.accesses import loads
from recognizer.ir.expressions import Counter, Element, Expr, Variable
from recognizer.ir.nest import Assign, Body, Loop, Nest, loops_in, wrap
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.statements import Span
from recognizer.ir.traversal import counters, substitution
from recognizer.ir.types import Type, pointer_to

FORMED = "recognize_formed"
_COUNTERS = Counter(1001), Counter(1002)
"""Those of the new loops. No nest has so many of its own."""


@dataclass(frozen=True)
class Form:
    """A vector or a matrix of values, stored by rows in `array` from `offset` on."""

    value: Expr
    sizes: tuple[Poly, ...]
    array: Variable
    offset: Poly

    @property
    def strides(self) -> tuple[Poly, ...]:
        return (*self.sizes[1:], ONE)

    @property
    def element(self) -> Element:
        steps = (stride * at for stride, at in zip(self.strides, _COUNTERS, strict=False))
        return Element(sum(steps, self.offset + self.array), self.array.type.pointee)

    def loops(self, span: Span) -> Body:
        loops = [Loop(at, n, (), span, "i") for at, n in zip(_COUNTERS, self.sizes, strict=False)]
        return wrap(loops, (Assign(self.element, self.value, span),))


def form_of(
    value: Expr, type: Type, sizes: Mapping[Counter, Poly], earlier: Sequence[Form], nest: Nest
) -> tuple[Form, tuple[Poly, ...]]:
    """The form of a value that depends on one index or two, and its stride for each.

    Its rows run along the memory that it reads. So an operand and its transpose have one form.
    A guard reserves only one array, so it goes after the nest's scratch if there is any.
    """
    indices = list(sizes)
    matrices = (x for x in loads(value) if isinstance(x, Element) and counters(x) == sizes.keys())
    if any(each.address.coefficient(indices[0]) == ONE for each in matrices):
        indices.reverse()
    value = substitution(dict(zip(indices, _COUNTERS, strict=False)))(value)
    shape = tuple(sizes[each] for each in indices)
    array = Variable(FORMED, pointer_to(type), 0)
    used = sum((prod(each.sizes, start=ONE) for each in earlier), ZERO)
    if (scratch := nest.expansion) and scratch.array.type.pointee.is_always(type):
        array, used = scratch.array, used + loops_in(nest.body)[0].trips * scratch.width
    same = (each for each in earlier if (each.value, each.sizes) == (value, shape))
    form = next(same, Form(value, shape, array, used))
    return form, tuple(form.strides[indices.index(each)] for each in sizes)
