"""Where the original skips a zero factor, the test that multiplying by it changes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from recognizer.analysis.accesses import Access, Memory, Storage, loads
from recognizer.analysis.ranges import is_rectangular
from recognizer.ir.expressions import Variable
from recognizer.ir.nest import Assign
from recognizer.ir.spelling import describe_array, spell
from recognizer.ir.traversal import counters
from recognizer.reasons import Refused
from recognizer.transform.overlap import box, unbounded


@dataclass(frozen=True)
class Skip:
    """Either none of the tested values is zero, or all of the others are finite."""

    tested: tuple[Access, ...]
    others: tuple[Access, ...]

    @property
    def accesses(self) -> tuple[Access, ...]:
        return self.tested + self.others

    def test(self, memory: Memory, tables: Mapping[Storage, str]) -> str:
        sides = (
            " && ".join(_all(wanted, access, memory, tables) for access in accesses)
            for wanted, accesses in (("NONZERO", self.tested), ("FINITE", self.others))
        )
        return "(({})\n        || ({}))".format(*sides)


def skips_of(memory: Memory) -> list[Skip]:
    found = []
    for node in dict.fromkeys(access.node for access in memory.accesses):
        if not isinstance(node, Assign) or node.unless_zero is None:
            continue
        own = (a for a in memory.accesses if a.node is node and a.place != node.target)
        factors = [access for access in own if access.place.type.is_floating]
        for access in factors:
            if memory.changes(access.place):
                detail = f"a zero factor is skipped, and {describe_array(access.base)} changes too"
                raise Refused("dependence", detail, (node.span.line,))
        tested = tuple(a for a in factors if a.place in loads(node.unless_zero))
        others = tuple(a for a in factors if a.place != node.unless_zero)
        found += [Skip(tested, others)] if tested and others else []
    return found


def _all(wanted: str, access: Access, memory: Memory, tables: Mapping[Storage, str]) -> str:
    if access.storage in tables:
        return f"RECOGNIZE_ROWS_{wanted}({tables[access.storage]})"
    if isinstance(access.place, Variable):
        name = spell(access.place)
        return f"{name} - {name} <= 0" if wanted == "FINITE" else f"({name} < 0 || {name} > 0)"
    first, sides = box(access, memory)
    moving = (loop for loop in access.loops if loop.counter in counters(access.place))
    if len(sides) > 2 or not is_rectangular(moving):
        raise unbounded(access)
    return f"RECOGNIZE_ALL_{wanted}({first}, {', '.join(sides)})"
