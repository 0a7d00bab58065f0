"""A temporary that holds an array element becomes that element, while neither changes.

    f = a[i][k] / a[k][k]; a[i][k] = f; for (j...) a[i][j] -= f * a[k][j];
    a[i][k] = a[i][k] / a[k][k];        for (j...) a[i][j] -= a[i][k] * a[k][j];

`temporaries` does the same by name, so it gives up at any store to the array. This asks isl.
"""

from collections.abc import Callable, Iterator
from itertools import chain, product

from recognizer.analysis.accesses import Access, loads
from recognizer.analysis.dependence import Dependences
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Element, Expr, Variable
from recognizer.ir.traversal import walk
from recognizer.normalize.reductions.temporaries import remove_dead_stores

_MOST_NODES = 40


def forward_loads(nest: ir.Nest) -> ir.Nest:
    size = len(list(ir.nodes(nest.body)))
    if size > _MOST_NODES or ir.has_opaque(nest.body):
        return nest
    for _ in range(size):
        stores = [(*each, t) for each in ir.assignments(nest.body) if (t := _stored(*each, nest))]
        found = chain(
            (_forwarded(nest, store, around, t, store.target) for store, around, t in stores),
            (_stored_sooner(nest, store, around) for store, around, _ in stores),
            (_forwarded(nest, d, around, d.target, d.value) for d, around in _definitions(nest)),
        )
        if not (better := next(filter(None, found), None)):
            break
        nest = remove_dead_stores(better)
    return nest


def _stored(store: ir.Assign, context: ir.Context, nest: ir.Nest) -> Expr | None:
    """The temporary whose value a statement puts in an element, if there is one."""
    block, held = ir.siblings(store, context, nest.body), store.value
    before = block[: block.index(store)][-1:]
    if before and isinstance(before[0], ir.Assign) and before[0].value == held:
        held = held if before[0].target in loads(held) else before[0].target
    if not isinstance(store.target, Element) or not isinstance(held, Variable) or store.precision:
        return None
    return held if held.type.is_floating and held.type.is_always(store.target.type) else None


def _definitions(nest: ir.Nest) -> Iterator[tuple[ir.Assign, ir.Context]]:
    for node, context in ir.assignments(nest.body):
        if isinstance(node.target, Variable) and node.target.type.is_floating:
            reads = loads(node.value)
            if node.target not in reads and any(isinstance(each, Element) for each in reads):
                yield node, context


def _stored_sooner(nest: ir.Nest, store: ir.Assign, context: ir.Context) -> ir.Nest | None:
    """The store moved ahead of a loop that uses the temporary, but not the element."""
    block = ir.siblings(store, context, nest.body)
    match block[: block.index(store)][-1:]:
        case (ir.Loop() as loop,) if store.value in walk(*ir.all_roots((loop,))):
            inside = [node for node, _ in ir.nodes((loop,))]
        case _:
            return None
    conditions = _never_meet(nest, context, lambda a, b: a.node is store and b.node in inside)
    if conditions is None:
        return None
    return nest.revised(ir.replace_run(nest.body, (loop, store), (store, loop)), conditions)


def _never_meet(
    nest: ir.Nest, context: ir.Context, matters: Callable[[Access, Access], bool]
) -> list[ir.Condition] | None:
    """The conditions under which no pair that `matters` conflicts within one iteration."""
    dependences = Dependences(nest.body)
    pairs = [
        (one, other)
        for accesses in dependences.memory.by_storage.values()
        for one, other in product(accesses, repeat=2)
        if (one.writes or other.writes) and matters(one, other)
    ]
    if any(dependences.meet(*pair, len(ir.loops_of(context))) for pair in pairs):
        return None
    return [condition for one, _ in pairs for condition in dependences.condition(one.storage)]


def _forwarded(
    nest: ir.Nest, holder: ir.Assign, context: ir.Context, temporary: Expr, value: Expr
) -> ir.Nest | None:
    """Replace the temporary by `value` after `holder`, if nothing changes either in between."""
    block = ir.siblings(holder, context, nest.body)
    rest = block[block.index(holder) + 1 :]
    users = [at for at, node in enumerate(rest) if temporary in walk(*ir.all_roots((node,)))]
    run = rest[: users[-1] + 1] if users else ()
    statements = [node for node, _ in ir.nodes(run)]
    if not run or any(isinstance(n, ir.Assign) and n.target == temporary for n in statements):
        return None
    # A statement reads before it stores, so the last one may store anywhere.
    storing, held = statements if ir.inner(run[-1]) else statements[:-1], set(loads(value))

    def overwrites(read: Access, write: Access) -> bool:
        return read.node is holder and read.place in held and write.writes and write.node in storing

    if (conditions := _never_meet(nest, context, overwrites)) is None:
        return None

    def change(node: ir.Node, _: ir.Context) -> ir.Body:
        uses_it = temporary in walk(*ir.all_roots((node,)))
        return (ir.substituted(node, {temporary: value}) if uses_it else node,)

    return nest.revised(ir.replace_run(nest.body, run, ir.splice(run, change)), conditions)
