"""The range of a real that is clamped between constants, and then converted to a subscript."""

from math import inf, isfinite

from recognizer.ir.expressions import COMPARISONS, Call, Expr, Literal, Named, Op
from recognizer.ir.traversal import fixed_value

_Range = tuple[float, float]
"""The value lies within it, or is a NaN. No program may convert that to an integer."""
_ANY: _Range = (-inf, inf)
_ROUNDING = 2.0**-20
"""More than the relative error of an operation on floats."""


def truncated_range(value: Expr) -> tuple[int, int] | None:
    low, high = _range(value)
    return (int(low), int(high)) if max(-low, high) < 1 << 31 else None


def _range(value: Expr) -> _Range:
    match value:
        case Literal(number):
            return _rounded(number, number)
        case Named(_, inner, varies=False) | Op("cast", (inner,)) if inner.type.kind == "real":
            return _rounded(*_range(inner))
        case Op("cast", (inner,)) if (whole := fixed_value(inner)) is not None:
            return _rounded(whole, whole)
        case Op("+" | "-" | "*" as op, (a, b)) if all(map(isfinite, (*_range(a), *_range(b)))):
            pairs = ((x, y) for x in _range(a) for y in _range(b))
            ends = [x + y if op == "+" else x - y if op == "-" else x * y for x, y in pairs]
            return _rounded(min(ends), max(ends))
        case Op("?:", (test, then, otherwise)):
            arms = _under(then, test, True), _under(otherwise, test, False)
            return min(low for low, _ in arms), max(high for _, high in arms)
        case Call(name, (a, b), pure=True, callee=None):
            return _of_extreme(name.removeprefix("std::").removesuffix("f"), a, b)
    return _ANY


def _of_extreme(name: str, a: Expr, b: Expr) -> _Range:
    """`fmin` and `fmax` give the other operand for a NaN, so only a constant limits the result."""
    lows, highs = zip(_range(a), _range(b), strict=True)
    sure = [_range(each) for each in (a, b) if _is_constant(each)] or [(min(lows), max(highs))]
    if name == "fmin":
        return min(lows), sure[0][1]
    return (sure[0][0], max(highs)) if name == "fmax" else _ANY


def _under(arm: Expr, test: Expr, holds: bool) -> _Range:
    """The range of an arm of `?:`, which the test may compare with a constant."""
    low, high = _range(arm)
    if isinstance(test, Op) and test.op in ("<", "<=", ">", ">="):
        for op, (left, right) in ((test.op, test.args), (COMPARISONS[test.op], test.args[::-1])):
            if _is_constant(right) and _widened_from(left) == _widened_from(arm):
                if ("<" in op) == holds:
                    high = min(high, _range(right)[1])
                else:
                    low = max(low, _range(right)[0])
    return low, high


def _widened_from(value: Expr) -> Expr:
    match value:
        case Op("cast", (inner,)) if (
            inner.type.kind == "real" and inner.type.bits < value.type.bits
        ):
            return inner
    return value


def _is_constant(value: Expr) -> bool:
    match value:
        case Named(_, inner, varies=False) | Op("cast", (inner,)):
            return _is_constant(inner)
    return isinstance(value, Literal) and isfinite(value.value)


def _rounded(low: float, high: float) -> _Range:
    return low - abs(low) * _ROUNDING, high + abs(high) * _ROUNDING
