"""Floating-point temporaries are replaced by their values, and dropped if nothing reads them."""

from dataclasses import replace

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.analysis.liveness import live_after
from recognizer.ir.expressions import Element, Expr, Variable
from recognizer.ir.nest import Assign, Body, Branch, Loop, Nest, Node, Require, has_opaque, keep
from recognizer.ir.traversal import substitute, substitution, walk
from recognizer.normalize.prepare.zeros import drop_zero_terms

_LARGEST_VALUE = 400


def substitute_temporaries(nest: Nest) -> Nest:
    return remove_dead_stores(replace(nest, body=drop_zero_terms(_forward(nest.body, {}))))


def remove_dead_stores(nest: Nest) -> Nest:
    body = nest.body
    while True:
        after = live_after(body, nest.live)
        dead = {
            node
            for node, live in after.items()
            if isinstance(node, Assign) and isinstance(node.target, Variable)
            if node.target.type.is_scalar and node.target not in live
        }
        if not dead:
            return replace(nest, body=body)
        body = keep(body, (after.keys() - dead).__contains__)


def _forward(body: Body, known: dict[Expr, Expr]) -> Body:
    """`known` holds the temporaries whose values can be computed again at this point."""
    result: list[Node] = []
    for node in body:
        surviving = _surviving(known, node)
        match node:
            case Loop():
                node = replace(node, body=_forward(node.body, surviving))
            case Branch(test, then, otherwise):
                test = substitution(known)(test)
                node = Branch(test, _forward(then, known), _forward(otherwise, known), node.span)
            case Require(test):
                node = replace(node, test=substitution(known)(test))
            case Assign(target, value) if known:
                if isinstance(target, Element):
                    target = replace(target, address=substitute(target.address, known))
                if (target, changed := substitution(known)(value)) != (node.target, value):
                    node = replace(node, target=target, value=changed, text=None)
        known = surviving
        if isinstance(node, Assign) and _is_repeatable(node):
            known = {**known, node.target: node.value}
        result.append(node)
    return tuple(result)


def _surviving(known: dict[Expr, Expr], node: Node) -> dict[Expr, Expr]:
    if not known or has_opaque((node,)):
        return {}
    memory = AccessSet((node,))
    return {
        name: value
        for name, value in known.items()
        if not memory.changes(name, value) or _stores_beside(node, value, memory)
    }


def _stores_beside(node: Node, value: Expr, memory: AccessSet) -> bool:
    """Whether it stores one element, at a fixed distance from those that the value reads."""
    match node:
        case Assign(Element(address, type)):
            return all(
                isinstance(each, Element)
                and each.type == type
                and (each.address - address).constant
                for each in loads(value)
                if memory.changes(each)
            )
    return False


def _is_repeatable(node: Assign) -> bool:
    if not isinstance(node.target, Variable) or not node.target.type.is_floating:
        return False
    parts = walk(node.value)
    return node.target not in parts and len(parts) <= _LARGEST_VALUE
