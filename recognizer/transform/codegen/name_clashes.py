"""Whether residual loops can use the user's names without hiding or changing another variable."""

import re
from collections import Counter as Tally

from recognizer.ir.expressions import Call, Element, Expr, Member, Named, Variable
from recognizer.ir.nest import Assign, Context, Header, Loop, Nest, Node, all_roots, nodes, roots
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import variables, walk

_NAME = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
"""An identifier that is looked up in the scope, unlike the member in `p->x`."""


class NameClashes:
    def __init__(self, nest: Nest) -> None:
        self._nest = nest
        self._used = variables(*all_roots(nest.body))
        self._names = Tally(variable.name for variable in self._used)
        self._others = _other_names(nest)

    def are_absent(self) -> bool:
        """Whether the nest's variables may keep their names, and its nodes their text."""
        for name in (each.name for each in self._used & self._nest.private):
            if self._names[name] > 1 or not name.isidentifier() or name in self._others:
                return False
        return all(self._allow_text(node, context) for node, context in nodes(self._nest.body))

    def allow_header(self, header: Header) -> bool:
        """Whether a loop may declare or set the header's variable."""
        nest, own = self._nest, header.variable
        exit_values = variables(*(value for variable, value in nest.exit_values if variable != own))
        is_restored = own in nest.live and own not in dict(nest.exit_values)
        hides = own in nest.private and own.name in self._others
        return not (own.name in self._names or own in exit_values or is_restored or hides)

    def is_unused(self, variable: Variable) -> bool:
        """Whether nothing in the new code or after it needs this variable, or one of its name."""
        is_taken = variable.name in self._names or variable.name in self._others
        return variable.name.isidentifier() and not is_taken and variable not in self._nest.live

    def names_others(self, text: str, own: set[Variable]) -> bool:
        """Whether it names a variable of the nest that it does not use, as `sizeof t` does."""
        unused = {each.name for each in self._nest.private if each.key > 0}
        return not (unused - {each.name for each in own}).isdisjoint(_NAME.findall(text))

    def _allow_text(self, node: Node, context: Context) -> bool:
        outer = {n.header.variable for n in context if isinstance(n, Loop) and n.header}
        own = variables(*roots(node)) | outer
        match node:
            case Assign(text=str(text)):
                return not self.names_others(text, own)
            case Loop(header=Header(text, counter) as header):
                is_new = counter.name not in {each.name for each in outer}
                is_allowed = is_new and self.allow_header(header)
                return is_allowed and not self.names_others(text, own | {counter})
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
