"""The functions that a loop calls, and the thread-local variables among those that it uses."""

import re
from collections.abc import Iterable
from functools import lru_cache

from recognizer.frontend.lexer import identifiers
from recognizer.ir.expressions import Call, Variable
from recognizer.ir.program import Program
from recognizer.ir.statements import Block, Function, expressions

_PER_THREAD = re.compile(
    rb"(?:#\s*define.*)?\b(?:thread_local|_Thread_local|__thread)\b[^;]*|\bthreadprivate\b[^)]*"
)


def callees(block: Block, program: Program) -> list[Function]:
    """The direct and indirect callees whose definitions are known."""
    found: dict[int, Function] = {}
    waiting = [block]
    while waiting:
        keys = {node.callee for node in expressions(waiting.pop()) if isinstance(node, Call)}
        for key in keys - found.keys():
            if key is not None and (function := program.definition(key)):
                found[key] = function
                waiting.append(function.body)
    return list(found.values())


def thread_locals(used: Iterable[Variable], program: Program) -> list[str]:
    """The names of the used variables that may be thread-local, in this build or another."""
    declarations = b" ".join(each for text in program.texts.values() for each in _per_thread(text))
    # A macro or an initializer may hide which names such a declaration covers.
    is_hidden = b"#" in declarations or b"{" in declarations
    words = set(identifiers(declarations))
    return sorted(
        each.name
        for each in used
        if each.storage == "global"
        and (each.thread_local or is_hidden or each.name.rpartition("::")[2] in words)
    )


@lru_cache(maxsize=64)
def _per_thread(text: bytes) -> list[bytes]:
    return _PER_THREAD.findall(text) if b"thread" in text.lower() else []
