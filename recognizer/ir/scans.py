"""Passes that a guard makes over some of a nest's iterations, as an inspector does."""

from dataclasses import dataclass, field

from recognizer.ir.expressions import Counter, Expr, Variable
from recognizer.ir.polynomial import Poly
from recognizer.ir.types import LONG


@dataclass(frozen=True)
class Count:
    """A loop without its body."""

    counter: Counter
    trips: Poly


Step = Count | Expr
"""A loop or a test. In a sequence of steps, each holds those that follow it."""


def counts_in(steps: tuple[Step, ...]) -> list[Count]:
    return [each for each in steps if isinstance(each, Count)]


def tests_in(steps: tuple[Step, ...]) -> list[Expr]:
    return [each for each in steps if not isinstance(each, Count)]


def step_roots(steps: tuple[Step, ...]) -> list[Expr | Poly]:
    return [each.trips if isinstance(each, Count) else each for each in steps]


@dataclass(frozen=True)
class Sweep:
    """A range of offsets or addresses, for each iteration that the steps lead to."""

    steps: tuple[Step, ...]
    low: Poly
    high: Poly
    rests_on: frozenset[Expr] = field(default=frozenset(), compare=False)
    """The arrays whose values decide what it loads. No store of the nest may reach these."""

    @property
    def roots(self) -> list[Expr | Poly]:
        return [*step_roots(self.steps), self.low, self.high]


@dataclass(frozen=True)
class Scan:
    """Sets two variables to the least and the greatest value of a sweep. It fails with none."""

    name: str
    sweep: Sweep

    @property
    def low(self) -> Variable:
        return Variable(f"{self.name}_low", LONG, 0)

    @property
    def high(self) -> Variable:
        return Variable(f"{self.name}_high", LONG, 0)
