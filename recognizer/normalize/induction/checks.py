"""An assertion or a bounds check becomes inequalities, which a guard can test for a whole nest."""

from recognizer.ir.expressions import OPPOSITES, Expr, Op
from recognizer.ir.integers import at_least
from recognizer.normalize.induction.values import Values


def as_inequalities(test: Expr, values: Values, holds: bool = True) -> list[Expr]:
    """Tests that together ensure that this one comes out as `holds`."""
    match test:
        case Op("&&" | "||" as op, parts) if (op == "&&") == holds:
            return [each for part in parts for each in as_inequalities(part, values, holds)]
        case Op("!", (inner,)):
            return as_inequalities(inner, values, not holds)
        case Op("cast", (inner,)) if test.type.bits == 1 or inner.type.bits == 1:
            return as_inequalities(inner, values, holds)
        case Op(op, (left, right)) if op in ("<", "<=", ">", ">=") and left.type.kind == "integer":
            op = op if holds else OPPOSITES[op]
            low, high = map(values.exact, (left, right) if "<" in op else (right, left))
            ordered = at_least(high, low + (len(op) == 1))
            return [ordered] if left.type.signed else [at_least(low), ordered]
    value = values.value(test)
    return [value if holds else Op("!", (value,), value.type)]
