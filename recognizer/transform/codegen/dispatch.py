"""The code that picks, as the program is built and as it runs, a replacement or the original."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from recognizer.transform.codegen.code import Lines, block, conjunction, indented
from recognizer.transform.codegen.replacement import Replacement
from recognizer.transform.support.templates import Templates, Unit

ORIGINAL = "\0"
"""Stands for the original among the generated lines."""
_ROWS = Unit("rows", "")
_BEFORE_CXX17 = [
    "#pragma GCC diagnostic push",
    '#pragma GCC diagnostic ignored "-Wc++17-extensions"',
]


def guarded(versions: Sequence[Replacement], otherwise: Lines, templates: Templates) -> Lines:
    """Each version under its guard, and other code for when none applies."""
    for version in reversed(versions):
        test = conjunction(version.tests or ["1"])
        taken = block(f"if ({test})", version.body)
        if version.tables:
            values = {
                "tables": version.tables,
                "test": test,
                "row_test": conjunction(version.row_tests or ["1"]),
                "body": "\n".join(version.body),
                "otherwise": "\n".join(otherwise),
            }
            otherwise = templates.call(_ROWS, values).split("\n")
        elif not otherwise:
            otherwise = taken if version.tests else version.body
        elif otherwise[0].startswith("if ("):
            otherwise = [*taken[:-1], f"}} else {otherwise[0]}", *otherwise[1:]]
        else:
            otherwise = [*taken[:-1], "} else {", *indented(otherwise), "}"]
        if version.prelude:
            otherwise = block("", [version.prelude, *otherwise])
    return otherwise


def by_instance(
    instances: Mapping[str, Sequence[Replacement]], has_cxx17: bool, templates: Templates
) -> Lines:
    """Each instance of a template gets its own code, which the others never even compile."""
    lines = ["bool recognize_done = false;"]
    for test, versions in instances.items():
        marked = [replace(each, body=[*each.body, "recognize_done = true;"]) for each in versions]
        lines += block(f"if constexpr ({test})", guarded(marked, [], templates))
    if not has_cxx17:
        lines = [lines[0], *_BEFORE_CXX17, *lines[1:], "#pragma GCC diagnostic pop"]
    return block("", [*lines, *block("if (!recognize_done)", [ORIGINAL])])
