"""Where a function of one file is used, other than in its declarations."""

import re
from collections.abc import Iterable

from recognizer.frontend import lexer, libclang
from recognizer.frontend.libclang import Cursor, kind
from recognizer.frontend.scope import key_of
from recognizer.frontend.source import Source

_ALIAS = rb'\b_*(?:alias|ifunc|weakref|asm)_*\s*\(\s*"%s"'


def count_uses(function: Cursor, top_level: Iterable[Cursor], source: Source) -> int | None:
    """The references in the syntax tree; None if the text has the name anywhere else.

    Such a name may be a use in another build, or one that libclang does not show.
    """
    name = re.escape(function.spelling.encode())
    word, alias = re.compile(rb"(?<!\w)%s(?!\w)" % name), re.compile(_ALIAS % name)
    if any(b"##" in text or alias.search(text) for text in source.texts.values()):
        return None  # a macro may paste the name together, or the linker give it a second one
    written = {
        (file, found.start())
        for file, text in source.texts.items()
        if word.search(text)
        for found in word.finditer(lexer.code_only(text))
    }
    names = []
    for cursor in filter(lambda each: not kind(each).startswith("MACRO_"), top_level):
        span = source.span(cursor)
        if any(file == span.file and span.start <= at < span.end for file, at in written):
            names += _names_of(function, cursor)
    seen = {(libclang.place_of(each)[0], libclang.file_offset(each.location)) for each in names}
    return sum(map(libclang.is_expression, names)) if written == seen else None


def _names_of(function: Cursor, cursor: Cursor) -> list[Cursor]:
    """The declarations of the function and the references to it, in a declaration."""
    if kind(cursor) in ("NAMESPACE", "LINKAGE_SPEC"):
        return [each for part in libclang.children(cursor) for each in _names_of(function, part)]
    uses = (each for each in libclang.uses_within(cursor) if kind(each) == "DECL_REF_EXPR")
    named = [(cursor, cursor), *((each, libclang.referenced(each)) for each in uses)]
    return [
        name for name, meant in named if meant is not None and key_of(meant) == key_of(function)
    ]
