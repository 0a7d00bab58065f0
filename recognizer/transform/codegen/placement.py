"""Fitting a replacement into the file: its comment, the original, indentation and line ends."""

import re
import textwrap
from collections.abc import Callable, Sequence

from recognizer.frontend import lexer, markers
from recognizer.frontend.conditionals import without_directives
from recognizer.transform.codegen.printer import MOST_COLUMNS, Layout, is_one_statement, print_code
from recognizer.transform.codegen.statements import as_expression
from recognizer.transform.codegen.tree import ORIGINAL, Block, Code, Directive, If, Original
from recognizer.transform.legality.region import Region
from recognizer.transform.support.folding import WIDTH


def fitted(
    region: Region,
    code: Code,
    headline: str,
    quotes: bool,
    ifdef: str | None,
    casts: Callable[[str], str],
) -> bytes:
    """The bytes that replace the region's. If it `quotes`, the comment holds the original."""
    raw, result = region.file.raw, region.loop.result
    margin = lexer.margin_at(raw, region.loop.span.start)
    has_pragma = region.start < region.loop.span.start
    original = lexer.decode(raw[region.start : region.end])
    source = lines_of(f"{result.name} = {original};" if result and not quotes else original, region)

    if not (is_one_statement(code) or result or region.stands_alone):
        code = [Block(code)]
    code = _under_condition(region, code) if region.condition else code
    if ifdef:
        code = [Directive(f"#ifdef {ifdef}"), *code, Directive("#else"), ORIGINAL]
        code.append(Directive("#endif"))
    code = [as_expression(result, code)] if result else code
    before = len(lexer.line_before(raw, region.start).expandtabs(4))
    comment = _comment(headline, source if quotes else (), len(margin), before)
    body = print_code(code, Layout(margin, _indent_step(source, margin), source, casts))
    lines = [*(margin + line for line in comment), *body.split("\n"), margin + markers.END]
    text = lexer.line_end(raw).join(lines)
    return lexer.encode(text if has_pragma else text.removeprefix(margin))


def _under_condition(region: Region, code: Code) -> Code:
    """Other builds see just the original. It is written once if a guard ends in it."""
    begin, end = Directive(f"#if {region.condition}"), Directive("#endif")
    has_else = re.search(
        rb"\belse\b", without_directives(region.file.raw)[region.start : region.end]
    )
    match code:
        case [If(test, [Original()], [])] if not has_else:
            return [begin, f"if ({test})", end, ORIGINAL]
        case [If(test, then, [Original()])]:
            return [begin, Block(then, f"if ({test})", " else"), end, ORIGINAL]
    return [begin, *code, Directive("#else"), ORIGINAL, end]


def lines_of(text: str, region: Region) -> list[str]:
    """Those of the region's text or a variant of it, each with its margin."""
    has_pragma = region.start < region.loop.span.start
    margin = "" if has_pragma else lexer.margin_at(region.file.raw, region.loop.span.start)
    return re.split(r"\r?\n", margin + text)


def _comment(headline: str, quoted: Sequence[str], margin: int, first_column: int) -> list[str]:
    words = _inert(f"recognize: {headline}{' The original:' * bool(quoted)}")
    lead = " " * max(first_column - margin, 0)
    width = max(WIDTH - margin, 40)
    first, *rest = textwrap.wrap(words, width, initial_indent=lead, break_long_words=False)
    lines = [f"/* {first.lstrip()}", *(f" * {line}" for line in rest)]
    if not quoted:
        return [*lines[:-1], f"{lines[-1]} */"]
    shared = min(_indentation(line) for line in quoted if line.strip()[:1] not in ("", "#"))
    for line in quoted:
        text = _inert(line[min(shared, _indentation(line)) :])
        room = max(MOST_COLUMNS - margin - 5, 40)
        parts = textwrap.wrap(text, room, subsequent_indent="    ") if len(text) > room else [text]
        lines += [f" *   {part}".rstrip() for part in parts]
    return [*lines, " */"]


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _inert(text: str) -> str:
    """Text that neither opens nor closes a comment."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)", " ", text)


def _indent_step(source: Sequence[str], margin: str) -> str:
    if "\t" in margin:
        return "\t"
    deeper = (re.match(rf"{margin}( +|\t)\S", line) for line in source[1:])
    step = next((found[1] for found in deeper if found), "    ")
    return step if len(step) <= 4 else "    "
