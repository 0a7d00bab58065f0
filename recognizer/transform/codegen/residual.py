"""Residual loops as source: the user's text where it still applies, else printed from the IR."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from recognizer.analysis.ranges import holds
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Expr, Variable, cast
from recognizer.ir.nest import Assign, Body, Branch, Header, Loop, Nest, Node
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import print_c, print_type
from recognizer.ir.statements import Span, mentioned
from recognizer.ir.traversal import (
    Rewriter,
    map_children,
    map_poly,
    substitution,
    variables,
)
from recognizer.ir.types import LONG
from recognizer.transform.codegen.comments import Comments
from recognizer.transform.codegen.modular import without_overflow
from recognizer.transform.codegen.name_clashes import NameClashes
from recognizer.transform.codegen.spelling import (
    Spelling,
    Temporary,
    Values,
    means,
    without_implicit_casts,
)
from recognizer.transform.codegen.statements import assignment, branch, counted
from recognizer.transform.codegen.temporaries import certain_values, repeated_call, replaced
from recognizer.transform.codegen.tree import (
    Block,
    Code,
    Commented,
    Declaration,
    Repeat,
    Statement,
    is_declaration,
)
from recognizer.transform.legality.panels import PANEL_COUNT, PANEL_FIRST
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.schedule import last_iterations


@dataclass(frozen=True)
class _Scope:
    """What the new code has in place around a statement."""

    printed: Mapping[Expr, Expr | Poly]
    """What stands for each counter, and for each variable that is declared in the nest."""
    values: Values = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    """Those of the user's counters and temporaries, which nothing inside may hide."""
    widened: frozenset[Variable] = frozenset()
    """Those of them that are a `long` here."""

    def having(self, variable: Variable, value: Expr | Poly | None = None) -> "_Scope":
        values = self.values if value is None else {**self.values, variable: value}
        return replace(self, values=values, names=self.names | {variable.name})

    def counting(self, loop: Loop, count: Expr | Poly) -> "_Scope":
        return replace(self, printed={**self.printed, loop.counter: count})


class Residual:
    """Prints the parts of one nest, and collects the declarations that they need."""

    def __init__(self, nest: Nest, region: Region, known: set[Expr], respell: Rewriter) -> None:
        self.declarations: dict[str, Declaration] = {}
        self._nest, self._known, self._respell = nest, known, respell
        self._clashes = NameClashes(nest)
        self._keeps_text = self._clashes.are_absent()
        self._spelling = Spelling(region.loop if self._keeps_text else None, region.file.raw)
        self._comments = Comments(region.loop, region.file.raw)
        self._temporaries = [t for t in self._spelling.temporaries if self._is_free(t.variable)]
        self._stored = {each.target for each, _ in ir.assignments(nest.body)}
        self._named: set[Variable] = set()  # by the user's spellings, since a loop last took them
        self._shared_calls = 0
        own = sorted(variables(*ir.all_roots(nest.body)) & nest.private, key=repr)
        self._private: dict[Expr, Variable] = {
            variable: variable if self._keeps_text else _renamed(variable, number)
            for number, variable in enumerate(own, 1)
        }

    def code(self, body: Body) -> Code:
        body = last_iterations(body if self._keeps_text else ir.without_text(body))
        self._declare_private(variables(*ir.all_roots(body)))
        return _enclosed(self._body(body, _Scope(self._private)))

    def around_call(self, loops: Sequence[Loop], call: Callable[[Rewriter], Code]) -> Code:
        """A call inside loops. It is given what stands for their counters."""
        scope, repeats = _Scope(self._private), []
        for loop in loops:
            repeat, scope = self._new_loop(loop, scope)
            repeats.append(repeat)

        def rename(node: Expr) -> Expr:
            self._declare_private(variables(node))
            return self._renamed(node, scope)

        code = call(rename)
        for repeat in reversed(repeats):
            code = [repeat(code)]
        return code

    def _declare_private(self, used: set[Variable]) -> None:
        for variable in sorted(used & self._private.keys(), key=repr):
            self._declare(self._private[variable])

    def _declare(self, variable: Variable) -> None:
        text = f"{print_type(variable.type)} {variable.name};"
        self.declarations[variable.name] = Declaration(text)

    def _is_free(self, variable: Variable) -> bool:
        """Whether the new code may declare or set this temporary of the user's again."""
        loops = self._spelling.loops.values()
        in_headers = {each.name for loop in loops for each in mentioned(loop.init + loop.step)}
        has_value = variable.type.is_floating or variable in self._nest.induction_variables
        return has_value and variable.name not in in_headers and self._clashes.is_unused(variable)

    def _renamed(self, node: Expr, scope: _Scope) -> Expr:
        return self._respell(substitution(scope.printed)(node))

    def _computed(self, node: Expr, scope: _Scope, span: Span) -> Expr:
        """With the subscripts that the user wrote."""

        def spelled(part: Expr) -> Expr:
            if not (written := self._spelling.element(part, span, scope.values)):
                return map_children(part, spelled)
            self._named |= variables(written)
            return written

        return without_overflow(self._renamed(spelled(node), scope))

    def _body(self, body: Body, scope: _Scope) -> Code:
        code: list[Statement] = []
        while body:
            if found := self._user_temporary(body, scope) or self._shared_call(body, scope):
                temporary, body = found
                value = self._computed(temporary.value, scope, temporary.span)
                code.append(self._definition(temporary, print_c(value)))
                scope = scope.having(temporary.variable)
            else:
                code += self._node(body[0], scope)
                body = self._reusing(body[0], body[1:])
        return self._in_order(code)

    def _reusing(self, node: Node, rest: Body) -> Body:
        """A temporary that the normal form still sets stands again wherever the user wrote it."""
        if not isinstance(node, Assign):
            return rest
        for each in self._spelling.temporaries:
            is_own = each.variable == node.target and each.variable.storage == "local"
            is_number = node.value.type == each.variable.type and node.value.type.is_floating
            if is_own and is_number and each.variable not in variables(node.value):
                uses_it = partial(self._spelling.is_used_by, each)
                return replaced(rest, node.value, each.variable, uses_it)[0]
        return rest

    def _in_order(self, code: Code) -> Code:
        """A declaration follows a statement only if one of the user's does: C89 forbids it."""
        for at in () if self._spelling.mixes_declarations else range(1, len(code)):
            if is_declaration(code[at]) and not is_declaration(code[at - 1]):
                return [*code[:at], Block(self._in_order(code[at:]))]
        return code

    def _definition(self, temporary: Temporary, value: str) -> Statement:
        text = f"{temporary.declarator or temporary.variable.name} = {value};"
        statement = Declaration(text) if temporary.declarator else text
        return self._comments.around(statement, temporary.span)

    def _user_temporary(self, body: Body, scope: _Scope) -> tuple[Temporary, Body] | None:
        """A floating temporary that the first node needs, and the body that uses it."""
        first = body[0]
        for each in self._temporaries:
            is_inner = isinstance(first, Loop) and first.span.contains(each.span)
            if each.variable.type.is_index or each.variable.name in scope.names or is_inner:
                continue
            uses_it = partial(self._spelling.is_used_by, each)
            for value in certain_values(first, self._known) if uses_it(first) else ():
                if not self._spelling.is_value_of(each, value, scope.values, self._stored):
                    continue
                using, _ = replaced(body, value, each.variable, uses_it)
                if each.variable in variables(*ir.all_roots(using[:1])):
                    return replace(each, value=value), using
        return None

    def _shared_call(self, body: Body, scope: _Scope) -> tuple[Temporary, Body] | None:
        """A repeated call that has no name of the user's, such as one in an inlined function."""
        if not (call := repeated_call(body)):
            return None
        self._shared_calls += 1
        variable, span = Variable(f"recognize_v{self._shared_calls}", call.type, 0), body[0].span
        type = print_type(call.type)
        if any(each.alias for each in self._nest.floating_types):  # another overload may be picked
            type = f"__typeof__({print_c(self._computed(call, scope, span))})"
        shared = Temporary(variable, call, span, span, f"{type} {variable.name}", is_certain=True)
        return shared, replaced(body, call, variable)[0]

    def _node(self, node: Node, scope: _Scope) -> Code:
        computed = partial(self._computed, scope=scope, span=node.span)
        match node:
            case Assign():
                text = self._text(node, scope) or assignment(node, computed)
                return [self._comments.around(text, node.span)]
            case Branch(test, then, _) if test in self._known or holds(test, ()):
                return _enclosed(self._body(then, scope))
            case Branch(test, then, otherwise):
                above = self._comments.above(node.span)
                arms = self._body(then, scope), self._body(otherwise, scope)
                return [_under(above, branch(computed(test), *arms))]
            case Loop():
                above = self._comments.above(node.span)
                return [_under(above, self._loop(node, scope))]
        return []

    def _text(self, node: Assign, scope: _Scope) -> str | None:
        text = node.text
        if not text and (found := self._spelling.statement(node, scope.values)):
            text = found[0] if "\\\n" not in found[0] and self._may_copy(*found, scope) else None
        if not text or "\\\n" in text:
            return None
        return "\n    ".join(map(str.strip, text.splitlines()))

    def _loop(self, loop: Loop, scope: _Scope) -> Statement:
        """The nodes' texts are right only while every loop around them has its header."""
        body = loop.body if loop.header else ir.without_text(loop.body)
        is_panel = loop.trips == Poly.of(PANEL_COUNT)
        header = loop.header or self._recovered(self._nest.body[0] if is_panel else loop, scope)
        if not header or (is_panel and header.start != ZERO):
            repeat, scope = self._new_loop(loop, scope)
            return repeat(self._body(body, scope))
        if header.variable in self._nest.private and not header.declares:
            self._declare(header.variable)
        head, count = " ".join(header.text.split()), Poly.of(loop.counter)
        if is_panel:
            head = _panel_header(header)
            body = ir.map_body(body, substitution({loop.counter: count - PANEL_FIRST}))
        start = map_poly(header.start, partial(self._renamed, scope=scope))
        scope = scope.counting(loop, (Poly.of(header.variable) - start) * header.step)
        scope = scope.having(header.variable, header.start + count * header.step)
        return Repeat(head, self._with_indices(loop.span, body, scope))

    def _recovered(self, loop: Node, scope: _Scope) -> Header | None:
        """The user's header of a loop that a pass has rebuilt."""
        if not isinstance(loop, Loop) or not (found := self._spelling.counting(loop.span)):
            return None
        header, bound = found
        named = variables(bound, header.variable)
        if header.variable.name in scope.names or not self._clashes.allow_header(header):
            return None
        if not means(bound, loop.trips + header.start, scope.values):
            return None
        return header if self._may_copy(header.text, named, scope) else None

    def _may_copy(self, text: str, named: set[Variable], scope: _Scope) -> bool:
        """If so, the temporaries that it names are noted as needed."""
        if named & scope.widened or self._clashes.names_others(text, named):
            return False
        self._named |= named
        return True

    def _new_loop(self, loop: Loop, scope: _Scope) -> tuple[Callable[[Code], Statement], _Scope]:
        """What puts a body under a header of our own, and the scope of that body."""
        trips = map_poly(loop.trips, partial(self._renamed, scope=scope))
        self._declare_private(variables(loop.trips))
        flat = self._spelling.flat_index(loop)
        if flat in self._temporaries and flat and flat.variable.name not in scope.names:
            counter = Variable(flat.variable.name, LONG, 0)
            scope = scope.having(flat.variable, Poly.of(loop.counter))
            scope = replace(scope, widened=scope.widened | {flat.variable})
        else:
            depth = sum(not isinstance(each, Variable) for each in scope.printed)
            counter = Variable(f"recognize_{'ijkl'[depth % 4]}{depth // 4 or ''}", LONG, 0)
        self._declare(counter)
        return partial(counted, counter.name, trips), scope.counting(loop, counter)

    def _with_indices(self, loop: Span, body: Body, scope: _Scope) -> Code:
        """The body, after those of the loop's integer and pointer temporaries that it names."""
        own = []
        for each in self._temporaries:
            changing = variables(each.value) & self._spelling.assigned
            is_own = each.loop == loop and each.is_certain and each.variable.type.is_index
            is_new = each.variable.name not in {*scope.names, *self.declarations}
            if is_own and is_new and changing <= scope.values.keys():
                scope = scope.having(each.variable, substitution(scope.values)(each.value))
                own.append(each)
        code = self._body(body, scope)
        for each in reversed(own):
            self._named |= variables(each.value) if each.variable in self._named else set()
        needed = [each for each in own if each.variable in self._named]
        self._named -= {each.variable for each in own}
        first = [self._definition(t, print_c(without_implicit_casts(t.value))) for t in needed]
        return self._in_order([*first, *code])


def _enclosed(code: Code) -> Code:
    return [Block(code)] if any(map(is_declaration, code)) else code


def _under(comments: Sequence[str], statement: Statement) -> Statement:
    return Commented(statement, comments) if comments else statement


def _panel_header(header: Header) -> str:
    """The user's counter, going through one panel's share of its values."""
    counter = header.variable
    declarator = f"{print_type(counter.type)} " * header.declares + counter.name
    end = f"{PANEL_FIRST.name} + {PANEL_COUNT.name}"
    tested = print_c(counter if counter.type.signed else cast(counter, LONG))
    start = print_c(cast(PANEL_FIRST, counter.type))
    return f"for ({declarator} = {start}; {tested} < {end}; {counter.name}++)"


def _renamed(variable: Variable, number: int) -> Variable:
    return replace(variable, name=f"recognize_{variable.name.partition('[')[0]}{number}")
