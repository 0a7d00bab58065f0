"""A bound on the arrays of which each thread has its own, since they go on its stack."""

from collections.abc import Iterable
from math import prod

from recognizer.ir.expressions import Literal, Named, Op, Variable
from recognizer.ir.nest import Condition
from recognizer.ir.statements import declared
from recognizer.ir.types import INT, SIZE
from recognizer.parallel.callees import callees
from recognizer.parallel.legality import Parallel
from recognizer.reasons import Refused
from recognizer.transform.region import Region

HOST_BYTES = 512 << 10
"""A worker's stack may be as small as 2 MiB, and the calling thread holds the original too."""
DEVICE_BYTES = 8 << 10
"""OpenCL on a CPU puts the copies of a whole group, 256 of them, on one stack."""


def check_stack(parallel: Parallel, region: Region, most: int) -> None:
    """Refuse if this build's arrays are too large."""
    arrays = _copied(parallel) + _declared(region)
    if sum(map(_bytes, arrays)) > most:
        name = max(arrays, key=_bytes).name
        detail = f"each thread would need its own {name}, and over {most >> 10} KiB of stack"
        raise Refused("unsupported-construct", detail)


def stack_conditions(parallel: Parallel) -> list[Condition]:
    """Another build, or the run, may pick the length of an array that a clause copies."""
    found = []
    for array in _copied(parallel):
        if array.lengths or None in array.type.dimensions:
            size = Named(f"sizeof({array.name})", Literal(_bytes(array), SIZE), SIZE)
            test = Op("<=", (size, Literal(HOST_BYTES, INT)), INT)
            found.append(Condition(test, f"{array.name} is too large for a thread's stack"))
    return found


def _copied(parallel: Parallel) -> list[Variable]:
    return _arrays(set(parallel.private) - parallel.nest.private)


def _declared(region: Region) -> list[Variable]:
    called = (each.body for each in callees((region.loop,), region.file.program))
    return _arrays(each for block in ((region.loop,), *called) for each in declared(block))


def _arrays(variables: Iterable[Variable]) -> list[Variable]:
    return sorted(
        (each for each in variables if each.type.rank and each.storage == "local"), key=repr
    )


def _bytes(array: Variable) -> int:
    return prod(n or 1 for n in array.type.dimensions) * max(array.type.element.bits // 8, 1)
