"""The user's own loop headers, temporaries, subscripts and statements, for residual loops.

The normal form has lost most of them. A piece of the source may stand for a piece of the normal
form wherever the two have the same meaning, so nothing here depends on what the passes did.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from recognizer.frontend import lexer
from recognizer.ir import statements as source
from recognizer.ir.expressions import (
    ASSIGNMENTS,
    Call,
    Element,
    Expr,
    Literal,
    Named,
    Op,
    Variable,
    cast,
)
from recognizer.ir.meaning import meaning
from recognizer.ir.nest import Assign, Header, Loop, Node, nodes
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.statements import Declare, Evaluate, LoopStmt, Span
from recognizer.ir.traversal import any_effect, children, rewrite, substitution, variables, walk
from recognizer.ir.types import INT

Values = Mapping[Expr, Expr | Poly]
"""The user's integers and pointers that exist in the new code, and their closed forms."""


@dataclass(frozen=True)
class Temporary:
    """A variable that the body of a loop sets once."""

    variable: Variable
    value: Expr
    span: Span
    loop: Span
    declarator: str | None
    """As in `const float *row`, or None if it is declared outside the nest."""
    is_certain: bool
    """Whether every iteration of the loop sets it."""


class Spelling:
    """What the user wrote in one nest. `temporaries` are in the order of the text."""

    def __init__(self, nest: LoopStmt | None, raw: bytes) -> None:
        self._at: dict[Span, list[source.Statement]] = defaultdict(list)
        every = source.statements(nest.unwrapped) if nest else []
        for statement in every:
            self._at[statement.span].append(statement)
        self.loops = {each.span: each for each in every if isinstance(each, LoopStmt)}
        self.declared = {each.variable for each in every if isinstance(each, Declare)}
        self.assigned = source.assigned(tuple(every))
        self._stores = [found[0] for found in map(_assignment, every) if found]
        found = (each for loop in self.loops.values() for each in self._set_once(loop, raw))
        self.mixes_declarations = any(
            self._follows_a_statement(*pair, raw) for pair in pairwise(every)
        )
        self.temporaries = sorted(found, key=lambda each: each.span.start)

    def counting(self, span: Span) -> tuple[Header, Expr] | None:
        """The header and the bound of a loop that counts up from a number."""
        loop = self.loops.get(span)
        if not (loop and loop.header) or loop.prelude:
            return None
        starts = [_assignment(each) for each in loop.init if not isinstance(each, Declare)]
        match starts, loop.test, loop.step:
            case (
                [(Variable() as counter, first)],
                Op("<", (tested, bound)),
                (Evaluate(Op("++" | "post++", (stepped,))),),
            ) if counter == stepped and counter.type.bits >= INT.bits:
                start, own = _canonical(first), source.declared(loop.init)
                is_plain = start.constant is not None and own <= {counter}
                if is_plain and counter.type.kind == "integer" and means(tested, counter, {}):
                    return Header(loop.header, counter, start, 1, bool(own)), bound
        return None

    def flat_index(self, loop: Loop) -> Temporary | None:
        """For loops that were folded into one, a temporary such as `item = i * n + j`."""
        inner = [self.counting(span) for span in self.loops if loop.span.contains(span)]
        last: Values = {
            header.variable: Op("-", (bound, Literal(1, INT)), bound.type)
            for header, bound in filter(None, inner)
            if header.start == ZERO
        }
        for each in self.temporaries:
            is_signed = each.variable.type.kind == "integer" and each.variable.type.signed
            spans_loops = len(variables(each.value) & last.keys()) > 1
            is_candidate = each.declarator and is_signed and spans_loops
            if is_candidate and means(each.value, loop.trips - 1, last):
                return each
        return None

    def statement(self, node: Assign, values: Values) -> tuple[str, set[Variable]] | None:
        """The statement's text and variables, if it still does just what the node does."""
        match self._at.get(node.span):
            case [Evaluate(text=str(text)) as written] if found := _assignment(written):
                if means(found[0], node.target, values) and means(found[1], node.value, values):
                    return text, variables(*found)
        return None

    def element(self, element: Expr, span: Span, values: Values) -> Expr | None:
        """As the statement at the span has it, or else as all the stores to it do."""
        if not isinstance(element, Element):
            return None
        own = walk(*(e for each in self._at.get(span, ()) for e in source.own_expressions(each)))
        for places in (own, self._stores):
            found = {each for each in places if _is_subscript(each, element)}
            found = {each for each in found if means(each, element, values)}
            if len(found) == 1:
                return without_implicit_casts(found.pop())
        return None

    def is_value_of(
        self, temporary: Temporary, value: Expr, values: Values, stored: Collection[Expr]
    ) -> bool:
        """An accumulator that the temporary reads may have become one of the `stored` elements."""
        if value.type != temporary.variable.type:
            return False
        changing = variables(temporary.value) & self.assigned
        gone = [each for each in changing - variables(value) if each.type.is_floating]
        homes = (each for each in walk(value) if isinstance(each, Element) and each in stored)
        choices: list[Values] = [{gone[0]: home} for home in homes] if gone else [{}]
        return any(means(temporary.value, value, {**values, **each}) for each in choices)

    def is_used_by(self, temporary: Temporary, node: Node) -> bool:
        """Whether the node comes from statements that name it, or a temporary made from it."""
        spans = [each.span for each, _ in nodes((node,)) if not isinstance(each, Loop)]
        written = (each for span in spans for each in self._at.get(span, ()))
        named = variables(*(root for each in written for root in source.own_expressions(each)))
        for each in reversed(self.temporaries):
            named |= variables(each.value) if each.variable in named else set()
        return temporary.variable in named

    def _follows_a_statement(
        self, one: source.Statement, other: source.Statement, raw: bytes
    ) -> bool:
        """Whether the other is a declaration that only C99 and C++ allow where it stands."""
        if not isinstance(other, Declare) or Declare in map(type, self._at[one.span]):
            return False
        return lexer.code_only(raw)[: other.span.start].rstrip().endswith((b";", b"}"))

    def _set_once(self, loop: LoopStmt, raw: bytes) -> Iterator[Temporary]:
        inside = source.statements(loop.body)
        deeper = {id(s) for each in source.all_loops(loop.body) for s in source.statements((each,))}
        stores = [
            each.args[0]
            for each in source.expressions(loop.body + loop.step)
            if isinstance(each, Op) and (each.op in ASSIGNMENTS or each.op[-2:] in ("++", "--"))
        ]
        jumps = any(isinstance(each, source.Jump) for each in inside)
        for statement in (each for each in inside if id(each) not in deeper):
            match statement:
                case Evaluate(Op("=", (Variable(reference=False) as variable, value)), span):
                    declarator = _declarator(variable, self._at[span], raw)
                    is_known = bool(declarator) == (variable in self.declared)
                    if is_known and stores.count(variable) == 1 and not any_effect(value):
                        is_certain = not jumps and any(each is statement for each in loop.body)
                        yield Temporary(variable, value, span, loop.span, declarator, is_certain)


def means(written: Expr, closed: Expr | Poly, values: Values) -> bool:
    """Whether the source's expression has that value, and names only variables that exist."""
    if any_effect(written) or not variables(written) <= {*values, *variables(closed)}:
        return False
    return _canonical(substitution(values)(written)) == _canonical(closed)


def without_implicit_casts(written: Expr) -> Expr:
    """An integer constant takes the type of the other operand by itself."""

    def change(node: Expr) -> Expr:
        match node:
            case Op("+" | "-" | "*" as op, (left, right), type) if type.kind == "integer":
                if _is_converted_constant(left) != _is_converted_constant(right):
                    parts = (children(e)[0] if _is_converted_constant(e) else e for e in node.args)
                    return Op(op, tuple(parts), type)
        return node

    return rewrite(written, change)


def _is_converted_constant(node: Expr) -> bool:
    match node:
        case Op("cast", (Literal() | Named() as constant,), type):
            return constant.type == INT and type.kind == "integer"
    return False


def _canonical(value: Expr | Poly) -> Poly:
    """Macros keep their names: two that are equal in this build may differ in another."""

    def named(node: Expr) -> Expr:
        return Variable(node.text, node.type, 0) if isinstance(node, Named) else node

    if isinstance(value, Poly):
        return value.map_atoms(_canonical)
    return meaning(rewrite(value, named), _declaration).value


def _declaration(node: Variable | Call) -> object:
    return node.callee if isinstance(node, Call) else (node.name, node.key)


def _assignment(statement: source.Statement) -> tuple[Expr, Expr] | None:
    """Its target and the value that this gets."""
    match statement:
        case Evaluate(Op("=", (target, value))):
            return target, value
        case Evaluate(Op("+=" | "-=" | "*=" | "/=" as op, (target, value))):
            return target, cast(Op(op[0], (target, value), value.type), target.type)
    return None


def _is_subscript(written: Expr, element: Element) -> bool:
    """Only `p[i]` is of interest: the closed form of `a[i][j]` is printed as it was written."""
    match written:
        case Op("deref", (Op("+", (Variable(reference=False) as pointer, _)),), type):
            return (
                type == element.type and pointer.type.kind == "pointer" and not pointer.type.alias
            )
    return False


def _declarator(variable: Variable, parts: Iterable[source.Statement], raw: bytes) -> str | None:
    """Of `const float *a = x, *b = y;` and the variable b, `const float *b`."""
    declared = [each for each in parts if isinstance(each, Declare)]
    order = [each.variable for each in declared]
    if variable not in order or variable.type.pointee.rank or variable.type.alias == "iterator":
        return None
    text = lexer.decode(lexer.code_only(raw)[declared[0].span.start : declared[0].span.end])
    heads = [" ".join(each.partition("=")[0].split()) for each in _between_commas(text)]
    first = re.fullmatch(rf"([\w :]+?) ?((?:\*[*\w ]*)?\b{re.escape(order[0].name)})", heads[0])
    if not first or len(heads) != len(order):
        return None
    # A closed form may reach the same elements from another pointer, which `restrict` forbids.
    qualifiers = re.findall(r"\w+", heads[order.index(variable)].partition("*")[2])[:-1]
    if variable.restrict or {*qualifiers} - {"const"}:
        return None
    if variable == order[0]:
        return heads[0]
    hides_a_star = order[0].type.kind == "pointer" and "*" not in first[2]
    own = re.fullmatch(rf"(\*[*\w ]*)?{re.escape(variable.name)}", heads[order.index(variable)])
    return f"{first[1]} {own[0]}" if own and not hides_a_star else None


def _between_commas(text: str) -> Sequence[str]:
    while (flatter := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "?", text)) != text:
        text = flatter
    return text.rstrip(";").split(",")
