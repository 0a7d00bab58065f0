"""The lists by which a guard knows a pure function that its own file cannot name.

A file that takes the addresses of pure functions gets one at its end. Without it, such a guard
fails.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from recognizer.base.files import display_path
from recognizer.driver.project import Project
from recognizer.driver.workers import Failure, Workers
from recognizer.frontend import markers
from recognizer.frontend.definers import TAKERS
from recognizer.ir.dispatch import USES_LISTS
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.rewrite.output import FileResult
from recognizer.transform.rewrite.splicing import native

_LIST = """\
/* Rewritten loops may call these in any order. Take out one that comes to read or write memory. */
#ifdef __ELF__
static struct {{ void (*function)(void); const char *name; }} recognize_pure_in_{name}[]
    __attribute__((__used__, __section__("recognize_pure"), __aligned__(sizeof(void *)))) = {{
{entries}}};
#endif
"""


def with_pure_lists(
    files: Mapping[str, FileResult],
    headers: Sequence[bytes],
    project: Project,
    ifdef: str | None,
    workers: Workers,
) -> dict[str, FileResult]:
    """The files have their display paths. The rewritten `headers` get no list, but may need one."""
    users = {path for path, done in files.items() if any(m in done.text for m in USES_LISTS)}
    if any(macro in text for text in headers for macro in USES_LISTS):
        users |= files.keys() if len(files) == 1 else set()
    elif not users:
        return dict(files)
    if not project.inputs:
        return dict(files)
    takers = users | {each.path for each in project.inputs[0].definers.of(TAKERS)}
    builds = [each for each in project.inputs if display_path(each.path) in takers & files.keys()]
    found: dict[str, set[str]] = {}
    for build, code in workers.run(partial(_list_of, ifdef), builds).items():
        found.setdefault(display_path(build.path), set()).add(
            "" if isinstance(code, Failure) else code
        )
    lists = {path: codes.pop() if len(codes) == 1 else "" for path, codes in found.items()}
    return {
        path: replace(done, text=_with_list(done.text, lists[path], path))
        if path in lists
        else done
        for path, done in files.items()
    }


def _list_of(ifdef: str | None, analysis: FileAnalysis) -> str:
    cast = "reinterpret_cast<void (*)(void)>({})" if analysis.cxx else "(void (*)(void)){}"
    entries = "".join(
        f'    {{{cast.format(text)}, "{target.label}"}},\n'
        for text, target in analysis.program.listable()
        if analysis.as_written.purity.if_pure(target)
    )
    name = re.sub(r"\W", "_", Path(analysis.path).stem, flags=re.A)
    code = _LIST.format(name=name, entries=entries)
    return markers.section(markers.PURE_LIST, code, ifdef) if entries else ""


def _with_list(text: bytes, code: str, path: str) -> bytes:
    """It replaces an earlier one, and comes before any support code."""
    if earlier := markers.pure_list(text):
        return text[: earlier[0]] + native(code, text) + text[earlier[1] :]
    if support := markers.support(text, path):
        return text[: support.start] + native(code and f"{code}\n", text) + text[support.start :]
    gap = "\n" if text.endswith(b"\n") else "\n\n"
    return text + native(code and gap + code, text)
