"""What runs of the program have measured, by nest."""

from dataclasses import dataclass

from recognizer.base.measured import Measured, Measurements
from recognizer.dynamic.profile.results import Nest, Profile
from recognizer.web.view import NestView


@dataclass(frozen=True)
class Runs:
    profile: Profile | None
    results: Measurements | None
    """Of `verify`."""

    def profiled(self, nest: NestView) -> list[Nest]:
        every = self.profile.nests if self.profile else ()
        return [each for each in every if nest.holds(each.file, each.line)]

    def share(self, nest: NestView) -> float:
        return sum(each.share for each in self.profiled(nest))

    def regions(self, nest: NestView) -> list[Measured]:
        every = self.results.regions if self.results else ()
        return [each for each in every if nest.holds(each.file, each.line)]
