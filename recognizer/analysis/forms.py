"""Ways to take a subscript's polynomial apart, for interval analysis."""

from collections.abc import Iterator

from recognizer.analysis.definitions import movers
from recognizer.ir.expressions import Expr, Op, as_poly
from recognizer.ir.polynomial import ZERO, Poly


def opened(poly: Poly) -> Poly:
    """Arithmetic that was kept as written becomes part of the polynomial, unless it may wrap."""

    def change(atom: Expr) -> Expr | Poly:
        if not isinstance(atom, Op) or atom.type.kind != "integer":
            return atom
        if atom.op == "cast":
            source = atom.args[0].type
            is_exact = source.kind == "integer" and (
                atom.type.bits == 64 or atom.type.holds(source)
            )
        else:
            is_exact = not atom.type.wraps
        exact = unwrapped(atom) if is_exact else None
        return atom if exact is None else exact

    return poly.map_atoms(change)


def unwrapped(node: Op) -> Poly | None:
    """The result of an integer operation, if its type had no limits."""
    if any(each.type.kind != "integer" for each in node.args):
        return None
    match node.op, [as_poly(each) for each in node.args]:
        case "cast", [a]:
            return opened(a)
        case "neg", [a]:
            return opened(-a)
        case "+" | "-" | "*" as op, [a, b]:
            return opened(a + b if op == "+" else a - b if op == "-" else a * b)
    return None


def moving_part(poly: Poly) -> Poly:
    """The terms that move, with the sign that makes the first positive."""
    moving = Poly(tuple(term for term in poly.terms if any(map(movers, term[0]))))
    return -moving if moving.terms and moving.terms[0][1] < 0 else moving


def as_multiple(value: Poly, form: Poly) -> tuple[Poly, Poly] | None:
    """A fixed stride and a rest, if the value has the form's atoms only in a multiple of it."""
    stride = value.divide(Poly(form.terms[-1:]))[0]
    rest = value - stride * form
    is_whole = not any(movers(each) and each in rest.atoms for each in form.atoms)
    return (stride, rest) if stride != ZERO and not movers(stride) and is_whole else None


def as_remainders(value: Poly) -> Iterator[tuple[Poly, Poly, Poly, Poly]]:
    """Each way to write it as `stride * (a % b) + rest`, where `a % b` is `a - a / b * b`."""
    for atom in value.atoms:
        if isinstance(atom, Op) and atom.op == "/" and movers(atom) and not movers(atom.args[1]):
            a, b = (opened(as_poly(each)) for each in atom.args)
            scale, others = value.divide(Poly.of(atom))
            strides = ((-scale).divide(Poly((term,)))[0] for term in b.terms)
            for stride in (each for each in strides if each * b == -scale and not movers(each)):
                if len(moving_part(rest := others - stride * a).terms) < len(
                    moving_part(others).terms
                ):
                    yield stride, a, b, rest
