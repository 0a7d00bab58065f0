"""The hot nests that need no tracking, since `transform` already rewrites where their time goes."""

from collections.abc import Container, Mapping

from recognizer.dynamic.profile.outline import Shape
from recognizer.dynamic.profile.results import Nest

_MOST_OF_THE_TIME = 0.9
_MANY_ITERATIONS = 10_000
"""With fewer, a rewritten loop cannot fill the cores, so a loop around it is worth tracking."""


def settled(hot: Mapping[Shape, Nest], rewritten: Container[tuple[str, int]]) -> set[Shape]:
    """`rewritten` has the file and line of each loop that `transform` would rewrite."""

    def covered_share(shape: Shape, nest: Nest) -> float:
        """The nest's own share, in proportion to its iterations in large rewritten loops."""
        loops = dict(zip(shape.loops(), nest.loops, strict=True))

        def iterations(top: Shape) -> int:
            return sum(loops[each].trips or 0 for each in top.loops())

        def covered(top: Shape) -> int:
            is_large = iterations(top) >= _MANY_ITERATIONS * loops[top].executions
            if is_large and (top.span.file, top.span.line) in rewritten:
                return iterations(top)
            return sum(map(covered, top.inner))

        return nest.own_share * covered(shape) / max(iterations(shape), 1)

    shares = {shape: covered_share(shape, nest) for shape, nest in hot.items()}
    # There is no call graph, but a nest cannot spend more time outside rewrites than the run does.
    elsewhere = 1 - sum(shares.values())
    return {
        shape
        for shape, nest in hot.items()
        if (nest.file, nest.line) in rewritten
        or max(shares[shape], nest.share - elsewhere) >= _MOST_OF_THE_TIME * nest.share
    }
