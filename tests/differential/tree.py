"""A generated function as a tree of text, in which each node knows what may replace it.

In the text, `$0` stands for a node's first child, `@` for the function's number in a file, and
`«e»` for a floating term whose size bounds the rounding that the comparison allows.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

_CHILD = re.compile(r"\$(\d)")


def names_in(text):
    return set(re.findall(r"[A-Za-z_][\w@]*", text))


@dataclass(frozen=True)
class Node:
    template: str
    children: tuple["Node", ...] = ()
    feature: str = ""
    # What the comparison must know: see comparison.py.
    marks: tuple[str, ...] = ()
    # Templates over the same children. Each keeps the program valid and its subscripts in range.
    simpler: tuple[str, ...] = ()
    # A name that the template declares, which a replacement must not leave undeclared.
    declares: str = ""

    @cached_property
    def text(self):
        return _CHILD.sub(lambda found: self.children[int(found[1])].text, self.template)

    @property
    def used(self):
        return sorted({int(place) for place in _CHILD.findall(self.template)})

    def walk(self, path=()):
        yield path, self
        for place in self.used:
            yield from self.children[place].walk((*path, place))

    def replacements(self):
        for template in self.simpler:
            candidate = Node(template, self.children)
            orphaned = self.declares in names_in(candidate.text) - names_in(template)
            if not orphaned and candidate.text != self.text:
                yield template

    def edited(self, path, template):
        if not path:
            later = self.simpler[: self.simpler.index(template)] if template in self.simpler else ()
            declares = self.declares if self.declares in names_in(template) else ""
            return Node(template, self.children, simpler=later * bool(declares), declares=declares)
        children = list(self.children)
        children[path[0]] = children[path[0]].edited(path[1:], template)
        return replace(self, children=tuple(children))


def node(template, *children, **details):
    children = tuple(Node(each) if isinstance(each, str) else each for each in children)
    return Node(template, children, **details)


def sequence(statements):
    """Statements, any of which may be dropped."""
    optional = [node("$0", each, simpler=("",)) for each in statements]
    return node("\n".join(f"${place}" for place in range(len(optional))), *optional)


@dataclass(frozen=True)
class Declaration:
    """A name that the body may use, with the text that it needs in each part of the program."""

    name: str
    feature: str = ""
    above: Node = Node("")
    parameter: str = ""
    argument: str = ""
    local: str = ""
    at_end: str = ""
    before_call: str = ""
    after_call: str = ""

    @property
    def text(self):
        return " ".join([self.above.text, self.parameter, self.local, self.before_call])


@dataclass(frozen=True)
class Function:
    body: Node
    declarations: tuple[Declaration, ...]
    seed: int
    static: bool

    @cached_property
    def needed(self):
        """The declarations that the body uses, directly or not. Each uses only earlier ones."""
        names, found = names_in(self.body.text), []
        for each in reversed(self.declarations):
            if each.name in names:
                names |= names_in(each.text)
                found.append(each)
        return found[::-1]

    @cached_property
    def text(self):
        return "\n".join([*(each.text for each in self.needed), self.body.text])

    def _nodes(self):
        trees = {"": self.body} | {each.name: each.above for each in self.needed}
        return [(name, *found) for name, tree in trees.items() for found in tree.walk()]

    @property
    def features(self):
        found = [each for *_, each in self._nodes()] + self.needed
        return sorted({each.feature for each in found} - {""})

    @cached_property
    def marks(self):
        return [mark for *_, each in self._nodes() for mark in each.marks]

    def edits(self):
        """Each way to simplify one node, as (declaration's name or "", path, template)."""
        return [(name, path, t) for name, path, each in self._nodes() for t in each.replacements()]

    def edited(self, name, path, template):
        if not name:
            return replace(self, body=self.body.edited(path, template))
        declarations = tuple(
            replace(each, above=each.above.edited(path, template)) if each.name == name else each
            for each in self.declarations
        )
        return replace(self, declarations=declarations)
