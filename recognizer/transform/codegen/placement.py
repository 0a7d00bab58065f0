"""Fitting a replacement into the file: its comment, the original, indentation and line ends."""

import re
import textwrap
from dataclasses import dataclass

from recognizer.frontend import lexer, markers
from recognizer.transform.codegen.code import (
    Lines,
    as_expression,
    block,
    is_block,
    is_one_statement,
)
from recognizer.transform.codegen.dispatch import ORIGINAL
from recognizer.transform.legality.region import Region


@dataclass(frozen=True)
class Style:
    headline: str
    """What is replaced by what, and when the original runs instead."""
    commented: bool
    ifdef: str | None


def fitted(region: Region, code: Lines, style: Style) -> bytes:
    """The bytes that replace the region's."""
    raw, result = region.file.raw, region.loop.result
    margin = lexer.margin_at(raw, region.loop.span.start)
    has_pragma = region.start < region.loop.span.start
    original = lexer.decode(raw[region.start : region.end])
    original = f"{result.name} = {original};" if result and not style.commented else original
    source = re.split(r"\r?\n", original if has_pragma else margin + original)

    if not (is_one_statement(code) or is_block(code) or result or region.stands_alone):
        code = block("", code)
    if style.ifdef:
        code = [f"#ifdef {style.ifdef}", *code, "#else", ORIGINAL, "#endif"]
    code = as_expression(result, code) if result else code
    lines = [*_comment(style, source), *code, markers.END]

    unit = _indent_unit(source, margin)
    placed: Lines = []
    for line in lines:
        depth = (len(line) - len(line.lstrip(" "))) // 4 if not line.startswith(" *") else 0
        if line.strip(" ") == ORIGINAL:
            placed += _shifted(source, unit * depth)
        else:
            placed.append(
                line if line.startswith("#") else margin + unit * depth + line[4 * depth :]
            )
    text = lexer.line_end(raw).join(placed)
    return lexer.encode(text if has_pragma else text.removeprefix(margin))


def _comment(style: Style, source: Lines) -> Lines:
    if not style.commented:
        wrapped = textwrap.wrap(_inert(f"recognize: {style.headline}"), 88, break_long_words=False)
        lines = [f"/* {wrapped[0]}", *(f" * {line}" for line in wrapped[1:])]
        return [*lines[:-1], f"{lines[-1]} */"]
    depths = [
        len(line) - len(line.lstrip()) for line in source if line.strip()[:1] not in ("", "#")
    ]
    quoted = (line[min(min(depths), len(line) - len(line.lstrip())) :] for line in source)
    body = [f" *   {_inert(line)}".rstrip() for line in quoted]
    return [f"/* recognize: {_inert(style.headline)} The original:", *body, " */"]


def _inert(text: str) -> str:
    """Text that neither opens nor closes a comment."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)", " ", text)


def _indent_unit(source: Lines, margin: str) -> str:
    if "\t" in margin:
        return "\t"
    deeper = (re.match(rf"{margin}( +|\t)\S", line) for line in source[1:])
    unit = next((found[1] for found in deeper if found), "    ")
    return unit if len(unit) <= 4 else "    "


def _shifted(source: Lines, extra: str) -> Lines:
    """The original one level deeper, but for directives and lines that continue a token."""
    if any('R"' in line for line in source):  # a raw string may span lines
        return source
    return [
        line if previous.endswith("\\") or line[:1] in ("", "#") else extra + line
        for previous, line in zip(["", *source], source, strict=False)
    ]
