"""What a loop reaches through its calls that is not the same in every thread."""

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
    """Those with a definition in the file or its headers, however far down."""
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
    """The names of those of which each thread may have its own, in this build or another."""
    declarations = b" ".join(each for text in program.texts.values() for each in _per_thread(text))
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
