"""Residual loops as source: the user's text where it still applies, else printed from the IR."""

import re
from collections import Counter as Tally
from collections.abc import Callable, Mapping
from dataclasses import replace

from recognizer.analysis.liveness import read_first
from recognizer.ir.expressions import Call, Element, Expr, Member, Named, Variable
from recognizer.ir.integers import is_positive
from recognizer.ir.nest import (
    Assign,
    Body,
    Branch,
    Context,
    Loop,
    Nest,
    Node,
    all_roots,
    assignments,
    map_body,
    nodes,
    roots,
    without_text,
)
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import print_c, print_type
from recognizer.ir.traversal import Rewriter, counters, map_poly, substitution, variables, walk
from recognizer.ir.types import LONG
from recognizer.transform.codegen.modular import without_overflow
from recognizer.transform.codegen.repeats import with_calls_shared
from recognizer.transform.codegen.statements import assignment, branch, counting
from recognizer.transform.codegen.tree import Block, Code, Declaration, Repeat, Statement

_NAME = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
"""An identifier that is looked up in the scope, unlike the member in `p->x`."""

CallPrinter = Callable[[Rewriter], Code]
"""Prints a call in place of a statement, given the names of the counters around it."""


class Residual:
    """Prints the parts of one nest, and collects the declarations that they need."""

    def __init__(self, nest: Nest, known: set[Expr], respell: Rewriter) -> None:
        self.declarations: dict[str, Declaration] = {}
        self._nest = nest
        self._known = known
        self._respell = respell
        self._passed: set[Variable] = set()
        self._temporaries: list[Variable] = []
        self._keeps_text = _names_are_clear(nest)
        own = sorted(variables(*all_roots(nest.body)) & nest.private, key=repr)
        self._private: dict[Expr, Variable] = {
            variable: variable if self._keeps_text else _renamed(variable, number)
            for number, variable in enumerate(own, 1)
        }

    def code(self, body: Body, calls: Mapping[Node, CallPrinter] | None = None) -> Code:
        if calls is None:
            body = _last_iterations(body if self._keeps_text else without_text(body))
            body = with_calls_shared(body, self._temporary)
        code = self._body(body, {**self._private}, calls or {}, as_written=calls is None)
        # A routine keeps the temporaries of its statements to itself.
        used = variables(*all_roots(body)) if calls is None else self._passed
        for variable in sorted(used & self._private.keys(), key=repr):
            self._declare(self._private[variable])
        return code

    def _temporary(self, call: Expr) -> Variable:
        self._temporaries.append(Variable(f"recognize_v{len(self._temporaries) + 1}", call.type, 0))
        return self._temporaries[-1]

    def _declare(self, variable: Variable) -> None:
        text = f"{print_type(variable.type)} {variable.name};"
        self.declarations[variable.name] = Declaration(text)

    def _defined(self, name: str, value: Expr, rest: Code) -> Block:
        """In another build, a typedef may pick another overload."""
        varies = any(type.alias for type in self._nest.floating_types)
        type = f"__typeof__({print_c(value)})" if varies else print_type(value.type)
        return Block([Declaration(f"{type} {name} = {print_c(value)};"), *rest])

    def _body(
        self,
        body: Body,
        names: dict[Expr, Expr | Poly],
        calls: Mapping[Node, CallPrinter],
        as_written: bool,
    ) -> Code:
        def rename(node: Expr) -> Expr:
            self._passed |= variables(node)
            return self._respell(substitution(names)(node))

        def computed(node: Expr) -> Expr:
            return without_overflow(rename(node))

        code: list[Statement] = []
        for at, node in enumerate(body):
            match node:
                case _ if node in calls:
                    code += calls[node](rename)
                case Assign(Variable(name) as target, value) if target in self._temporaries:
                    rest = self._body(body[at + 1 :], names, calls, as_written)
                    return [*code, self._defined(name, rename(value), rest)]
                case Assign(text=str(text)) if as_written and "\\\n" not in text:
                    code.append("\n    ".join(map(str.strip, text.splitlines())))
                case Assign():
                    code.append(assignment(node, computed))
                case Loop(header=header) if header and as_written:
                    if header.variable in self._nest.private and not header.declares:
                        self._declare(header.variable)
                    start = map_poly(header.start, rename)
                    count = (Poly.of(header.variable) - start) * header.step
                    inside = self._body(node.body, {**names, node.counter: count}, calls, True)
                    code.append(Repeat(" ".join(header.text.split()), inside))
                case Loop():
                    depth = sum(not isinstance(name, Variable) for name in names)
                    counter = Variable(f"recognize_{'ijkl'[depth % 4]}{depth // 4 or ''}", LONG, 0)
                    self._declare(counter)
                    head = counting(counter.name, map_poly(node.trips, rename))
                    inside = self._body(node.body, {**names, node.counter: counter}, calls, False)
                    code.append(Repeat(head, inside))
                case Branch(test, then, otherwise):
                    arms = [self._body(arm, names, calls, as_written) for arm in (then, otherwise)]
                    code += arms[0] if test in self._known else [branch(computed(test), *arms)]
        return code


def _renamed(variable: Variable, number: int) -> Variable:
    return replace(variable, name=f"recognize_{variable.name.partition('[')[0]}{number}")


def _names_are_clear(nest: Nest) -> bool:
    """Whether the user's headers can be reused without hiding or changing a variable in use."""
    used = variables(*all_roots(nest.body))
    names = Tally(variable.name for variable in used)
    others = _other_names(nest)
    for variable in used & nest.private:
        if names[variable.name] > 1 or not variable.name.isidentifier() or variable.name in others:
            return False
    for node, context in nodes(nest.body):
        if _names_what_is_gone(node, context, nest):
            return False
        if isinstance(node, Loop) and node.header:
            own = node.header.variable
            exit_values = variables(
                *(value for variable, value in nest.exit_values if variable != own)
            )
            outer = {n.header.variable.name for n in context if isinstance(n, Loop) and n.header}
            if own.name in names or own in exit_values or own.name in outer:
                return False
            is_restored = own in nest.live and own not in dict(nest.exit_values)
            if is_restored or (own in nest.private and own.name in others):
                return False
    return True


def _other_names(nest: Nest) -> set[str]:
    """What new code names besides its statements' variables. A private one would hide these."""
    outside: list[Expr | Poly] = [*dict(nest.exit_values), *dict(nest.exit_values).values()]
    texts = [variable.name for variable in variables(*outside)]
    for node in walk(*all_roots(nest.body), *outside):
        texts.append(node.type.leaf.alias or "")
        match node:
            case Named(text) | Call(text) | Member(Element(Poly(atom=Variable("this"))), text):
                texts.append(text)
    return set(_NAME.findall(" ".join(texts)))


def _names_what_is_gone(node: Node, context: Context, nest: Nest) -> bool:
    """Whether its text names a variable of the nest that it does not use, as `sizeof t` does."""
    headers = [each.header for each in (*context, node) if isinstance(each, Loop) and each.header]
    text = node.text if isinstance(node, Assign) else None
    text = node.header.text if isinstance(node, Loop) and node.header else text
    unused = {each.name for each in nest.private if each.key > 0}
    unused -= {each.name for each in (*variables(*roots(node)), *(h.variable for h in headers))}
    return not unused.isdisjoint(_NAME.findall(text or ""))


def _last_iterations(body: Body) -> Body:
    """Of a loop that only overwrites scalars, just the last iteration matters."""
    result: list[Node] = []
    for node in body:
        if isinstance(node, Loop) and _only_overwrites(node):
            last = map_body(without_text(node.body), substitution({node.counter: node.trips - 1}))
            node = Branch(is_positive(node.trips), _last_iterations(last), (), node.span)
        result.append(node)
    return tuple(result)


def _only_overwrites(loop: Loop) -> bool:
    targets = {statement.target for statement, _ in assignments(loop.body)}
    inner = [node for node, _ in nodes(loop.body) if not isinstance(node, Assign)]
    return (
        all(isinstance(target, Variable) for target in targets)
        and not targets & read_first(loop.body)
        and all(isinstance(n, Loop) and loop.counter not in counters(n.trips) for n in inner)
    )
