"""Holds the dependences that a run showed against those that static analysis allows."""

from recognizer.analysis.accesses import Storage
from recognizer.base.files import display_path
from recognizer.base.limits import TooComplex
from recognizer.ir.nest import Loop, Opaque
from recognizer.ir.printing import describe_array
from recognizer.recognition.file_analysis import inner_loops
from recognizer.transform.legality.overlap import possible_overlaps


def judged(profile, analysis):
    """For each dependence seen in the survey's loops, why it is allowed, or None if it is not."""
    sites = {}
    waiting = analysis.nests()
    for site in waiting:
        waiting += inner_loops(site)
        sites.setdefault((display_path(site[0][1].span.file), site[0][1].span.line), []).append(
            site
        )
    for nest in profile.nests:
        for place, loop in enumerate(nest.loops):
            earlier = sum(each.line == loop.line for each in nest.loops[:place])
            on_line = sorted(sites[nest.file, loop.line], key=lambda site: site[0][1].span.start)
            for seen in loop.dependences or ():
                reasons = (_allowance(analysis, *reading, seen) for reading in on_line[earlier])
                yield loop, seen, next(filter(None, reasons), None)


def _allowance(analysis, function, loop, seen):
    try:
        facts = analysis.written_facts(function, loop)
    except TooComplex:
        return "not analysed"
    nest, dependences = facts.nest, facts.dependences
    own = next((node for node in nest.body if isinstance(node, Loop)), None)
    carried = [each for each in dependences.all if each.carrier is own and each.kind == seen.kind]
    if any(_is_named(each.sink.storage, seen.variable) for each in carried):
        return "predicted"
    if seen.variable in {each.name for each in nest.induction_variables}:
        return "a closed form"
    if any(isinstance(node, Opaque) for node in facts.contexts):
        return "not analysed"
    if any(seen.line == each.sink.node.span.line for each in carried):
        return "predicted on its line"
    escaping = analysis.liveness(analysis.unprepared(function, loop)[0]).escaping

    def disjoint(one, other):
        return analysis.aliasing.disjoint(analysis.unprepared(function, loop)[0], one, other)

    overlaps = possible_overlaps(nest, dependences.memory, escaping, disjoint, True)
    if any(seen.source_variable != seen.variable or len({*each.names}) == 1 for each in overlaps):
        return "guarded: overlap"
    written = dependences.memory.written
    if any(dependences.condition(each) or each.rows is not None for each in written):
        return "guarded: strides or rows"
    return None


def _is_named(storage: Storage, name):
    return describe_array(storage.base) == name
