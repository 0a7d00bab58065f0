"""Expressions as C source. Index arithmetic is done in `long`, where it cannot overflow."""

import re

from recognizer.ir.differences import has_huge_terms
from recognizer.ir.expressions import (
    COMPARISONS,
    Call,
    Counter,
    Dispatch,
    Element,
    Expr,
    Extent,
    Index,
    Literal,
    Member,
    Named,
    Op,
    Variable,
    as_poly,
    is_fixed_size,
    is_property,
)
from recognizer.ir.fields import in_own_struct
from recognizer.ir.frozen import memoized
from recognizer.ir.polynomial import ONE, ZERO, Monomial, Poly
from recognizer.ir.printed import recorded
from recognizer.ir.traversal import counters
from recognizer.ir.types import INT, LONG, SIZE, Type

POSTFIX, UNARY, PRODUCT, SUM, RELATION, CONDITIONAL = 15, 14, 13, 12, 10, 3
_BINARY = {"*": PRODUCT, "/": PRODUCT, "%": PRODUCT, "+": SUM, "-": SUM, "&&": 5, "||": 4}
_BINARY |= dict.fromkeys(COMPARISONS, RELATION) | dict.fromkeys(("<<", ">>", "&", "|", "^"), 6)
_PREFIX = {"neg": "-", "!": "!", "~": "~", "deref": "*"}

_Text = tuple[str, int]
"""Source and the precedence of its outermost operator."""


@recorded
def print_c(node: Expr | Poly, precedence: int = 0) -> str:
    """The source of a value, in parentheses unless it binds at least as tightly as asked."""
    text, own = _polynomial(node) if isinstance(node, Poly) else _expression(node)
    return text if own >= precedence else f"({text})"


def print_type(type: Type) -> str:
    if type.kind == "pointer" and not (type.pointee.rank and type.alias):
        return f"{print_type(type.pointee)} *".replace("* *", "**")
    return type.alias or type.name


@recorded
def print_address(address: Poly) -> str:
    """A pointer to the scalar at an address, even where the base points to whole rows."""
    base = address.base
    assert base is not None
    return _address(address, base.type.pointee.element)[0]


def in_double(*sizes: Poly) -> str:
    """Their product, which cannot overflow. An `int` needs no cast once the product has begun."""
    texts: list[str] = []
    for size in (each for each in sizes if each != ONE):
        cast = "" if texts and is_plain_int(size) else "(double)"
        texts.append(cast + print_c(size.atom or size, UNARY))
    return " * ".join(texts) or "1.0"


def is_plain_int(size: Poly) -> bool:
    """Whether it may multiply a `double` with no cast, and no compiler warns of that."""
    is_int = isinstance(atom := size.atom, Variable | Element) and atom.type == INT
    return size.constant is not None or bool(is_int and atom and not atom.type.enumerated)


def _expression(node: Expr) -> _Text:
    match node:
        case Variable(name, reference=True):
            return f"&{name}", UNARY
        case Variable(name, Type(alias="iterator")):  # `&*end` would be undefined
            return f"RECOGNIZE_BASE({name})", POSTFIX
        case Variable(name) if "," in name:  # as in `Mat<2, 3>::rows`, which a macro would split
            return f"({name})", POSTFIX
        case Named(text, is_settable=True):  # `(long)N - 1` would split `1<<10`
            return text, PRODUCT
        case Variable(text) | Named(text):
            return text, POSTFIX
        case Literal(value, type, text):
            return text or _number(value, type), UNARY if value < 0 else POSTFIX
        case Counter(loop):
            return f"t{loop}", POSTFIX
        case Member(record, name):
            return _member(record, name)
        case Call(_, args, form=str(form)):
            return form.format(*map(print_c, args)), UNARY if form[0] == "&" else POSTFIX
        case Call(name, (first, *args), dispatch=Dispatch(kind)):
            target = Element(as_poly(first), first.type.pointee)
            if kind == "virtual" and not name.endswith(")"):
                head = _member(target, name.rpartition("::")[2])[0]
            else:
                head = print_c(first if kind == "pointer" else target, POSTFIX)
            return f"{head}({', '.join(print_c(_in_own_type(arg)) for arg in args)})", POSTFIX
        case Call(name, args, callee=int()):  # the types of its arguments may pick an overload
            return f"{name}({', '.join(print_c(_in_own_type(arg)) for arg in args)})", POSTFIX
        case Call(name, args):
            return f"{name}({', '.join(map(print_c, args))})", POSTFIX
        case Element(address, type):
            return _element(address, type)
        case Extent(pointer, depth):
            return f"RECOGNIZE_LENGTH({print_c(pointer, POSTFIX)}{'[0]' * (depth + 1)})", POSTFIX
        case Index(poly, type) if type.kind == "pointer":
            return _address(poly, type.pointee)
        case Index(poly, type) if not type.signed:
            return f"({type.name}){print_c(poly.atom or poly, UNARY)}", UNARY
        case Index(poly):
            return _polynomial(poly)
        case Op():
            return _operator(node)
    return "...", POSTFIX


def _number(value: float, type: Type) -> str:
    if type.is_floating and type.precision > 64 and not type.alias and isinstance(value, int):
        return f"{value}.0L"
    if type.is_floating:
        return f"{float(value)!r}{'f' if type.precision == 32 and not type.alias else ''}"
    if value == LONG.limits[0]:
        return f"({value + 1} - 1)"
    is_unsigned = type.kind == "integer" and not type.signed and type.bits >= 32
    return f"{value}{'u' * is_unsigned}{'L' * (is_unsigned and type.bits > 32)}"


def _is_wide(node: Expr) -> bool:
    """Whether its source has 64 bits. A `long` may be spelled `2` or `n / 2`, which have 32."""
    match node:
        case Literal(value, type, text) if type.signed:
            return abs(value) > INT.limits[1] or "L" in (text or "")
        case Index(poly, type) if type.signed and type.kind == "integer":
            if poly.constant is not None:
                return abs(poly.constant) > INT.limits[1]
            return not poly.atom or not poly.atom.type.signed or _is_wide(poly.atom)
        case Op("<<" | ">>" | "neg" | "~" | "+" | "-" | "*"):
            pass  # `_operator` widens these
        case Op("?:", (_, *parts)) | Op("/" | "%" | "&" | "|" | "^" | "min" | "max", [*parts]):
            return any(map(_is_wide, parts))
    return node.type.bits >= 64


def _in_own_type(node: Expr) -> Expr:
    """An integer whose source has exactly its type, though index arithmetic is done in `long`."""
    match node:
        case Literal() if node.type == INT:
            return node
        case Literal() | Index() | Op() if node.type.kind == "integer":
            is_cast = isinstance(node, Op) and node.op == "cast"
            return node if is_cast else Op("cast", (node,), node.type)
    return node


def _operator(node: Op) -> _Text:
    match node.op, node.args:
        case "{}", items:
            return f"{{{', '.join(map(print_c, items))}}}", POSTFIX
        case "decay", (array,):
            return _expression(array)
        case "deref", (pointer,) if named := _referent(pointer):
            return named
        case "deref", (Op("+", (pointer, index)),) if pointer.type.kind == "pointer":
            return f"{print_c(pointer, POSTFIX)}[{print_c(index)}]", POSTFIX
        case "address", (place,):
            return f"&{print_c(place, UNARY)}", UNARY
        case "cast", (Literal(int(number)),) if node.type.kind == "real" and not node.type.alias:
            return _expression(Literal(number, node.type))
        case "-", (Variable(type=Type(alias="iterator")) as end, Variable() as start):
            return f"{end.name} - {start.name}", SUM
        case "cast", (value,):
            return f"({print_type(node.type)}){print_c(value, UNARY)}", UNARY
        case "data", (container,) if container.type.template == "valarray":
            return f"&{print_c(container, POSTFIX)}[0]", UNARY
        case "data", (container,) if container.type.is_smart_pointer:
            return _member(container, "get()")
        case "data" | "size", (container,):
            return _member(container, f"{node.op}()")
        case op, (matrix,) if is_property(node):
            return _member(matrix, op[1:])
        case "conj", (value,):
            plain = {32: "conjf", 64: "conj"}.get(node.type.precision, "conjl")
            return f"{'std::conj' if '<' in node.type.name else plain}({print_c(value)})", POSTFIX
        case "all", (row, count, holds):
            name = print_c(row)
            loop = f"for (long {name} = 0; {name} < {print_c(as_poly(count), SUM)}; {name}++)"
            body = f"{loop}\n            if (!{print_c(holds, UNARY)}) return false;"
            return f"[&] {{\n        {body}\n        return true;\n    }}()", POSTFIX
        case "min" | "max", (a, b):
            test = Op("<" if node.op == "min" else ">", (a, b), INT)
            return _operator(Op("?:", (test, a, b), node.type))
        case "?:", choices:
            test_text, then, otherwise = (print_c(part, CONDITIONAL + 1) for part in choices)
            return f"{test_text} ? {then} : {otherwise}", CONDITIONAL
        case "~" | "<<", (Literal() | Index() as value, *rest) if value.type != INT:
            return _operator(Op(node.op, (Op("cast", (value,), value.type), *rest), node.type))
        case "<<" | ">>" | "neg" | "~" | "+" | "-" | "*" as op, (first, *rest) if (
            node.type.kind == "integer"
            and node.type.bits == 64
            and not any(map(_is_wide, (first,) if op in ("<<", ">>") else node.args))
        ):
            return _operator(Op(op, (Op("cast", (first,), node.type), *rest), node.type))
        case op, (value,):
            return f"{_PREFIX.get(op, op)}{print_c(value, POSTFIX)}", UNARY
    own = _BINARY.get(node.op, 2)
    # Compilers warn about the precedence of bitwise operators, and of && within ||.
    least = own if own >= SUM else {5: RELATION, 4: RELATION, RELATION: SUM}.get(own, UNARY)
    is_chain = node.op == "||" and isinstance(node.args[0], Op) and node.args[0].op == "||"
    left = print_c(node.args[0], own if is_chain else least)
    right = print_c(node.args[1], least + (own >= SUM))
    return f"{left} {node.op} {right}", own


def _member(record: Expr, name: str) -> _Text:
    match record:
        case Element(Poly(atom=Variable(reference=False) | Element() as pointer)) if (
            not pointer.type.pointee.rank
        ):
            return f"{print_c(pointer, POSTFIX)}->{name}", POSTFIX
        case Op("deref", (Variable(reference=False) | Member() as pointer,)):
            return f"{print_c(pointer, POSTFIX)}->{name}", POSTFIX
    return f"{print_c(record, POSTFIX)}.{name}", POSTFIX


def _referent(pointer: Expr) -> _Text | None:
    """What a pointer points to, where that has a name of its own."""
    match pointer:
        case Variable(name, reference=True):
            return name, POSTFIX
        case Op("address", (place,)):
            return _expression(place)
    return None


def subscripts_of(address: Poly, base: Expr, type: Type) -> list[Poly]:
    """Those that lead from a base to the object of this type at the address."""
    offset, inner = address - base, list[Poly]()
    for depth in reversed(range(base.type.pointee.rank)):
        offset, subscript = offset.divide(Poly.of(Extent(base, depth)))
        inner.insert(0, subscript)
    return [offset, *inner[: len(inner) - type.rank]]


def _element(address: Poly, type: Type) -> _Text:
    address = in_own_struct(address)
    base = address.base
    if base is None:
        return f"*({print_c(address)})", UNARY
    offset, *subscripts = subscripts_of(address, base, type)
    match base:
        case _ if offset == ZERO and (named := _referent(base)):
            head = named[0] if named[1] == POSTFIX else f"({named[0]})"
        case Op("data") if any(map(is_fixed_size, offset.atoms)):
            head = (
                f"{print_c(base, POSTFIX)}[{print_c(offset)}]"  # it may be in a neighbouring array
            )
        case Op("data", (container,)) if not container.type.is_smart_pointer:
            head = f"{print_c(container, POSTFIX)}[{print_c(offset)}]"
        case _:
            head = f"{print_c(base, POSTFIX)}[{print_c(offset)}]"
    return head + "".join(f"[{print_c(subscript)}]" for subscript in subscripts), POSTFIX


def _address(address: Poly, target: Type) -> _Text:
    address = in_own_struct(address)
    base = address.base
    if base is None:
        return _polynomial(address)
    if base.type.pointee.rank != target.rank or (target.rank and address.atom is None):
        return f"&{print_c(Element(address, target), UNARY)}", UNARY
    offset = address - base
    if offset == ZERO:
        return _expression(base)
    if len(offset.terms) == 1 and offset.terms[0][1] < 0:
        return f"{print_c(base, SUM)} - {print_c(-offset, PRODUCT)}", SUM
    return f"{print_c(base, SUM)} + {print_c(offset, PRODUCT)}", SUM


def _polynomial(poly: Poly) -> _Text:
    if poly.constant is not None:
        return str(poly.constant), UNARY if poly.constant < 0 else POSTFIX
    if poly.atom and (poly.atom.type.kind == "pointer" or poly.atom.type.signed):
        return _expression(poly.atom)
    ordered = sorted(poly.terms, key=lambda term: (term[1] < 0, not term[0]))
    text, wraps = "", has_huge_terms(poly) and poly.base is None
    for monomial, coefficient in ordered:
        sign = ("-" if coefficient < 0 else "") if not text else " - " if coefficient < 0 else " + "
        if wraps:
            text += sign + _unsigned_term(monomial, abs(coefficient))
        else:
            text += sign + _term(monomial, abs(coefficient), widen=not text or not ordered[0][0])
    if wraps:
        return f"(long)({text})", UNARY
    if len(ordered) > 1:
        return text, SUM
    return text, UNARY if poly.atom else PRODUCT


def _term(monomial: Monomial, coefficient: int, widen: bool) -> str:
    widen |= len(monomial) > 1 or coefficient != 1
    factors: list[str] = []
    for atom in monomial:
        narrow = widen and not factors and (atom.type != LONG or not _is_wide(atom))
        unsigned = atom.type.kind == "integer" and not atom.type.signed
        factors.append(("(long)" if narrow or unsigned else "") + print_c(atom, UNARY))
    return " * ".join([str(coefficient)] * (coefficient != 1 or not factors) + factors)


def _unsigned_term(monomial: Monomial, coefficient: int) -> str:
    """A term that wraps around where it would overflow. The sum of them all is still right."""
    factors = [print_c(atom, UNARY) for atom in monomial]
    if factors and not (monomial[0].type == SIZE and isinstance(monomial[0], Variable | Element)):
        factors[0] = f"(unsigned long){factors[0]}"
    number = _number(coefficient, SIZE if coefficient > LONG.limits[1] else LONG)
    return " * ".join([number] * (coefficient != 1 or not factors) + factors)


@memoized
def describe(node: Expr | Poly) -> str:
    """A value for people to read: as `print_c` gives it, less what only a compiler needs."""
    text = print_c(as_poly(node) if isinstance(node, Index) and node.type == LONG else node)
    text = re.sub(r"RECOGNIZE_BASE\((\w+)\)", r"\1", text)
    text = re.sub(
        r"(^|\[)\(long\)\(([^()]*)\)(?=$|])", r"\1\2", text.replace("(unsigned long)", "")
    )
    return text.replace("(long)", "").replace("RECOGNIZE_LENGTH", "length")


def describe_array(base: Expr) -> str:
    """What people would call the array at a base: `a` for `a[i]`, `&a` and `a.data()`."""
    match base:
        case Op("address" | "decay" | "data" | "cast", (inner,)):
            return describe_array(inner)
        case Op(_, (matrix,)) if is_property(base):
            return describe_array(matrix)
        case Element(address) if address.base and counters(address):
            return describe_array(address.base)
    return describe(base).removeprefix("&")
