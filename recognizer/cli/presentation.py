"""Results as text."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click

from recognizer.explain import Note
from recognizer.matches import Match
from recognizer.options import Verdict
from recognizer.project.workers import Failure
from recognizer.reasoner.terms import Raw, term
from recognizer.toolchain import BuildFlags, Check

_TAB = "\t"


def tree(match: Match) -> str:
    heading = f"{match.file}:{match.start_line}: in {match.function}"
    return "\n".join([heading, *_branches(match, "")])


def _branches(match: Match, margin: str) -> Iterator[str]:
    first, last = match.start_line, match.end_line
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    operands = [f"{role}: {text}" for role, text in match.operands.items()]
    if margin:
        shown = "; ".join(text for text in operands if not text.startswith("statement:"))
        yield f"{margin}{match.concept} ({lines})  {shown}"
    else:
        yield f"{match.concept} ({lines})"
        yield from (f"  | {text}" for text in operands)
    for child in match.children:
        yield from _branches(child, margin + "  ")


def prolog_term(match: Match) -> Raw:
    details = [
        term("file", match.file),
        term("function", match.function),
        term("lines", match.start_line, match.end_line),
        term("operands", [term(role, text) for role, text in match.operands.items()]),
    ]
    return term(match.concept, [*details], [prolog_term(child) for child in match.children])


def verdict_line(verdict: Verdict) -> str:
    if verdict.status == "refused":
        found = f"{verdict.concepts[0]} " if verdict.concepts else ""
        others = sorted(set(verdict.lines) - {verdict.line})
        where = f" (line {others[0]})" if others and "line " not in verdict.detail else ""
        text = f"{found}left alone [{verdict.code}]: {verdict.detail}{where}"
    else:
        calls = zip(verdict.concepts, verdict.routines, strict=True)
        text = ", ".join(f"{concept} -> {routine}" for concept, routine in calls)
        text += f", {verdict.status}"
        text += f": the original runs if {verdict.detail}" if verdict.detail else ""
    remarks = [text, *filter(None, [verdict.remedy]), *verdict.notes]
    return f"{verdict.file}:{verdict.line}: {'; '.join(remarks)}"


def failure_line(failure: Failure) -> str:
    return f"{failure.file}: skipped: {failure.message}"


def diagnostic(said: Verdict | Note, file: str, source: bytes) -> str:
    """The message, the lines that it is about, and the remedy."""
    if isinstance(said, Note):
        lines, head, tail = said.lines, f"{file}:{said.lines[0]}: note: {said.text}", []
        tail += [f"remedy: {said.remedy}"] * bool(said.remedy)
    else:
        lines, head = (said.line, *said.lines), verdict_line(replace(said, remedy=None, notes=()))
        tail = [f"remedy: {said.remedy}"] * bool(said.remedy) + [f"note: {n}" for n in said.notes]
    texts = source.decode(errors="replace").split("\n")
    shown = [
        f"{number:5} | {''.join(c for c in texts[number - 1] if c.isprintable() or c == _TAB)}"
        for number in sorted(set(lines))
        if number <= len(texts)
    ]
    return "\n".join([click.style(head, bold=True), *shown, *(f"      = {each}" for each in tail)])


def build_lines(
    support: str | None,
    defined: Sequence[str],
    build: BuildFlags,
    kernels: str | None,
    kernel_compiler: Sequence[str],
) -> str:
    """What to add to a Makefile, and to a CMakeLists.txt."""
    sources = [each for each in (support, kernels) if each]
    compiling, linking = [*defined, *build.compile], [*build.link, "-lm"]
    objects = (re.sub(r"[ :%]", r"\\\g<0>", str(Path(each).with_suffix(".o"))) for each in sources)
    make = [f"OBJS += {' '.join(objects)}", f"LDLIBS += {shlex.join(linking)}"]
    make += [f"CPPFLAGS += {shlex.join(compiling)}"] * bool(compiling)
    make = [line.replace("$", "$$").replace("#", "\\#") for line in make]
    make += [f"%.o: %.cu ; {shlex.join(kernel_compiler)} -O2 -c $< -o $@"] * bool(kernels)
    cmake = [
        f"enable_language(C{' CUDA' * bool(kernels)})  # right after project()",
        f"target_sources(YOURS PRIVATE {' '.join(map(_quoted, sources))})",
        # target_link_libraries would have to match the form that the project already uses.
        *(
            f"set_property(TARGET YOURS APPEND PROPERTY {each} {' '.join(map(_quoted, linking))})"
            for each in ("LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES")
        ),
    ]
    if compiling:
        options = _quoted(f"$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:{shlex.join(compiling)}>")
        cmake.append(f"target_compile_options(YOURS PRIVATE {options})")
    if kernels:
        cmake.append(
            f"string(APPEND CMAKE_CUDA_FLAGS {_quoted(' ' + shlex.join(kernel_compiler[1:]))})"
        )
    parts = (
        ["with Make, add:", *make],
        ["with CMake, add this, with your target for YOURS:", *cmake],
    )
    return "\n".join("\n    ".join(part) for part in parts)


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\;]|\$(?!<))', r"\\\1", word) + '"'


def check_line(check: Check) -> str:
    if check.found:
        return f"ok       {check.name}: {check.detail}"
    return f"missing  {check.name}: {check.detail}; {check.remedy}"
