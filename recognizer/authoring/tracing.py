"""Rewriting a case so that each region tells when a run reaches its call."""

import os
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from recognizer import api
from recognizer.authoring.programs import Failed
from recognizer.base.options import Options, Rewritten
from recognizer.base.resources import CASES, cached_by_folders, folders
from recognizer.frontend import is_header, lexer, markers

_LAUNCH = rb"recognize_(?:threads|\w+_\d+)"
_TRY = re.compile(rb"\brecognize_try_\w+(?=\()")


def rewrite_to(
    folder: Path, source: Path, flags: Sequence[str] = (), **options: Any
) -> tuple[Rewritten, list[Path]]:
    """Rewrite a file into a folder. Gives the result and the sources that build it."""
    output = folder / f"rewritten{source.suffix}"
    chosen = Options(**{"all": True, **options})
    result = api.rewrite(source, chosen, flags=[f"-I{CASES}", *flags], output=output)
    for verdict in result.verdicts:
        if verdict.code == "internal-error":
            raise Failed(f"line {verdict.line}: {verdict.detail}")
    text = result.files[str(source)]
    routines = [routine for verdict in result.verdicts for routine in verdict.routines]
    output.write_bytes(_traced(text, routines) if uses_support(text) else text)
    for path, text in result.added.items():
        Path(path).write_bytes(text)
    return result, [output, *(Path(path) for path in result.added if not is_header(path))]


def uses_support(text: bytes) -> bool:
    return bool(re.search(rb'#\s*include\s*"support\.h"', text))


def _traced(text: bytes, routines: Sequence[str]) -> bytes:
    """The rewritten source with each region's calls reporting that they were reached."""
    names = [_wrappers(), _LAUNCH, *(re.escape(each.encode()) for each in routines)]
    call = re.compile(rb"\b(?!recognize_try_)(?:%s)(?=\()" % b"|".join(names))
    for number, (start, end) in reversed(list(enumerate(markers.regions(text)))):
        region = call.sub(rb"(reached(%d), \g<0>)" % number, text[start:end])
        text = text[:start] + _with_tries_traced(region, number) + text[end:]
    return text


def _with_tries_traced(region: bytes, number: int) -> bytes:
    """A wrapper that may decline counts as reached only if it does the work."""
    for call in reversed(list(_TRY.finditer(region))):
        tokens = lexer.tokens(region[call.end() :])
        depths = accumulate((token.text == "(") - (token.text == ")") for token in tokens)
        end = call.end() + tokens[list(depths).index(0)].end
        traced = b"(%s && (reached(%d), 1))" % (region[call.start() : end], number)
        region = region[: call.start()] + traced + region[end:]
    return region


@cached_by_folders
def _wrappers() -> bytes:
    """A pattern for the names of the units that can be called."""
    files = (file for each in folders().repositories for file in each.path.rglob("*.c.j2"))
    called = (
        file for file in files if re.search(rb'{% extends "|{% set routine', file.read_bytes())
    )
    names = b"|".join(re.escape(os.fsencode(file.name.split(".")[0])) for file in called)
    return rb"recognize_(?:tuned_|held_)?[a-z\d]{0,3}(?:%s)\w*" % names
