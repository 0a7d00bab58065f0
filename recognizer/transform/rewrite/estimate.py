"""How much a nest does, from its text alone, to put a report in order."""

from recognizer.ir.expressions import Op
from recognizer.ir.statements import LoopStmt, outermost_loops
from recognizer.ir.traversal import known_value

_UNKNOWN_TRIPS = 256


def iterations(loop: LoopStmt) -> int:
    """Of the innermost bodies."""
    match loop.test:
        case Op("<" | "<=" | "!=", (_, limit)) if (value := known_value(limit)) and value > 0:
            trips = int(value)
        case _:
            trips = _UNKNOWN_TRIPS
    return trips * (sum(map(iterations, outermost_loops(loop.body))) or 1)
