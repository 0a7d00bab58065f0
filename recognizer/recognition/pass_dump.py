"""`--dump-passes`: a loop after each normalization pass that changed it."""

from collections.abc import Collection

from recognizer.base.files import display_path
from recognizer.base.limits import Excesses, excess
from recognizer.frontend.lexer import readable
from recognizer.ir.nest import Nest
from recognizer.ir.pseudocode import block_lines, nest_lines
from recognizer.ir.statements import Block, Function, LoopStmt, all_loops
from recognizer.normalize.pipeline import NORMAL_FORM
from recognizer.recognition.file_analysis import FileAnalysis


def pass_dump(analysis: FileAnalysis, lines: Collection[int] | None = None) -> str:
    """The dump of each nest, or only of those around these lines of the file.

    If an inner loop starts on one of the lines, it is taken as a nest by itself.
    """
    dump: list[str] = []
    for function, nest in (each for instances in analysis.nests() for each in instances):
        span = nest.span
        asked = lines if lines and span.file == analysis.path else ()
        inside = [line for line in asked if span.line <= line <= span.end_line]
        starts = {each.span.line: each for each in reversed(all_loops((nest,)))}
        for line in [span.line] if lines is None else inside:
            dump += _dump(analysis, function, starts.get(line, nest))
    return readable("".join(f"{line}\n" for line in dump))


def _dump(analysis: FileAnalysis, function: Function, loop: LoopStmt) -> list[str]:
    written, original = analysis.unprepared(function, loop)
    title = f"{display_path(loop.span.file)}:{loop.span.line}: in {function.name}"
    last = source = list(block_lines((original,)))
    dump = [f"=== {title}, as parsed", *source, ""]

    def trace(name: str, result: Block | list[Nest]) -> None:
        nonlocal last
        if (shown := _lines(result)) != last:
            dump.extend([f"--- {name}", *(last := shown), ""])

    try:
        analysis.check_size(function, loop)
        dump.append(f"=== {title}, to the normal form")
        at, changed = all_loops(written.body).index(original), written
        for change in NORMAL_FORM.on_function:
            changed = change(changed)
            trace(change.__name__, (all_loops(changed.body)[at],))
        analysis.normal_forms(function, loop, trace)
        dump.append(f"=== {title}, to the as-written form")
        last = source
        analysis.as_written.nest(original, written, analysis.liveness(written), trace)
    except Excesses as error:
        dump += [f"--- stopped: {excess(error)}", ""]
    return dump


def _lines(result: Block | list[Nest]) -> list[str]:
    if isinstance(result, tuple):
        return list(block_lines(result))
    lines: list[str] = []
    for number, nest in enumerate(result, 1):
        lines += [f"// version {number} of {len(result)}"] * (len(result) > 1)
        lines += nest_lines(nest)
    return lines
