"""The file and line of a mistake in a template."""

import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from jinja2 import TemplateError, TemplateNotFound, TemplateSyntaxError, UndefinedError

from recognizer.base.errors import RecognizeError
from recognizer.base.files import display_path
from recognizer.base.resources import REPOSITORY, folders
from recognizer.targets.target import Target


@contextmanager
def blaming(name: str, target: Target, step: Mapping[str, object] | None) -> Iterator[None]:
    """Where nothing is added, any other failure is the tool's, and costs only one nest."""
    try:
        yield
    except Exception as error:
        file = next(filter(Path.is_file, (each / name for each in target.template_folders)), None)
        if file is None:
            raise RecognizeError(f"the target '{target.name}' has no template {name}") from None
        if not folders().added and not isinstance(error, TemplateError):
            raise
        path, line = _place(error, file)
        raise RecognizeError(f"{display_path(path)}:{line}: {_text(error, step)}") from None


def _place(error: Exception, unit: Path) -> tuple[Path, int]:
    """The user's own line if there is one: a base template fails on what its unit has set."""
    if isinstance(error, TemplateSyntaxError):
        return Path(error.filename or unit), error.lineno
    places = [
        (Path(template.filename), template.get_corresponding_lineno(line))
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (template := frame.f_globals.get("__jinja_template__"))
    ]
    own = [place for place in places if place[0] == unit or not place[0].is_relative_to(REPOSITORY)]
    lines = unit.read_text("utf-8", "replace").splitlines()
    if own and "extends" not in "".join(lines[own[-1][1] - 1 :][:1]):
        return _exact(*own[-1], error)
    return _exact(unit, 1, error)


def _exact(file: Path, first: int, error: Exception) -> tuple[Path, int]:
    """jinja2 knows only where a run of text starts, so a missing name is looked for from there."""
    lines = re.sub(r"(?s){#.*?#}", _line_ends, file.read_text("utf-8", "replace")).splitlines()
    name = _missing(error)
    numbers = (n for n, line in enumerate(lines, 1) if name and name in re.findall(r"\w+", line))
    return file, next((number for number in numbers if number >= first), first)


def _line_ends(comment: re.Match[str]) -> str:
    return "\n" * comment[0].count("\n")


def _missing(error: Exception) -> str | None:
    names = re.findall(r"'(\w+)'", str(error)) if isinstance(error, UndefinedError) else []
    return names[-1] if names else None


def _text(error: Exception, step: Mapping[str, object] | None) -> str:
    if isinstance(error, TemplateNotFound):
        return f"there is no template {error.name}"
    if isinstance(error, RecursionError):
        return "this template never ends"
    if step and (name := _missing(error)) and "has no attribute" in str(error):
        return f"'{name}' is undefined; the concept's plan gives {', '.join(step)}"
    return str(error.message if isinstance(error, TemplateError) else error)
