"""Runs programs on the stand-in, which counts their calls and can fail any one."""

from tests.runtime.building import ALWAYS, run
from tests.standin import read_report


def counted(program, *arguments, **settings):
    """Run on the stand-in, which must reject and leak nothing; its counters, and standard error."""
    report = program.with_name("report")
    done = run(program, *arguments, STANDIN_REPORT=report, RELEASE_KEPT=1, **settings)
    counts = read_report(report)
    assert counts["rejected"] == counts["live_allocations"] == counts["live_handles"] == 0
    return counts, done.stderr


def fail_each_call(program, *arguments):
    """Every run must get its results right. Returns the counters of a run in which none fails."""
    counts, _ = counted(program, *arguments, **ALWAYS)
    calls = range(1, counts["calls"] + 1)
    logs = (counted(program, *arguments, STANDIN_FAIL=call, **ALWAYS)[1] for call in calls)
    warned = [log.count("cannot use the GPU") for log in logs]
    pinned = counts.get("cudaMallocHost", 0)  # plain memory serves as well
    at_exit = warned.count(0) - pinned
    assert set(warned) <= {0, 1} and warned[: len(warned) - at_exit].count(0) == pinned
    assert at_exit <= sum(n for name, n in counts.items() if "Free" in name or "Destroy" in name)
    return counts
