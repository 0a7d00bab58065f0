"""The ways to store a matrix: how it is declared, passed and subscripted."""

from dataclasses import dataclass

from tests.property.loops import plus
from tests.property.spelling import AXES, WALKERS, Spelling

SIZES = {"i": "m", "j": "n", "k": "p"}
_AXES = {"a": "ik", "b": "kj", "c": "ij"}
_PASSING = {
    "struct": ("const {P}_matrix *{x}", "&{x}"),
    "getter": ("const {P}_matrix *{x}", "&{x}"),
    "2-D": ("{T} {x}[][WIDTH]", "({P} (*)[WIDTH])t->{x}.data"),
    "VLA": ("{T} {x}[][width]", "({P} (*)[WIDTH])t->{x}.data"),
    "row table": ("{T} **{x}", "({P} **)t->{x}.rows"),
    "vector": ("std::vector<{T}> &{x}", "Flat<{P}>(t->{x}).lend()"),
    "nested vectors": ("std::vector<std::vector<{T}>> &{x}", "Nested<{P}>(t->{x}).lend()"),
    "class": ("Matrix<{T}> &{x}", "Owned<{P}>(t->{x}).lend()"),
}


@dataclass(frozen=True)
class Operand:
    """One of a, b and c. A vector is a matrix that lacks one subscript; a scalar lacks both."""

    s: Spelling
    name: str
    element_type: str
    flipped: bool = False

    @property
    def layout(self):
        return self.s.layouts[self.name]

    @property
    def axes(self):
        """The counters of the row and of the column; None where this product has none."""
        axes = [axis if axis in AXES[self.s.kind] else None for axis in _AXES[self.name]]
        return axes[::-1] if (self.name in self.s.transposed) != self.flipped else axes

    @property
    def last_axis(self):
        """The innermost loop that moves through the operand."""
        return next((axis for axis in reversed(self.s.axes) if axis in self.axes), None)

    @property
    def parameter(self):
        return self._passing(0)

    @property
    def argument(self):
        return self._passing(1)

    def _passing(self, side):
        form = _PASSING.get(self.layout, ("{T} *{x}", "({P} *)t->{x}.data"))[side]
        return form.format(T=self.element_type, P=self.s.precision, x=self.name)

    def stride(self, axis):
        row, column = self.axes
        if axis != row:
            return "1"
        if self.layout in ("struct", "getter"):
            return f"{self.name}->stride"
        return SIZES.get(column, "1") if self.layout == "flat" else f"ld{self.name}"

    def _subscripts(self, at):
        shifts = (1, 2) if self.name in self.s.offset else (0, 0)
        return [plus(at.get(axis, "0"), by) for axis, by in zip(self.axes, shifts, strict=True)]

    def _position(self, at):
        (row, column), stride = self._subscripts(at), self.stride(self.axes[0])
        terms = [row if row == "0" or stride == "1" else f"{row} * {stride}", column]
        return " + ".join(term for term in terms if term != "0") or "0"

    def element(self, at):
        """The element at the given values of the counters, or what stands for it there."""
        if self.name in at:
            return at[self.name]
        x, (row, column) = self.name, self._subscripts(at)
        match self.layout:
            case "2-D" | "VLA" | "row table" | "nested vectors":
                return f"{x}[{row}][{column}]"
            case "macro":
                return f"AT({x}, ld{x}, {row}, {column})"
            case "getter" if x == "c" or self.s.helper or "writes" in self.s.mutation:
                return f"*{self.s.precision}_cell({x}, {row}, {column})"
            case "getter":
                return f"{self.s.precision}_get({x}, {row}, {column})"
            case "class":
                return f"{x}({row}, {column})"
            case "struct":
                return f"{x}->data[{self._position(at)}]"
        return f"{x}[{self._position(at)}]"

    def walks(self, axis):
        return self.layout in WALKERS and axis == self.last_axis

    def walk(self, first):
        """The declaration of a cursor at `first`, the element under it, and its step."""
        x, step, position = self.name, self.stride(self.last_axis), self._position(first)
        advance = f"at_{x}++;" if step == "1" else f"at_{x} += {step};"
        if self.layout == "walked pointer":
            return f"{self.element_type} *at_{x} = {x} + ({position});", f"*at_{x}", advance
        return f"{self.s.index} at_{x} = {position};", f"{x}[at_{x}]", advance
