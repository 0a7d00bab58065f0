"""What the tests of the tensor and sparse units share."""

from tests.runtime.building import HERE, STRICT, build, run, templates
from tests.runtime.test_builds import C_ONLY
from tests.standin import header_flags, read_report


def exported(target, unit, name, step):
    """The C test that a unit exports as `pays` or `guard`."""
    return templates(target).part(unit, name, step)


def counted(program, *arguments, **settings):
    """Run on the stand-in, which must reject and leak nothing; its counters, and standard error."""
    report = program.with_name("report")
    done = run(program, *arguments, STANDIN_REPORT=report, **settings)
    counts = read_report(report)
    assert counts["rejected"] == counts["live_allocations"] == counts["live_handles"] == 0
    return counts, done.stderr


def fail_each_call(program, *arguments):
    """Every run must get its results right. Returns the counters of a run in which none fails."""
    counts, _ = counted(program, *arguments, RECOGNIZE_MIN_WORK=0)
    failing = [{"STANDIN_FAIL": call} for call in range(1, counts["calls"] + 1)]
    logs = (counted(program, *arguments, RECOGNIZE_MIN_WORK=0, **each)[1] for each in failing)
    warned = [log.count("cannot use the GPU") for log in logs]
    at_exit = warned.count(0)
    assert warned == [1] * (len(warned) - at_exit) + [0] * at_exit
    assert at_exit <= sum(n for name, n in counts.items() if "Free" in name or "Destroy" in name)
    return counts


def build_strictly(folder, source, compiler, standard, *flags):
    flags = [f"-std={standard}", *STRICT, *([] if "++" in compiler else C_ONLY), *flags]
    build(folder, source, f"-I{HERE}", *header_flags(), *flags, compiler=compiler)
