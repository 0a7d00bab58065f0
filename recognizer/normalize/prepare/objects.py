"""A local struct or `std::array` becomes a variable for each of its parts: scalar replacement.

    vec d = {a, b};  s += d.x * d.y;      becomes      d_x = a;  d_y = b;  s += d_x * d_y;

An array in it stays an array if a subscript varies. An object that is used as a whole in any way
but by copying it stays as it is, and so keeps its nest from having a normal form.
"""

from collections import defaultdict
from dataclasses import replace
from math import prod

from recognizer.analysis.liveness import Live, Liveness
from recognizer.ir.expressions import Expr, Extent, Literal, Op, Variable, address_of, deref
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    Function,
    LoopStmt,
    Statement,
    declared,
    expressions,
    map_blocks,
    map_expressions,
    mentioned,
    own_expressions,
    statements,
)
from recognizer.ir.traversal import any_effect, children, map_children, substitution, variables
from recognizer.ir.types import Type, pointer_to
from recognizer.normalize.prepare.copies import expand_copies
from recognizer.normalize.prepare.forwarding import changes, forward_copies, without_variables
from recognizer.normalize.prepare.library_loops import Temporary
from recognizer.normalize.prepare.parts import Path, array_of, is_array, item_of, object_of, path_of

_MOST_BYTES = 16 << 10
"""Of an object, which each thread has on its stack."""
_Parts = dict[Variable, dict[Path, Variable]]


def split_objects(block: Block, function: Function, live: Live, temporary: Temporary) -> Block:
    """`live` are the variables that may be read after the block."""
    match block:
        case (LoopStmt() as loop,) if scratch := _scratch_objects(loop, function, live):
            # The user's text would share them among threads, so the loop loses its header.
            body = (*(Declare(each, loop.span) for each in scratch), *loop.body)
            split, parts = _split((replace(loop, body=body, header=None),), temporary)
            if all(each in parts for each in scratch):
                own = {part for each in scratch for part in parts[each].values()}
                if own.isdisjoint(_read_first(split, own, function)):
                    return forward_copies(split, temporary)
    return split_declared(block, temporary)


def split_declared(block: Block, temporary: Temporary) -> Block:
    """The same for only the objects that the block declares."""
    if not any(map(_is_about_an_object, statements(block))):
        return block
    return forward_copies(_split(block, temporary)[0], temporary)


def _is_about_an_object(statement: Statement) -> bool:
    match statement:
        case Declare(variable):
            return _is_object(variable)
        case Evaluate(Op("=", (target, value))):
            return target.type.kind == "record" or bool(target.type.rank and children(value))
    return False


def _is_object(variable: Variable) -> bool:
    type = variable.type
    record, count = type.element, prod(each or 0 for each in type.dimensions)
    is_small = record.kind == "record" and 0 < count * record.bytes <= _MOST_BYTES
    return is_small and not record.volatile and (record.target is None or is_array(record))


def _scratch_objects(loop: LoopStmt, function: Function, live: Live) -> list[Variable]:
    """The objects that are declared before the loop, that it sets, and that nothing reads later."""
    objects = {each for each in mentioned(loop.body) if each.storage == "local" and each.key > 0}
    objects = set(filter(_is_object, objects)) - declared((loop,))
    if not objects or not loop.separable:
        return []
    objects &= {path_of(each)[0] for each in changes(loop.body)} & declared(function.body)
    # Only a declaration inside the nest has its lengths tested in other builds.
    objects -= {object_of(each) for each in map(_measured, expressions(loop.body)) if each}
    objects -= mentioned(loop.init + loop.prelude + loop.step) | variables(loop.test)
    starts = {each.span for each in statements(function.body) if isinstance(each, Declare)}
    elsewhere: set[Variable] = set()
    for each in statements(function.body):
        match each:
            case _ if loop.span.contains(each.span):
                pass
            case Evaluate(Op("=", (Variable() as made, value)), span) if span in starts:
                elsewhere |= variables(value)
                objects -= {made} if any_effect(value) else set()  # it may have a destructor
            case _:
                elsewhere |= variables(*own_expressions(each))
    seen = {v for v in objects if v in elsewhere or v.name in function.hidden_names}
    return sorted(objects - (seen & live), key=repr)


def _read_first(block: Block, own: set[Variable], function: Function) -> Live:
    """What an iteration may read before it sets it, if it did not declare its `own` variables."""
    (loop,) = block
    assert isinstance(loop, LoopStmt)
    body = tuple(s for s in loop.body if not (isinstance(s, Declare) and s.variable in own))
    return Liveness(replace(function, body=())).entering(replace(loop, body=body))


def _split(block: Block, temporary: Temporary) -> tuple[Block, _Parts]:
    objects = set(filter(_is_object, declared(block)))
    block = expand_copies(_without_aliases(block, objects), objects, temporary)
    parts: _Parts = {
        whole: {
            path: temporary("_".join([whole.name, *map(str, path)]), type)
            for path, type in types.items()
        }
        for whole, types in _parts_in_use(block, objects).items()
    }

    def change(node: Expr) -> Expr:
        whole, path = path_of(node)
        if isinstance(whole, Variable) and path in parts.get(whole, ()):
            return parts[whole][path]
        if (array := _measured(node)) and object_of(array) in parts:
            return Literal(array.type.length or 0, node.type)
        match node := map_children(node, change):
            case Op("data", (array,)) if array.type.kind == "array":
                return Op("decay", (array,), pointer_to(array.type.pointee))
            case Op("deref", (Op("+", (Op("decay", (array,)), at)),)) if array.type.pointee.rank:
                return item_of(array, at)  # it may have been a `std::array`
        return node

    def declaring(block: Block) -> Block:
        result: list[Statement] = []
        for each in block:
            if isinstance(each, Declare) and each.variable in parts:
                result += [Declare(part, each.span) for part in parts[each.variable].values()]
            else:
                result.append(map_blocks(each, declaring))
        return tuple(result)

    return map_expressions(declaring(block), change), parts


def _without_aliases(block: Block, objects: set[Variable]) -> Block:
    """A pointer or a reference that only ever leads to one part of an object is replaced by it."""
    stores, own = changes(block), declared(block)
    aliases: dict[Expr, Expr] = {}
    for each in statements(block):
        match each:
            case Evaluate(Op("=", (Variable(type=Type("pointer")) as pointer, value))):
                place = deref(substitution(aliases)(value))
                is_fixed = pointer in own and stores[pointer] == 1 and not any_effect(value)
                if is_fixed and path_of(place)[0] in objects and value.type == pointer.type:
                    aliases[pointer] = address_of(place)
    if not aliases:
        return block
    return map_expressions(without_variables(block, variables(*aliases)), substitution(aliases))


def _measured(node: Expr) -> Expr | None:
    """The array, if the node is its length."""
    match node:
        case Op("size", (array,)) | Extent(Op("address", (array,)), 0) if array.type.length:
            return array
    return None


def _parts_in_use(block: Block, objects: set[Variable]) -> dict[Variable, dict[Path, Type]]:
    """The scalars and arrays of each object that is used in no other way."""
    found: dict[Expr, dict[Path, Type]] = defaultdict(dict)
    whole_uses: set[Expr] = set()
    waiting = [root for each in statements(block) for root in own_expressions(each)][::-1]
    while waiting:
        node = waiting.pop()
        whole, path = path_of(node)
        if whole in objects and node.type.is_scalar:
            found[whole][path] = node.type
        elif whole in objects:
            whole_uses.add(whole)
        elif (subscripted := _subscripted(node)) and path_of(subscripted[0])[0] in objects:
            whole, path = path_of(subscripted[0])
            found[whole][path] = _as_c_array(subscripted[0].type)
            waiting += subscripted[1]
        elif isinstance(node, Op) and node.op == "address" and path_of(node.args[0])[0] in objects:
            whole_uses.add(path_of(node.args[0])[0])  # the next member may be reached from it
        elif not ((array := _measured(node)) and object_of(array) in objects):
            waiting += reversed(children(node))
    return {each: _outermost(found[each]) for each in sorted(objects - whole_uses, key=repr)}


def _subscripted(node: Expr) -> tuple[Expr, list[Expr]] | None:
    """If the node points into an array of scalars, the whole array and the subscripts on the way.

    A pointer to a row does not count if that is a `std::array`, which becomes another type.
    """
    match node:
        case Op("decay" | "data", (array,)) if is_array(array.type):
            subscripts: list[Expr] = []
            while row := array_of(array):
                array, subscripts = row[0], [row[1], *subscripts]
            is_flat = node.type.pointee.element.is_scalar
            return (array, subscripts) if is_flat and array.type.length else None
    return None


def _as_c_array(type: Type) -> Type:
    if not is_array(type):
        return type
    return Type("array", target=_as_c_array(type.pointee), length=type.length)


def _outermost(parts: dict[Path, Type]) -> dict[Path, Type]:
    """Without the elements of those that are arrays."""
    return {p: t for p, t in parts.items() if not any(p[:n] in parts for n in range(len(p)))}
