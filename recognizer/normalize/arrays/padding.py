"""A window that is tested against the edges of an image slides over a padded copy instead.

    if (0 <= x + d - 1 && x + d - 1 < n) s += f[d] * image[x + d - 1];
    s += f[d] * (0 <= x + d - 1 && x + d - 1 < n ? image[x + d - 1] : 0);
    s += f[d] * padded[x + d];

Where the original skips the product, the guard makes sure that the filter is finite.
"""

from dataclasses import replace

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.ranges import positives
from recognizer.analysis.simplify import simplified
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import added_terms, is_zero, uncast
from recognizer.ir.expressions import Element, Expr, Op, Variable
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, substitution, walk
from recognizer.ir.types import LONG, pointer_to
from recognizer.normalize.arrays.windows import Axis, axes_of, conditions_of, edge_tests
from recognizer.normalize.loops.decisions import tests_in
from recognizer.normalize.reductions.temporaries import substitute_temporaries
from recognizer.normalize.reductions.zero_skips import adds_multiple, factors_of


def pad_images(nest: ir.Nest) -> ir.Nest:
    if not any(len(counters(part)) == 2 for part in walk(*tests_in(nest.body))):
        return nest
    plain = substitute_temporaries(replace(nest, body=_with_choices(nest.body)))
    found = (_padded(plain, update, context) for update, context in ir.assignments(plain.body))
    return next(filter(None, found), nest)


def _with_choices(body: ir.Body) -> ir.Body:
    """A branch that only picks the value of a scalar becomes `?:`."""
    result: list[ir.Node] = []
    for node in body:
        node = ir.map_bodies(node, _with_choices)
        if isinstance(node, ir.Branch):
            node = _choice(node, result[-1] if result else None) or node
        result.append(node)
    return tuple(result)


def _choice(branch: ir.Branch, previous: ir.Node | None) -> ir.Assign | None:
    default = (previous,) if isinstance(previous, ir.Assign) and is_zero(previous.value) else ()
    match branch.then or default, branch.otherwise or default:
        case (ir.Assign(Variable() as name, one),), (ir.Assign(same, other),) if name == same:
            if name.type.is_floating and (is_zero(one) or is_zero(other)):
                return ir.Assign(name, Op("?:", (branch.test, one, other), name.type), branch.span)
    return None


def _padded(nest: ir.Nest, update: ir.Assign, context: ir.Context) -> ir.Nest | None:
    tests: dict[ir.Node, list[Expr]] = {
        node: edge_tests(node.test, passes=bool(node.then))
        for node in context
        if isinstance(node, ir.Branch)
    }
    is_skipped, bare, chosen = bool(tests), replace(update, text=None), None
    choices = (each for each in _factors(update) if isinstance(each, Op) and each.op == "?:")
    if choice := next(choices, None):
        tests[update], chosen = _unless_zero(choice)
        bare = replace(bare, value=substitution({choice: chosen})(bare.value))

    loops, every = ir.loops_of(context), [test for each in tests.values() for test in each]
    axes = axes_of(every, loops)
    image = axes and _image(bare, axes)
    if not axes or not image or (chosen and uncast(chosen) != image):
        return None
    fixed = (image, *every, *(loop.trips for loop in loops))
    if not adds_multiple(bare, image) or AccessSet(nest.body).changes(*fixed):
        return None

    padding, element = _copy(image, axes, loops, update)
    new = replace(
        bare,
        value=substitution({image: element})(bare.value),
        unless_zero=element if is_skipped else None,
    )

    def untested(node: ir.Node, _: ir.Context) -> ir.Body:
        if isinstance(node, ir.Branch) and node in tests:
            return ir.splice(node.then + node.otherwise, untested)
        return (new if node is update else node,)

    outermost = next((node for node in context if node in tests), update)
    alone = untested(outermost, ())
    if len(alone) != 1 or not ir.perfect_nest(alone[0]):
        return None
    conditions = conditions_of(axes, [(node, tests.get(node, [])) for node in (*context, update)])
    positive = positives(each.test for each in conditions)
    copy = ir.splice(padding.copy, lambda node, _: (_with_simple_trips(node, positive),))
    padding = replace(padding, copy=copy)
    return replace(nest.revised(ir.splice(nest.body, untested), conditions), padding=padding)


def _with_simple_trips(node: ir.Node, positive: list[Poly]) -> ir.Node:
    return (
        replace(node, trips=simplified(node.trips, positive)) if isinstance(node, ir.Loop) else node
    )


def _unless_zero(value: Expr) -> tuple[list[Expr], Expr]:
    """The tests under which a choice is other than zero, and its value then."""
    match uncast(value):
        case Op("?:", (test, one, other)) as choice if is_zero(one) or is_zero(other):
            tests, chosen = _unless_zero(other if is_zero(one) else one)
            return edge_tests(test, not is_zero(one)) + tests, substitution({choice: chosen})(value)
    return [], value


def _factors(update: ir.Assign) -> list[Expr]:
    return [factor for _, term in added_terms(update) or () for factor in factors_of(term)]


def _image(update: ir.Assign, axes: list[Axis]) -> Element | None:
    """The one factor that the window slides over, if another is a filter."""
    windows = [axis.counters for axis in axes if len(axis.counters) == 2]
    factors = _factors(update)
    places = (update.target, *factors)
    match [each for each in places if any(window <= counters(each) for window in windows)]:
        case [Element() as image] if image in factors and image.type.kind == "real":
            weights = counters(*(each for each in factors if each != image))
            follows = all(axis.is_index_of(image) for axis in axes)
            return image if follows and all(window & weights for window in windows) else None
    return None


def _copy(
    image: Element, axes: list[Axis], loops: tuple[ir.Loop, ...], update: ir.Assign
) -> tuple[ir.Padding, Element]:
    """The copy, in the order of the image's own dimensions, and the image's element in it."""
    untested = counters(image).difference(*(axis.counters for axis in axes))
    axes = axes + [Axis.along(loop) for loop in loops if loop.counter in untested]
    axes.sort(key=lambda axis: axis.coarseness(image), reverse=True)
    array = Variable("recognize_padded", pointer_to(image.type), 0)
    sizes = {Variable(f"recognize_size{at}", LONG, 0): axis for at, axis in enumerate(axes, 1)}
    read = written = ZERO
    source: Expr = image
    for size, axis in sizes.items():
        inside = axis.first + axis.copy_loop.counter
        read, written = read * size + axis.position, written * size + inside
        source = axis.at(source, inside)
    store = ir.Assign(Element(written + array, image.type), source, update.span)
    copy = ir.wrap([axis.copy_loop for axis in axes], (store,))
    padding = ir.Padding(array, tuple((size, axis.size) for size, axis in sizes.items()), copy)
    return padding, Element(read + array, image.type)
