"""A local array that is only ever used with literal subscripts becomes that many scalars.

Each is named as its element is written, `t[3]`, so that it can still be printed.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from recognizer.ir.expressions import Expr, Literal, Op, Variable
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    Function,
    Statement,
    assignment,
    declared,
    expressions,
    map_blocks,
    map_expressions,
    statements,
)
from recognizer.ir.traversal import substitution
from recognizer.normalize.prepare.zeros import is_cleared


def split_small_arrays(function: Function) -> Function:
    arrays = {v for v in declared(function.body) if v.type.rank == 1 and v.type.pointee.is_floating}
    if not arrays:
        return function
    nodes = expressions(function.body)
    scalars = {
        node: found for node in nodes if (found := _subscripted(node)) and found[0] in arrays
    }
    splittable_uses = Counter(scalars[node][0] for node in nodes if node in scalars)
    splittable_uses.update(filter(None, map(_cleared, statements(function.body))))
    unseen = function.hidden_names | function.macro_arguments
    visible = (array for array in arrays if array.name not in unseen)
    split = {array for array in visible if nodes.count(array) == splittable_uses[array]}
    parts = {node: _scalar(*found) for node, found in scalars.items() if found[0] in split}

    def of(array: Variable | None) -> Iterable[Variable]:
        return dict.fromkeys(part for node, part in parts.items() if scalars[node][0] == array)

    def expand(block: Block) -> Block:
        result: list[Statement] = []
        for each in block:
            if isinstance(each, Declare) and each.variable in split:
                result += [Declare(part, each.span) for part in of(each.variable)]
            elif _cleared(each) in split:
                result += [assignment(p, Literal(0, p.type), each.span) for p in of(_cleared(each))]
            else:
                result.append(map_blocks(each, expand))
        return tuple(result)

    return replace(function, body=map_expressions(expand(function.body), substitution({**parts})))


def _subscripted(node: Expr) -> tuple[Variable, int] | None:
    match node:
        case Op("deref", (Op("+", (Op("decay", (Variable() as array,)), Literal(int(index)))),)):
            return array, index
    return None


def _cleared(statement: Statement) -> Variable | None:
    match statement:
        case Evaluate(Op("=", (Variable() as array, Op("{}") as value))) if is_cleared(value):
            return array
    return None


def _scalar(array: Variable, index: int) -> Variable:
    return Variable(f"{array.name}[{index}]", array.type.pointee, array.key)
