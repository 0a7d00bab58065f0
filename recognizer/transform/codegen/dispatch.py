"""The code that picks, as the program is built and as it runs, a replacement or the original."""

import re
from collections.abc import Sequence
from dataclasses import replace

from recognizer.transform.codegen.replacement import Instances, Replacement, Test
from recognizer.transform.codegen.tree import (
    ORIGINAL,
    Block,
    Code,
    Declaration,
    Directive,
    If,
)

_ALLOW_CXX17 = [
    Directive("#pragma GCC diagnostic push"),
    Directive('#pragma GCC diagnostic ignored "-Wc++17-extensions"'),
]


def dispatched(instances: Instances, has_cxx17: bool) -> Code:
    """Each instance of a template gets its own code, which the others never even compile."""
    if "" in instances:
        return guarded(instances[""], [ORIGINAL])
    code: Code = []
    for test, versions in instances.items():
        marked = [replace(each, body=[*each.body, "recognize_done = true;"]) for each in versions]
        code = [*code, If(test, guarded(marked, []), keyword="if constexpr")]
    if not has_cxx17:
        code = [*_ALLOW_CXX17, *code, Directive("#pragma GCC diagnostic pop")]
    flag = Declaration("bool recognize_done = false;")
    return [Block([flag, *code, If("!recognize_done", [ORIGINAL])])]


def guarded(versions: Sequence[Replacement], otherwise: Code) -> Code:
    """Each version under its guard, and other code for when none applies."""
    for version in reversed(versions):
        test = all_of(version.tests)
        if not (version.tests or otherwise):
            otherwise = version.body
        elif not version.body and version.tests and version.tests[-1].commits:
            is_one_call = len(version.tests) == 1 and version.tests[0].is_call
            otherwise = [If(f"!{test}" if is_one_call else f"!({test})", otherwise)]
        else:
            otherwise = [If(test, version.body, otherwise)]
        if version.prelude:
            otherwise = [Block([*version.prelude, *otherwise])]
    return otherwise


def all_of(tests: Sequence[Test]) -> str:
    """On one line, however the templates have broken theirs."""
    return re.sub(r"\n\s*", " ", " && ".join(test.text for test in tests)) or "1"
