"""The variables of which each iteration of a loop could have a copy of its own."""

from recognizer.analysis.accesses import Access, AccessSet, Storage
from recognizer.analysis.liveness import read_first
from recognizer.analysis.ranges import entered_loops, highest, is_rectangular, lowest, nonnegative
from recognizer.ir.expressions import Variable
from recognizer.ir.nest import Branch, Loop, Nest, Node, nodes, siblings
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.traversal import counters


def private_storage(nest: Nest, loop: Loop, memory: AccessSet) -> list[Storage]:
    """The storage that the loop writes, and that each iteration writes before reading it."""
    exposed, found = read_first(loop.body), []
    inside = [access for access in memory.accesses if loop in access.loops]
    for storage in dict.fromkeys(access.storage for access in inside if access.writes):
        uses = [access for access in inside if access.storage == storage]
        place = uses[0].place
        if isinstance(place, Variable) and not place.type.rank:
            is_private = place not in exposed
        else:
            array = place if isinstance(place, Variable) else storage.local_array
            is_private = array in nest.scratch and (
                _is_reset_first(array, inside)
                or (not storage.is_scalar and _is_filled_first(uses, loop, memory))
            )
        found += [storage] if is_private else []
    return found


def _is_reset_first(array: Variable | None, inside: list[Access]) -> bool:
    """Whether each use of an element follows the array's declaration, or a clearing of it all."""
    wholes = [access for access in inside if access.place == array and access.writes]
    after_reset: set[Node] = set()
    for whole in wholes:
        block = siblings(whole.node, whole.context, ())
        after_reset.update(node for node, _ in nodes(block[block.index(whole.node) :]))
    uses = (access for access in inside if access.storage.local_array == array)
    return bool(wholes) and all(use.node in after_reset for use in uses)


def _is_filled_first(uses: list[Access], loop: Loop, memory: AccessSet) -> bool:
    """Whether the first access writes every element that the others use, before they use it."""
    first, *others = uses
    strides = memory.strides(first)
    if not first.writes or strides is None:
        return False
    own = tuple(strides)
    around = first.context[: len(first.context) - len(own)]
    if first.context[len(around) :] != own or loop not in around or not is_rectangular(own):
        return False
    if any(use.context[: len(around)] != around for use in others):
        return False
    if isinstance(around[-1], Branch):
        return False
    size = ONE
    for each in reversed(own):
        if strides[each] != size:
            return False
        size *= each.trips
    if first.offset != sum((strides[each] * each.counter for each in own), ZERO):
        return False
    array = first.storage.local_array
    whole = array is not None and _has_length(array, size)
    tested = entered_loops(memory.body)  # the guard makes sure that these are not empty
    positive = [each.trips for each in own if each in tested]
    return all(
        _comes_after(use, first, own) and (whole or _is_within(use, size, positive))
        for use in others
    )


def _has_length(array: Variable, size: Poly) -> bool:
    """Whether the array has exactly `size` elements in every run and every build."""
    is_fixed = size.constant is not None and not array.lengths
    return is_fixed and array.type.dimensions == (size.constant,)


def _comes_after(use: Access, first: Access, own: tuple[Loop, ...]) -> bool:
    return use.place == first.place or not own or own[0] not in use.loops


def _is_within(use: Access, size: Poly, positive: list[Poly]) -> bool:
    positive = positive + [loop.trips for loop in use.loops]
    low, high = lowest(use.offset, use.loops), highest(use.offset, use.loops)
    if low is None or high is None or counters(low, high):
        return False
    return nonnegative(low, positive) and nonnegative(size - 1 - high, positive)
