"""Fitting a replacement into the file: its comment, the original, indentation and line ends."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from recognizer import markers
from recognizer import text as lexer
from recognizer.transform.code import Lines, block, conjunction, indented, is_one_statement
from recognizer.transform.region import Region
from recognizer.transform.replacement import Replacement
from recognizer.transform.support import Templates, Unit

ROWS = Unit("rows", "")
_ORIGINAL = "\0"
"""Stands for the original among the generated lines, whose own indentation is kept."""


@dataclass(frozen=True)
class Style:
    headline: str
    """What is replaced by what, and when the original runs instead."""
    live: bool
    commented: bool
    ifdef: str | None
    unused: Sequence[str]
    """Names that nothing else would use any more."""


def line_end(raw: bytes) -> str:
    return "\r\n" if 2 * raw.count(b"\r\n") > raw.count(b"\n") else "\n"


def fitted(
    region: Region, versions: Sequence[Replacement], style: Style, templates: Templates
) -> bytes:
    """The bytes that replace the region's."""
    raw = region.file.raw
    line_start = raw.rfind(b"\n", 0, region.loop.span.start) + 1
    margin = lexer.decode(re.match(rb"[ \t]*", raw[line_start:])[0])  # type: ignore[index]
    has_pragma = region.start < region.loop.span.start
    original = ("" if has_pragma else margin) + lexer.decode(raw[region.start : region.end])
    source = re.split(r"\r?\n", original)

    if style.live:
        code = _chain(versions, templates)
    else:
        code = versions[0].body + [f"(void){name};" for name in style.unused]
    declares = bool(re.match(r"[\w:<> ]+ \**\w+;$", code[0]))
    if not (is_one_statement(code) or (code[0] == "{" and "}" not in code[:-1])) and (
        declares or not region.stands_alone
    ):
        code = block("", code)
    if style.ifdef:
        code = [f"#ifdef {style.ifdef}", *code, "#else", _ORIGINAL, "#endif"]
    lines = [*_comment(style, source), *code, markers.END]

    unit = _indent_unit(source, margin)
    placed: Lines = []
    for line in lines:
        depth = (len(line) - len(line.lstrip(" "))) // 4 if not line.startswith(" *") else 0
        if line.strip(" ") == _ORIGINAL:
            placed += _shifted(source, unit * depth)
        else:
            placed.append(
                line if line.startswith("#") else margin + unit * depth + line[4 * depth :]
            )
    text = line_end(raw).join(placed)
    return lexer.encode(text if has_pragma else text.removeprefix(margin))


def _chain(versions: Sequence[Replacement], templates: Templates) -> Lines:
    """Each version under its guard, and the original for when none applies."""
    otherwise = [_ORIGINAL]
    for version in reversed(versions):
        test = conjunction(version.tests or ["1"])
        if version.tables:
            values = {
                "tables": version.tables,
                "test": test,
                "row_test": conjunction(version.row_tests or ["1"]),
                "body": "\n".join(version.body),
                "otherwise": "\n".join(otherwise),
            }
            otherwise = templates.call(ROWS, values).split("\n")
        elif otherwise[0].startswith("if ("):
            otherwise = [
                *block(f"if ({test})", version.body)[:-1],
                f"}} else {otherwise[0]}",
                *otherwise[1:],
            ]
        else:
            otherwise = [
                *block(f"if ({test})", version.body)[:-1],
                "} else {",
                *indented(otherwise),
                "}",
            ]
    return otherwise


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
    return [
        line if previous.endswith("\\") or line[:1] in ("", "#") else extra + line
        for previous, line in zip(["", *source], source, strict=False)
    ]
