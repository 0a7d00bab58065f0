"""The C expression that bounds the rounding error of a value. See verify/bounds.h."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from recognizer.ir.expressions import Call, Element, Expr, Literal, Named, Op, Variable, cast
from recognizer.ir.nest import Place
from recognizer.ir.printing import CONDITIONAL, print_c
from recognizer.ir.types import Type

EXACT = "recognize_exact(0)"
_DOUBLE = Type("real", "double", 64)
_FUNCTION_ROUNDINGS = 16
"""OpenCL allows its least exact functions this many units in the last place."""
_COMPLEX_ROUNDINGS = 4


@dataclass(frozen=True)
class Bounds:
    rename: Callable[[Expr], Expr]
    located: Callable[[Place], str]
    """A place's address, size and number, as arguments."""
    is_written: Callable[[Place], bool]

    def of(self, node: Expr) -> str:
        if not node.type.is_floating:
            return self.exact(node)
        match node:
            case Variable() | Element() if self.is_written(node):
                return f"recognize_load({self.located(node)}, {self._value(node)})"
            case Element() | Op("*") if factors := self._inputs(node):
                return self._product(node, factors)
            case Named(_, inner) | Op("conj" | "+", (inner,)):
                return self.of(inner)
            case Op("neg", (inner,)):
                return f"recognize_negated({self.of(inner)})"
            case Op("cast", (inner,)) if inner.type.is_floating:
                return f"recognize_rounded({self.of(inner)}, {self._rate(node)})"
            case Op("+" | "-" as op, (a, b)):
                term = self.of(b) if op == "+" else f"recognize_negated({self.of(b)})"
                return f"recognize_added({self.of(a)}, {term}, {self._rate(node)})"
            case Op("*" | "/" as op, args):
                name = "multiplied" if op == "*" else "divided"
                operands = ", ".join(f"{self.of(each)}, {self._magnitude(each)}" for each in args)
                return f"recognize_{name}({operands}, {self._rate(node)})"
            case Op("?:", (test, a, b)):
                return f"({self._text(test, CONDITIONAL + 1)} ? {self.of(a)} : {self.of(b)})"
            case Op("min" | "max") | Call():
                return self._function(node)
        return self.exact(node)

    def exact(self, node: Expr) -> str:
        return f"recognize_exact({self._value(node)})"

    def _value(self, node: Expr) -> str:
        """A complex number goes by its modulus."""
        if node.type.kind == "complex":
            return f"RECOGNIZE_MODULUS(({self._text(node)}))"
        return f"(double)({self._text(node)})"

    def _magnitude(self, node: Expr) -> str:
        return f"__builtin_fabs({self._value(node)})"

    def _inputs(self, node: Expr) -> list[Expr] | None:
        """The factors of a product, if all are exact: literals, or places that are only read."""
        match node:
            case Op("*", (a, b)):
                left, right = self._inputs(a), self._inputs(b)
                return left and right and left + right
            case Variable() | Element() if not self.is_written(node):
                return [node]
        return [node] if isinstance(node, Literal) else None

    def _product(self, node: Expr, factors: list[Expr]) -> str:
        """A short form for a product of exact inputs, where most of a trace's time goes."""
        elements = (each for each in factors if isinstance(each, Element))
        reads = [f"recognize_read({self.located(each)})" for each in elements]
        rate = f"{len(factors) - 1} * {self._rate(node)}"
        return f"({', '.join([*reads, f'recognize_rounded({self.exact(node)}, {rate})'])})"

    def _rate(self, node: Expr) -> str:
        """By `sizeof`, since the build may give a typedef another type than the analysis saw."""
        size = f"sizeof({self._text(node)})"
        if node.type.kind == "complex":
            return f"{_COMPLEX_ROUNDINGS} * RECOGNIZE_RATE({size} / 2)"
        return f"RECOGNIZE_RATE({size})"

    def _function(self, node: Call | Op) -> str:
        """Its own rounding, and how far its result moves when each argument does."""
        floating = [(at, each) for at, each in enumerate(node.args) if each.type.is_floating]
        scale = self._magnitude(node)
        if isinstance(node, Call) and node.callee is not None and not node.pure:
            # The sums inside the user's own function are not seen, and may cancel.
            scale = " + ".join([scale, *(self._magnitude(each) for _, each in floating)])
        rate = f"{_FUNCTION_ROUNDINGS} * {self._rate(node)}"
        error = f"recognize_result({self._value(node)}, {scale}, {rate})"
        for at, argument in floating:
            error = (
                f"({{ const recognize_error recognize_argument = {self.of(argument)}; "
                "const double recognize_shift = recognize_bound(recognize_argument); "
                f"recognize_through({error}, recognize_argument, "
                f"recognize_shift > 0 ? {self._change(node, at)} : 0, "
                f"recognize_shift > 0 ? {self._correction(node, at)} : 0); }})"
            )
        return error

    def _change(self, node: Call | Op, at: int) -> str:
        argument, shift = node.args[at], Variable("recognize_shift", _DOUBLE, 0)
        if argument.type.kind == "complex":
            return "recognize_shift"
        moved = (Op(op, (argument, cast(shift, argument.type)), argument.type) for op in "+-")
        changes = (self._magnitude(_difference(node, at, each)) for each in moved)
        return f"__builtin_fmax({', '.join(changes)})"

    def _correction(self, node: Call | Op, at: int) -> str:
        type, precise = node.args[at].type, Variable("recognize_argument.precise", _DOUBLE, 0)
        is_real = type.kind == "real"
        return self._value(_difference(node, at, cast(precise, type))) if is_real else "0"

    def _text(self, node: Expr, precedence: int = 0) -> str:
        return print_c(self.rename(node), precedence)


def _difference(node: Call | Op, at: int, argument: Expr) -> Expr:
    """How the result changes with another argument."""
    other = replace(node, args=(*node.args[:at], argument, *node.args[at + 1 :]))
    return Op("-", (other, node), node.type)
