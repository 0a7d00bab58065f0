"""Each region's time in runs of the whole program: with the originals, and with the rewrites.

Times from the comparing run would not predict the program's. There the trace and the other version
have just pulled the data into the cache, and a library's threads have gone to sleep.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product

from recognizer.dynamic.harness import Run
from recognizer.dynamic.harness.runner import Runner
from recognizer.dynamic.verify.records import ORIGINAL, REPLACEMENT, UNTIMED, Record, record_of

_MOST_ROUNDS = 5
_SECONDS_FOR_ROUNDS = 1
_NANOSECOND = 1e-9


@dataclass(frozen=True)
class Times:
    last: Run
    """The last run, or the comparing run if that had trouble."""
    per_call: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Seconds of each region's original and replacement. Rounding may change how often it runs."""


def times_of(copy: Runner, compared: Run, records: Mapping[str, Record]) -> Times:
    """The versions take turns. A short program gets several rounds, and the best times count."""
    timed = {name for name, each in records.items() if each.passed and not each.failed}
    if not timed or (compared.trouble and compared.trouble.kind == "interrupt"):
        return Times(compared)
    samples: dict[tuple[str, int], list[float]] = defaultdict(list)
    seconds = 0.0
    for _, version in product(range(_MOST_ROUNDS), (ORIGINAL, REPLACEMENT)):
        steps = {name: version if name in timed else UNTIMED for name in records}
        run = copy.run_again({name: bytes(Record(timed=step)) for name, step in steps.items()})
        if run.trouble and (not compared.trouble or run.trouble.kind == "interrupt"):
            which = "replacements" if version == REPLACEMENT else "originals"
            message = f"as the {which} were timed, {run.trouble.message}"
            return Times(replace(run, trouble=replace(run.trouble, message=message)))
        for name in timed:
            if (record := record_of(run.data[name])).calls:
                samples[name, version].append(record.time * _NANOSECOND / record.calls)
        seconds += run.seconds
        if version == REPLACEMENT and seconds > _SECONDS_FOR_ROUNDS:
            break
    pairs = {name: (samples[name, ORIGINAL], samples[name, REPLACEMENT]) for name in timed}
    best = {name: (min(old), min(new)) for name, (old, new) in pairs.items() if old and new}
    return Times(compared if compared.trouble else run, best)
