"""A loop that raises flags in memory. Threads raise variables, and the flags are set afterwards."""

from dataclasses import replace

from recognizer.ir.expressions import Literal, Variable
from recognizer.ir.nest import Assign, Body, Branch, Node, Place, splice
from recognizer.ir.types import INT
from recognizer.transform.codegen.rearranged import Rearranged, Surroundings
from recognizer.transform.codegen.tree import Block, Declaration
from recognizer.transform.legality.schemes import Flagged


def with_stand_ins(scheme: Flagged, around: Surroundings) -> Rearranged:
    parallel, span = around.parallel, around.parallel.loop.span
    raised: dict[Place, Variable] = {
        flag: around.variable("is raised", INT) for flag in scheme.values
    }
    around.prelude += (Declaration(f"int {each.name} = 0;") for each in raised.values())

    def change(node: Node, _: object) -> Body:
        own = raised.get(node.target) if isinstance(node, Assign) else None
        return (Assign(own, Literal(1, INT), node.span) if own else node,)

    shared = around.loop(
        replace(parallel.loop, body=splice(parallel.loop.body, change), header=None)
    )
    totals: dict[Place, str] = dict.fromkeys(raised.values(), "max")
    stores = (Branch(raised[x], (Assign(x, v, span),), (), span) for x, v in scheme.values.items())
    after = around.code(tuple(stores))
    shared = replace(shared, reductions=parallel.reductions | totals)
    return Rearranged(shared, lambda code: [Block(code), *after])
