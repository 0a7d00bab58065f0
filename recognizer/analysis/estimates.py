"""Estimates of a program's sizes, and of how often its loops start, from its functions' summaries.

A symbol has the largest value that any statement gives it, in whatever order they run. Another
build or another caller may prove that wrong, so it may decide cost but never legality.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from math import prod
from operator import add, mul, sub

from recognizer.ir.program import Program
from recognizer.ir.summary import FORWARDED, Formula, Repeats, Size, Summary, Symbol

GUESS = 1024
"""What a size is taken to be if nothing is known of it."""
LARGEST_GUESS = GUESS * GUESS
_LARGEST = 10**12
"""The product of a deep nest's sizes must still fit a float."""
_MOST_CHANGES = 8
"""A symbol that keeps growing depends on itself, and is then unknown."""
_DEEPEST = 12
"""The most symbols that a lower bound is followed through. This also ends a recursion."""
_LEAST: dict[str, Callable[[int, int], int]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": lambda left, right: left // max(right, 1),
    "min": min,
    "max": min,  # it may stand for either arm of a choice
}


@dataclass(frozen=True)
class Estimate:
    value: int
    is_known: bool = True
    """Whether it follows from constants alone. If not, 0 stands for a setting with no default."""


_UNKNOWN = Estimate(GUESS, False)
_ONCE_FROM_OUTSIDE = Formula("max", (1, Formula("setting")))
_FROM_OUTSIDE: dict[str, Size] = {"starts": _ONCE_FROM_OUTSIDE, "slices": 1}


@dataclass(frozen=True)
class Frequency:
    """How often a loop starts."""

    starts: Estimate
    slices: Estimate
    """The starts that one pass over the data takes, as the loop gets a row or the like in each."""
    is_remainder: bool = False


class Estimates:
    def __init__(self, summaries: Iterable[Summary], is_open: Callable[[Symbol], bool]) -> None:
        """`is_open` tells the symbols to which code outside the summaries may give a value."""
        self._is_open = is_open
        self._by_file: dict[str, list[Summary]] = defaultdict(list)
        self._sources: dict[Symbol, set[Size]] = defaultdict(set, {FORWARDED: {0}})
        self._solved: dict[Symbol, Estimate] = {}
        for summary in summaries:
            self._by_file[summary.file].append(summary)
            for symbol, size in (*summary.flows, *_call_flows(summary)):
                self._sources[symbol].add(size)

    def of(self, size: Size) -> Estimate:
        self._solve(size)
        return self._evaluate(size)

    def least(self, size: Size, depth: int = _DEEPEST) -> int | None:
        """Its value when each symbol has the least that it is given; None if any is unknown."""
        match size:
            case Symbol() if depth:
                return self.least(Formula("min", tuple(self._sources_of(size))), depth - 1)
            case Formula(op, args) if op in _LEAST and args:
                values = []
                for each in args:
                    if (value := self.least(each, depth)) is None:
                        return None
                    values.append(value)
                return reduce(_LEAST[op], values)
        return size if isinstance(size, int) else None

    def frequency(self, file: str, start: int) -> Frequency:
        """Of the loop at an offset. In a template, the instance that runs most counts."""
        homes = [each for each in self._by_file[file] if each.start <= start < each.end]
        starts, slices, is_remainder = [], [], False
        for home in homes:
            loop = next((each for each in home.loops if each.start == start), None)
            repeats = loop.repeats if loop else Repeats()
            starts.append(Formula("*", (Symbol("starts", home.name), *repeats.starts)))
            slices.append(Formula("*", (Symbol("slices", home.name), *repeats.slices)))
            is_remainder |= bool(loop and loop.is_remainder)
        most = (Formula("max", tuple(x)) if x else _ONCE_FROM_OUTSIDE for x in (starts, slices))
        return Frequency(self.of(next(most)), self.of(next(most)), is_remainder)

    def _sources_of(self, symbol: Symbol) -> list[Size]:
        found = sorted(self._sources.get(symbol, ()), key=repr)  # the same result in every run
        if found and not self._is_open(symbol):
            return found
        return [*found, _FROM_OUTSIDE.get(symbol.kind)]

    def _solve(self, size: Size) -> None:
        """Raises the symbols on which a size depends until no source exceeds them."""
        formulas: dict[Symbol, Formula] = {}
        users: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
        waiting = list(_symbols(size))
        while waiting:
            if (symbol := waiting.pop()) not in formulas and symbol not in self._solved:
                formulas[symbol] = Formula("max", tuple(self._sources_of(symbol)))
                for each in _symbols(formulas[symbol]):
                    users[each][symbol] = None
                    waiting.append(each)
        self._solved |= dict.fromkeys(formulas, Estimate(0))
        changes, stale = Counter[Symbol](), dict.fromkeys(reversed(formulas))
        while stale:
            del stale[symbol := next(iter(stale))]
            old = self._solved[symbol]
            new = _applied("max", [old, self._evaluate(formulas[symbol])])
            if new != old and changes[symbol] <= _MOST_CHANGES:
                changes[symbol] += 1
                self._solved[symbol] = new if changes[symbol] <= _MOST_CHANGES else _UNKNOWN
                stale |= users[symbol]

    def _evaluate(self, size: Size) -> Estimate:
        match size:
            case int():
                return Estimate(max(size, 0))
            case Symbol():
                return self._solved[size]
            case Formula("-", (left, int(right))):
                return _applied("+", [self._evaluate(left), Estimate(-right)])
            case Formula("/", (left, int(right))) if right > 0:
                most = self._evaluate(left)
                return Estimate(-(-most.value // right)) if most.is_known else most
            case Formula("-" | "/", (left, _)):
                return self._evaluate(left)
            case Formula(op, args):
                return _applied(op, [self._evaluate(each) for each in args])
        return _UNKNOWN


def file_estimates(program: Program) -> Estimates:
    """From one file. Others may call what its headers define, and all that is public if it has no
    `main`; and they may set any global or field."""
    summaries, path = program.summaries(), os.path.realpath(program.path)
    is_library = not any(each.is_main for each in summaries)
    shared = {s.name for s in summaries if s.file != path or (is_library and s.is_public)}
    return Estimates(summaries, lambda symbol: symbol.kind == "shared" or symbol.name in shared)


def _applied(op: str, operands: list[Estimate]) -> Estimate:
    values = [each.value for each in operands]
    known = [each.value for each in operands if each.is_known]
    is_known = len(known) == len(values) and op != "setting"
    match op:
        case "min" if known:
            defaults = (each for each in operands if 0 < each.value < min(GUESS, *known))
            return next(defaults, Estimate(min(known)))
        case "min":
            value = values[0]
        case "trips":
            value = values[0] if is_known else max(values[0], GUESS)
        case "+" if is_known:
            value = max(sum(values), 0)
        case "+" if Estimate(0, False) in operands:
            value = 0
        case "*":
            value = prod(values)
        case _:
            value = max(values, default=0)
    return Estimate(min(value, _LARGEST if is_known else LARGEST_GUESS), is_known)


def _call_flows(summary: Summary) -> Iterator[tuple[Symbol, Size]]:
    starts, slices = Symbol("starts", summary.name), Symbol("slices", summary.name)
    if summary.is_main or not summary.name:
        yield starts, 1
    for callee, repeats in summary.calls:
        again = (None,) * (callee == summary.name)
        yield Symbol("starts", callee), Formula("*", (starts, *repeats.starts, *again))
        yield Symbol("slices", callee), Formula("*", repeats.slices) if repeats.starts else slices


def _symbols(size: Size) -> Iterator[Symbol]:
    if isinstance(size, Symbol):
        yield size
    for each in size.args if isinstance(size, Formula) else ():
        yield from _symbols(each)
