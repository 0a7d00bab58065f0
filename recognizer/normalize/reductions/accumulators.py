"""A sum is made in the element that it ends up in, so that its accumulator disappears.

    s = 0; for (k...) s += t; c[i] = f(s);          c[i] = 0; for (k...) c[i] += t; c[i] = f(c[i]);
    s = 0; for (k...) s += t; c[i] = a*s + b*c[i];  c[i] = a*0 + b*c[i]; for (k...) c[i] += a*t;

The accumulator may be a small local array, as in a register tile.
"""

from collections.abc import Iterator
from dataclasses import replace

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.analysis.dependence import Dependences
from recognizer.analysis.liveness import live_after
from recognizer.analysis.ranges import is_rectangular
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import (
    Term,
    add_to,
    added_terms,
    is_zero,
    linear_part,
    terms,
    uncast,
    unwidened,
)
from recognizer.ir.arithmetic import total as sum_of
from recognizer.ir.expressions import Element, Expr, Op
from recognizer.ir.traversal import counters, substitution, walk
from recognizer.normalize.prepare.zeros import without_zeros
from recognizer.normalize.reductions.sums import Sum, sums
from recognizer.normalize.reductions.zero_skips import factors_of


def forward_accumulators(nest: ir.Nest) -> ir.Nest:
    while better := next(filter(None, (_forward(nest, each) for each in sums(nest))), None):
        nest = better
    return nest


def _forward(nest: ir.Nest, total: Sum) -> ir.Nest | None:
    last = total.run[-1]
    if total.owner in live_after(nest.body, ())[last] and total.is_scalar:
        return None
    if ir.has_opaque(total.run):
        return None
    # A value that is read afterwards is computed again, for the last iteration alone.
    replayed = total.is_scalar and total.owner in live_after(nest.body, nest.live)[last]
    around = ir.loops_of(total.context)
    if replayed and (around != total.context or not is_rectangular(around)):
        return None
    if (found := _exclusive_use(nest, total)) is None:
        return None
    conditions, overwritten = found
    for part in _movable_parts(total):
        is_sound = not overwritten & _read_after_start(total, part)
        if is_sound and (run := _rewritten(total, part, replayed)) is not None:
            return nest.revised(ir.replace_run(nest.body, total.run, run), conditions)
    return None


def _exclusive_use(nest: ir.Nest, total: Sum) -> tuple[list[ir.Condition], set[Expr]] | None:
    """The conditions under which nothing else uses the destination while it holds the sum.

    Also gives what the store itself reads that may be the destination, as `a[j][i]` is `a[i][j]`.
    """
    dependences = Dependences(nest.body)
    inside = {node for node, _ in ir.nodes(total.run)}
    accesses = [access for access in dependences.memory.accesses if access.node in inside]
    stored = [access for access in accesses if access.node is total.store]
    destination, depth = stored[-1], len(ir.loops_of(total.context))
    pairs = [
        (destination, other)
        for other in accesses
        if other.node is not total.store
        and not (other.node is total.start and total.is_same(other, destination))
    ]
    pairs += [
        (read, other)
        for read in stored[:-1]
        for other in accesses
        if other.writes and other.node is not total.store and not total.holds(read.place)
    ]
    pairs = [(first, second) for first, second in pairs if first.storage == second.storage]
    if any(dependences.meet(first, second, depth) for first, second in pairs):
        return None
    own = [access for access in stored if access.writes or total.holds(access.place)]
    deeper = range(depth, len(destination.loops))
    if any(dependences.meet(each, each, level, ordered=True) for each in own for level in deeper):
        return None
    if any(dependences.condition(each.storage) for each in own[:-1] if deeper):
        return None
    alike = [read for read in stored[:-1] if read.storage == destination.storage]
    overwritten: set[Expr] = {r.place for r in alike if dependences.meet(destination, r, depth)}
    if deeper and overwritten - {destination.place}:  # it may be another element of the tile
        return None
    relied_on = [first for first, _ in pairs] + [destination] * bool(deeper)
    relied_on += [read for read in alike if read.place not in overwritten]
    return [c for each in relied_on for c in dependences.condition(each.storage)], overwritten


def _read_after_start(total: Sum, part: Expr) -> set[Expr]:
    """What is still read after the destination starts to hold the part: factors and the rest."""
    rest = substitution({part: total.read})(total.store.value)
    return {*loads(rest, linear_part(part, total.read, total.read) or part)}


def _movable_parts(total: Sum) -> Iterator[Expr]:
    """The parts of the stored value that the destination could hold from the start, best first."""
    value, target = total.store.value, total.store.target
    if _rounds_by_adding(total):
        yield from [total.read] * (target not in loads(value))
        return
    scaled = linear_part(value, total.read, total.read)
    only_scaled = scaled is not None and uncast(scaled) == uncast(value)
    fixed = not counters(substitution({total.read: total.start_value})(value))
    if only_scaled and fixed and is_zero(total.start_value) and not _multiplies_expressions(total):
        yield value
    if _is_recurrence(total):  # as in a solve, which starts from its right-hand side
        own = (total.read, Op("neg", (total.read,), total.read.type))
        yield from (p for p in walk(value) if linear_part(p, total.read, total.read) in own)
    if target not in loads(value):
        yield total.read
    scales = {part: linear_part(part, total.read, total.start_value) for part in walk(value)}
    linear = {part: scale for part, scale in scales.items() if scale is not None}
    yield from sorted(linear, key=lambda part: bool(counters(linear[part])))


def _multiplies_expressions(total: Sum) -> bool:
    """Whether a term has operands that must be formed. No guard could test their range."""
    updates = (each for each, _ in ir.assignments(total.run) if total.holds(each.target))
    products = (factors_of(term) for each in updates for _, term in added_terms(each) or ())
    moving = ([factor for factor in each if counters(factor)] for each in products)
    return total.read.type.kind == "real" and any(
        len(each) + any(not isinstance(f, Element) for f in each) > 2 for each in moving
    )


def _rounds_by_adding(total: Sum) -> bool:
    """Whether one number is added and taken away again, which rounds the sum to a multiple."""
    updates = (each for each, _ in ir.assignments(total.run) if total.holds(each.target))
    added = [terms(part) for part in walk(total.store.value) if part.type.is_floating]
    added.append([term for each in updates for term in added_terms(each) or ()])
    return any((-sign, term) in each for each in added for sign, term in each)


def _is_recurrence(total: Sum) -> bool:
    """Whether the sum reads what earlier stores have left in the destination's array."""
    accesses = AccessSet(total.run).accesses
    stored = next(each for each in accesses if each.node is total.store and each.writes)
    summing = (each for each in accesses if each.node not in (total.store, total.start))
    return any(each.storage == stored.storage and not each.writes for each in summing)


def _rewritten(total: Sum, part: Expr, replayed: bool) -> ir.Body | None:
    """The run of the sum, with `part` of the stored value accumulated in the destination."""
    store, target = total.store, total.store.target
    hole = Op("hole", (), target.type)
    rest = substitution({part: hole})(store.value)
    wide = total.read.type.precision > target.type.precision
    if part.type != target.type or {target, total.read} & set(loads(rest)):
        return None
    if total.read.type != target.type and not (wide and rest == hole):
        return None
    if wide and is_wide_product(total.run, total.read):
        return None  # no routine rounds such a product, so its sums are better kept in scratch
    scales = part != total.read
    if total.run[-1] is not total.store_node and (scales or rest != hole):
        return None
    precision = total.read.type if wide else None

    first = without_zeros(substitution({total.read: total.start_value})(part))
    exact = is_zero(first) or unwidened(uncast(first)).type == target.type
    start = ir.Assign(target, first, total.start.span, precision=None if exact else precision)
    started = () if unwidened(uncast(first)) == target else ir.wrap(total.store_loops, (start,))
    failed = False

    def change(node: ir.Node, context: ir.Context) -> ir.Body:
        nonlocal failed
        is_replayed = replayed and isinstance(node, ir.Assign) and node.target == total.read
        copy = (node,) if is_replayed else ()
        if node is total.start:
            return copy
        if node is store:
            finished = ir.Assign(target, substitution({hole: target})(rest), store.span)
            return () if rest == hole else (finished,)
        if scales and isinstance(node, ir.Require):
            node = ir.substituted(node, {part: target}) if part in walk(node.test) else node
        destinations = total.destinations(node, context)
        if destinations is None or (destinations and scales and not total.only_adds(node, context)):
            failed = True
        elif destinations and scales and isinstance(node, ir.Assign):
            destination = destinations[node.target]
            value = add_to(destination, _scaled_terms(total, part, node, context))
            update = replace(node, target=destination, value=value, text=None, precision=precision)
            distributed = node.distributed or _has_factor(total, part)
            return (*copy, replace(update, distributed=distributed))
        elif destinations:
            return (*copy, ir.substituted(node, destinations))
        return (node,)

    run = ir.splice(total.run[:1], change) + started + ir.splice(total.run[1:], change)
    return None if failed else run


def is_wide_product(body: ir.Body, total: Expr) -> bool:
    """Whether all that is summed in it are products of elements of its own type."""
    updates = (each for each, _ in ir.assignments(body) if each.target == total)
    products = [loads(term) for each in updates for _, term in added_terms(each) or ()]
    moving = [{each for each in product if counters(each)} for product in products]
    return bool(moving) and all(
        len(each) > 1 and all(x.type.is_always(total.type) for x in each) for each in moving
    )


def _has_factor(total: Sum, part: Expr) -> bool:
    """Whether the part multiplies or divides the accumulator, beyond giving it a sign."""
    scaled = walk(linear_part(part, total.read, total.read) or part)
    return any(isinstance(each, Op) and each.op in ("*", "/") for each in scaled)


def _scaled_terms(total: Sum, part: Expr, update: ir.Assign, context: ir.Context) -> list[Term]:
    """What an update adds, times what the stored part multiplies the accumulator by."""
    moved, precision = total.moved_to(update.target, context), total.store.target.type.precision
    scaled = [
        (sign, uncast(linear_part(moved(part), moved(total.read), term) or term, precision))
        for sign, term in added_terms(update) or ()
    ]
    if len(scaled) < 2:
        return scaled
    # Large terms that cancel must do so before they meet what the destination holds.
    widest = max((term.type for _, term in scaled), key=lambda type: type.bits)
    return [(1, sum_of(scaled, widest))]
