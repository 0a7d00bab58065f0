"""Numbers as they are written."""

import math
import re
from fractions import Fraction

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, kind
from recognizer.frontend.scope import Scope
from recognizer.ir.expressions import (
    Call,
    Expr,
    Literal,
    Named,
    Unknown,
)
from recognizer.ir.types import Type


def lower(scope: Scope, cursor: Cursor, type: Type) -> Expr:
    value = libclang.evaluate(cursor)
    if value is None:
        return Unknown("a constant", (), type)
    if type.kind == "integer":
        return Literal(value, type)
    token = libclang.token_at(scope.source.unit, cursor.extent.start)
    text = libclang.spelling(token) if token else None
    # The operator behind a suffix such as `_km` or `i` is called apart, with a `long double`.
    literal = Literal(value, type, text and re.sub(r"(_\w*|i[fl]?)$", "L", text))
    if not math.isfinite(value):
        return Unknown("a constant beyond the range of double", (), type)
    return literal if type.bits <= 64 else _extended(literal)


def _extended(literal: Literal) -> Expr:
    """A `long double` constant goes by its text, unless a double has exactly its value."""
    text = literal.text or ""
    digits = re.fullmatch(r"([\d.]+(?:e[-+]?\d{1,4})?)l", text, re.I)
    if digits and Fraction(digits[1]) == literal.value:
        return literal
    return Named(text, literal, literal.type) if text else Unknown("a constant", (), literal.type)


def imaginary(scope: Scope, cursor: Cursor, type: Type) -> Expr:
    """A number such as `1.0i`, which is what C's `I` stands for. The IR has only its text."""
    token = libclang.token_at(scope.source.unit, cursor.extent.start)
    if token is None:
        return Unknown("a constant", (), type)
    text = libclang.spelling(token)
    return Call(f"complex {text}", (), type, pure=True, form=f"(__extension__ {text})")


def numeric_limit(scope: Scope, call: Cursor, name: str, type: Type) -> Expr | None:
    """`std::numeric_limits<double>::max()` or its like, as the constant that `DBL_MAX` is."""
    is_number = type.kind in ("integer", "real") and not type.enumerated
    if not is_number or not name.removeprefix("::").startswith(f"std::numeric_limits<{type.name}>"):
        return None
    scope.assume(call, scope.behind(libclang.operands(call)))
    value = libclang.evaluate(call)
    is_exact = value is not None and math.isfinite(value) and type.bits <= 64
    inner = Literal(value or 0, type) if is_exact else Call(name, (), type, pure=True)
    return Named(f"{name}()", inner, type)


def is_value_initialized(scope: Scope, cursor: Cursor) -> bool:
    """Whether it is `{}` or `T()` for a number."""
    if not scope.types.at(cursor).is_scalar or not libclang.place_of(cursor)[0]:
        return False
    if kind(cursor) != "UNEXPOSED_EXPR":
        return True
    # Default arguments, `offsetof` and built-in traits look the same, but for their text.
    text = scope.source.own_text(cursor) or ""
    return bool(re.search(r"\(\s*\)$", text)) and libclang.evaluate(cursor) == 0
