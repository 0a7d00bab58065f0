"""The ranges that a loop on the host reads and writes, as a test that announces them."""

from collections.abc import Sequence

from recognizer.analysis.accesses import Access, loads
from recognizer.analysis.ranges import entered
from recognizer.base.reasons import Refused
from recognizer.ir.expressions import Element, Variable
from recognizer.ir.nest import ENDLESS, has_opaque, loops_in, variable_of
from recognizer.ir.traversal import counters, walk
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.codegen.casts import casts_for
from recognizer.transform.codegen.guards import needed_tests, printed_tests
from recognizer.transform.legality.overlap import spans
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.text_checks import check_text
from recognizer.transform.rewrite.regions.edit_uses import host_access
from recognizer.transform.rewrite.regions.plan import DeviceData

_MOST_RANGES = 8
_UNKNOWN = "unbounded-access", "what it uses is not known beforehand"


def announcements(region: Region, analysis: FileAnalysis, data: DeviceData) -> list[str]:
    """Tests after which the loop may run. Raises `Refused` if none can be made."""
    if check_text(region).condition:  # another build uses other memory
        raise Refused(*_UNKNOWN)
    facts = analysis.written_facts(region.function, region.loop)
    nest, memory = facts.nest, facts.dependences.memory
    if has_opaque(nest.body) or any(each.trips == ENDLESS for each in loops_in(nest.body)):
        raise Refused(*_UNKNOWN)

    def is_concerned(place: Variable | Element, writes: bool) -> bool:
        if variable_of(place) in nest.private:
            return False
        access = host_access(place, writes, analysis.program)
        reuses = writes and isinstance(place, Element) and bool(counters(place))
        return access is not None and (reuses or data.concerns(access))

    entry = [each.test for each in (*nest.conditions, *entered(nest.body))]
    groups: list[tuple[str, list[Access]]] = [
        (f"recognize_host_{'writes' if writes else 'reads'}", found)
        for accesses in memory.by_storage.values()
        for writes in (False, True)
        if (found := [a for a in accesses if a.writes == writes and is_concerned(a.place, writes)])
    ]
    # The ranges must not rest on what may be on the device, or on what the loop may change.
    addresses = (
        a.place.address for _, found in groups for a in found if isinstance(a.place, Element)
    )
    exits = (value for _, value in nest.exit_values)
    premises = loads(*entry, *addresses, *exits, *(each.trips for each in loops_in(nest.body)))
    if (
        any(is_concerned(each, False) for each in premises)
        or any(is_concerned(each, True) for each in nest.induction_variables)
        or _may_change(premises, memory.accesses)
        or any(each.row is not None for _, found in groups for each in found)
    ):
        raise Refused(*_UNKNOWN)
    ranges = {
        span: function
        for function, found in sorted(groups, key=lambda group: group[0])
        for span in spans(found, facts.dependences, entry)
    }
    if len(ranges) > _MOST_RANGES:
        raise Refused(*_UNKNOWN)
    tests = [each.text for each in printed_tests(needed_tests(entry), nest.conditions)]
    casts = casts_for(region, [each.type for each in walk(*premises)])
    return [casts(each) for each in (*tests, *(f"{f}({span})" for span, f in ranges.items()))]


def _may_change(premises: list[Variable | Element], accesses: Sequence[Access]) -> bool:
    """Whether a store through a pointer could reach a size or a pointer that is in memory."""
    stores = (a.place for a in accesses if a.writes and variable_of(a.place) is None)
    kinds = {each.type.kind for each in stores}
    in_memory = (each for each in premises if isinstance(each, Element) or each.storage == "global")
    return any(each.type.kind in kinds for each in in_memory)
