"""How a nest's arrays would behave on a device, and which of its memories would suit them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from recognizer.dynamic.profile.results import Advice, Array, Coalescing, Loop, Nest, advice_on

_CONSTANT_MEMORY_BYTES = 64 << 10
_LEAST_REUSE = 4
_LEAST_OF_THE_WORK = 0.1
_LEAST_THREADS = 16
_MOST_OF_THE_STRIDES = 0.9


def with_threads(nest: Nest, free: Sequence[int]) -> Nest:
    """Picks the loop that a GPU kernel would map to neighbouring threads, and rates coalescing.

    Of the independent (`free`) loops with enough of the work, it is the one along which most
    accesses are coalesced. A reduction loop is taken only if there is no other.
    """

    def merit(place: int) -> tuple[bool, int, int]:
        loop = nest.loops[place]
        sums = any(each.kind == "true" for each in loop.dependences or ())
        good = (a for a in nest.arrays if _along(a, place) in ("coalesced", "broadcast"))
        return not sums, sum(each.reads + each.writes for each in good), loop.depth

    busy = [at for at in free if (nest.loops[at].share or 0) >= nest.share * _LEAST_OF_THE_WORK]
    if not busy or not nest.arrays:
        return nest
    place = max(busy, key=merit)
    arrays = tuple(replace(each, coalescing=_along(each, place)) for each in nest.arrays)
    return replace(nest, thread_loop=place, arrays=arrays)


def _along(array: Array, place: int) -> Coalescing | None:
    bins = next((each.bytes for each in array.strides if each.loop == place), ())
    if not bins:
        return None
    most = _MOST_OF_THE_STRIDES * sum(each.count for each in bins)
    known = {each.value: each.count for each in bins if each.value is not None}
    if known.get(0, 0) >= most:
        return "broadcast"
    if sum(count for bytes, count in known.items() if abs(bytes) <= array.element_bytes) >= most:
        return "coalesced"
    return "strided" if sum(sorted(known.values())[-2:]) >= most else "irregular"


def on_memory(nest: Nest, free: Sequence[int]) -> Iterator[Advice]:
    """Advice on read-only arrays. Only reuse among threads counts, not that across time steps."""
    loop = nest.loops[nest.thread_loop or 0]
    if _mean_trips(loop) < _LEAST_THREADS:
        return
    fixed = {at: each for at, each in enumerate(nest.loops) if at not in free}
    for array in (each for each in nest.arrays if not each.writes and each.coalescing):
        again = (_mean_trips(e) for at, e in fixed.items() if _along(array, at) == "broadcast")
        reuse = array.reuse / max(again, default=1)
        size = f"{array.footprint:,} bytes, each read {reuse:,.0f} times"
        if reuse < _LEAST_REUSE:
            continue
        if array.coalescing == "broadcast" and array.footprint <= _CONSTANT_MEMORY_BYTES:
            text = f"{array.name} suits constant memory: {size}, by neighbouring threads at once"
            yield advice_on(nest, loop, "constant-memory", text)
        elif array.coalescing != "irregular" or array.footprint <= _CONSTANT_MEMORY_BYTES // 2:
            text = f"{array.name} suits shared memory: {size}, by different threads"
            yield advice_on(nest, loop, "shared-memory", text)


def _mean_trips(loop: Loop) -> float:
    return max((loop.trips or 0) / max(loop.executions, 1), 1)
