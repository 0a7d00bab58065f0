"""The macro calls (marks) that each pass inserts in the source. They change no line number."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from recognizer.dynamic.profile.outline import Shape
from recognizer.dynamic.profile.variables import Birth, LoopVariables, Scalar
from recognizer.frontend import lexer
from recognizer.ir.statements import Span


@dataclass(frozen=True)
class Mark:
    file: str
    offset: int
    text: str
    closes: bool = False


class Marked:
    """Files with marks in them. Marks at one place keep their order, after those that close."""

    def __init__(self, texts: Mapping[str, bytes], marks: Iterable[Mark]) -> None:
        self._texts = texts
        self._marks: dict[str, list[Mark]] = defaultdict(list)
        for mark in sorted(marks, key=lambda each: (each.offset, not each.closes)):
            self._marks[mark.file].append(mark)

    def files(self) -> dict[str, bytes]:
        """Every file, even one with no marks, so that the build compiles all of them again."""
        return {file: self._joined(file, True) for file in self._texts}

    def as_compiled(self, file: str) -> bytes:
        """The text to which the compiler's lines and columns refer."""
        return self._joined(file, False)

    def _joined(self, file: str, with_own_lines: bool) -> bytes:
        raw, parts, done = self._texts[file], [], 0
        for mark in self._marks[file]:
            parts.append(raw[done : mark.offset])
            done = mark.offset
            if mark.closes or not raw[done : done + 80].lstrip(b" \t").startswith(b"#"):
                parts.append(lexer.encode(mark.text))
            elif with_own_lines:  # a pragma must start its line
                line = len(lexer.line_starts(raw[:done]))
                parts.append(lexer.encode(f"{mark.text}\n#line {line}\n"))
        return b"".join([*parts, raw[done:]])


def numbered(nests: Iterable[Shape]) -> dict[Span, int]:
    """The numbers by which the run-time code knows the loops. They start from 1."""
    spans = (shape.span for nest in nests for shape in nest.loops())
    return {span: number for number, span in enumerate(spans, 1)}


def timing_marks(nests: Sequence[Shape]) -> Iterator[Mark]:
    numbers = numbered(nests)

    def marks(shape: Shape, nest: int, summed: Sequence[Shape]) -> Iterator[Mark]:
        """Loops are counted in variables of the nest, unless threads would share those."""
        number = numbers[shape.span]
        group = [shape] if shape.has_threads else shape.loops()
        opening = [f"RECOGNIZE_SUM({numbers[each.span]})" for each in group if each not in summed]
        opening += [f"RECOGNIZE_LOOP({number})"]
        # The timer comes last, so that the counting lies outside it.
        opening += [f"RECOGNIZE_{'NEST' if shape.calls else 'LEAF'}({nest})"] * (number == nest)
        trip = None if shape.is_threaded else f"RECOGNIZE_TRIP({number})"
        inner = (mark for each in shape.inner for mark in marks(each, nest, [*summed, *group]))
        yield from _around(shape, " ".join(opening), trip, inner)

    return (mark for nest in nests for mark in marks(nest, numbers[nest.span], ()))


def tracking_marks(
    nests: Sequence[Shape],
    watched: Mapping[Span, LoopVariables],
    births: Iterable[Birth],
    scalars: Sequence[Scalar],
) -> Iterator[Mark]:
    """The run-time code knows a scalar by its position in `scalars`, counted from 1."""
    numbers = numbered(nests)

    def marks(shape: Shape, macro: str) -> Iterator[Mark]:
        number, own = numbers[shape.span], watched[shape.span]
        escapes = [f"RECOGNIZE_POINTER({name})" for name in own.pointers]
        escapes += [f"RECOGNIZE_OBJECT({name})" for name in own.objects]
        escapes += [f"RECOGNIZE_SCALAR({s.name}, {scalars.index(s) + 1})" for s in own.scalars]
        inner = (mark for each in shape.inner for mark in marks(each, "RECOGNIZE_LOOP"))
        trip = f"RECOGNIZE_TRIP({number}, {' '.join(escapes)})"
        yield from _around(shape, f"{macro}({number})", trip, inner)

    for each in sorted(births):
        yield Mark(each.file, each.offset, f" RECOGNIZE_BORN({each.name})", closes=True)
    for nest in nests:
        yield from marks(nest, "RECOGNIZE_NEST")


def _around(shape: Shape, opening: str, trip: str | None, inner: Iterable[Mark]) -> Iterator[Mark]:
    """The opening declares variables whose cleanup runs however the loop is left."""
    file = shape.span.file
    yield Mark(file, shape.start, f"{{ {opening} ")
    if trip and shape.body:
        yield Mark(file, shape.body[0], f" {{ {trip} ")
    yield from inner
    if trip and shape.body:
        yield Mark(file, shape.body[1], " } ", closes=True)
    yield Mark(file, shape.end, " }", closes=True)
