"""From the tallies of the second pass to dependences, critical paths and arrays."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from recognizer.dynamic.harness import Run
from recognizer.dynamic.profile import records
from recognizer.dynamic.profile.origins import Namer
from recognizer.dynamic.profile.outline import Shape
from recognizer.dynamic.profile.records import Site, Tally
from recognizer.dynamic.profile.results import Array, Bin, Dependence, Loop, Nest, Strides
from recognizer.ir.statements import Span

_MOST_BINS = 8
_MISSED = (
    "some executions were not tracked: they ran in a second thread or a forked process, "
    "more than 15 loops deep, past a longjmp, or after 2^32 iterations"
)


class Observed:
    """What the second pass saw. `numbers` gives each loop's number in it."""

    def __init__(self, run: Run, numbers: Mapping[Span, int], namer: Namer) -> None:
        self._trouble, self._numbers = run.trouble, numbers
        self._totals = {span: records.loop_totals(run.data, n) for span, n in numbers.items()}
        self._sites = list(records.sites(run.data).values())
        self._tallies: dict[int, list[Tally]] = defaultdict(list)
        for each in records.tallies(run.data):
            self._tallies[each.loop].append(each)
        strides = [each for found in self._tallies.values() for each in found if not each.kind]
        self._moving = {each.site for each in strides if each.least or each.most}
        self._accesses = Counter({each: each.unstrided for each in self._sites})
        for each in strides:
            self._accesses[each.site] += each.others + sum(each.bins.values())
        self._origins = namer.origins(self._sites, self._moving, run.data)

    def completed(self, nest: Nest, shape: Shape) -> Nest:
        totals = self._totals[shape.span]
        if not totals.entered:
            why = "it did not run in the second pass" if not totals.missed else _MISSED
            return replace(nest, note=self._trouble.message if self._trouble else why)
        if not self._sites:  # silence must not be taken for independence
            return replace(nest, note="the compiler reported no access to memory")
        shapes = shape.loops()
        note = _MISSED if any(self._totals[each.span].missed for each in shapes) else None
        if self._trouble and self._trouble.kind != "exit":
            note = f"in the second pass, {self._trouble.message}"
        loops = (
            replace(loop, share=nest.share * min(self._totals[each.span].work / totals.work, 1))
            if totals.work
            else loop
            for loop, each in zip(nest.loops, shapes, strict=True)
        )
        has_path = totals.measured and totals.critical_path
        return replace(
            nest,
            tracking="partial" if note else "complete",
            note=note,
            loops=tuple(map(self._loop, loops, shapes)),
            iterations=round(totals.iterations / totals.measured) if has_path else None,
            critical_path=round(totals.critical_path / totals.measured) if has_path else None,
            parallelism=totals.iterations / totals.critical_path if has_path else None,
            arrays=tuple(self._arrays(shapes, totals.entered)),
        )

    def had_no_turn(self, shape: Shape) -> bool:
        totals = self._totals[shape.span]
        return bool(totals.missed) and not totals.entered

    def _loop(self, loop: Loop, shape: Shape) -> Loop:
        totals = self._totals[shape.span]
        if not shape.body or not totals.entered:
            return loop
        if loop.trips is None and totals.finished:
            trips, most = totals.trips, totals.most_trips
            loop = replace(loop, executions=totals.finished, trips=trips, most_trips=most)
        return replace(loop, dependences=tuple(self._dependences(shape.span)))

    def _dependences(self, span: Span) -> Iterator[Dependence]:
        groups: dict[Dependence, list[Tally]] = defaultdict(list)
        for each in self._tallies[self._numbers[span]]:
            sink, source = self._origins[each.site], self._origins[each.source or each.site]
            # A local scalar that each iteration overwrites is only a temporary.
            if not each.kind or (each.kind != "true" and sink.kind == "scalar"):
                continue
            ends = Dependence(
                kind=each.kind,
                variable=sink.name,
                file=sink.file,
                line=sink.line,
                source_variable=source.name if each.source else None,
                source_line=source.line if each.source else None,
                in_call=not (sink.is_within(span) and source.is_within(span)),
            )
            groups[ends].append(each)
        ordered = sorted(groups, key=lambda d: (records.KINDS.index(d.kind), d.variable, d.line))
        return (_dependence(ends, groups[ends]) for ends in ordered)

    def _arrays(self, shapes: Sequence[Shape], executions: int) -> list[Array]:
        """The accesses grouped by name. A name whose address never changes is not an array."""
        number = self._numbers[shapes[0].span]
        strides = [
            (place, each)
            for place, shape in enumerate(shapes)
            for each in self._tallies[self._numbers[shape.span]]
            if not each.kind and each.site.nest == number
        ]
        groups: dict[str, dict[Site, int]] = defaultdict(dict)
        for site in (each for each in self._sites if each.nest == number and self._accesses[each]):
            if self._origins[site].kind == "data":
                groups[self._origins[site].name][site] = self._accesses[site]
        arrays = (
            _array(name, sites, [pair for pair in strides if pair[1].site in sites], executions)
            for name, sites in groups.items()
            if self._moving.intersection(sites)
        )
        return sorted(arrays, key=lambda each: (-each.reads - each.writes, each.name))


def _dependence(ends: Dependence, tallies: Sequence[Tally]) -> Dependence:
    """In a tally, a distance of 0 stands for one that is not known."""
    counts = _merged(tallies)
    counts[None] += counts.pop(0, 0)
    distances = [value for each in tallies for value in (each.least, each.most, *each.bins)]
    return replace(
        ends,
        count=counts.total(),
        shortest=min(filter(None, distances), default=None),
        longest=max(distances) if all(distances) else None,
        distances=_bins(counts),
    )


def _array(
    name: str, sites: Mapping[Site, int], strides: Sequence[tuple[int, Tally]], executions: int
) -> Array:
    footprint = sum(each.footprint for each in sites)
    size = max(sites, key=sites.__getitem__).size
    places = dict.fromkeys(place for place, _ in strides)
    return Array(
        name=name,
        element_bytes=size,
        reads=sum(sites[each] for each in sites if not each.writes),
        writes=sum(sites[each] for each in sites if each.writes),
        footprint=round(footprint / executions),
        reuse=sum(sites[each] * each.size for each in sites) / footprint if footprint else 0.0,
        strides=tuple(
            Strides(loop=place, bytes=_bins(_merged(t for at, t in strides if at == place)))
            for place in places
        ),
        coalescing=None,
    )


def _merged(tallies: Iterable[Tally]) -> Counter[int | None]:
    counts = Counter[int | None]()
    for each in tallies:
        counts.update(each.bins)
        counts[None] += each.others
    return counts


def _bins(counts: Counter[int | None]) -> tuple[Bin, ...]:
    """The most frequent first, and the rest last."""
    known = [Bin(*pair) for pair in counts.most_common() if pair[0] is not None][:_MOST_BINS]
    rest = counts.total() - sum(each.count for each in known)
    return (*known, Bin(None, rest)) if rest else tuple(known)
