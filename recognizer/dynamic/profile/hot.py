"""The part of a profile that steers a rewrite."""

from recognizer.base.options import HotNest
from recognizer.dynamic.profile.results import Profile

LEAST_SHARE = 0.01


def hot_nests(profile: Profile, least_share: float = LEAST_SHARE) -> tuple[HotNest, ...]:
    """A nest's share includes the nests that it calls, as threads would share those too."""
    return tuple(
        HotNest(
            nest.file,
            nest.line,
            nest.end_line,
            tuple((x.line, x.trips / x.executions) for x in nest.loops if x.trips and x.executions),
        )
        for nest in profile.nests
        if nest.share >= least_share
    )
