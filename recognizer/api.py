"""The three things that the package does."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from recognizer.errors import RecognizeError
from recognizer.listing import all_clauses, facts_listing
from recognizer.matches import Matches
from recognizer.options import Options, Rewritten
from recognizer.reasoner.engine import engine
from recognizer.rewriting.assembly import rewrite_files, shared_paths, support_paths
from recognizer.rewriting.validation import check_options
from recognizer.search import search
from recognizer.survey import Survey, survey_of

File = str | os.PathLike[str]


def query(files: File | Iterable[File], goal: str, *, flags: Sequence[str] = ()) -> Matches:
    """Find a concept, named by itself or by its goal, in source files."""
    concept = engine().concept(goal)
    found = [search(survey, concept) for survey in _surveys(files, flags)]
    return Matches(
        tuple(match for each in found for match in each.matches),
        {path: digest for each in found for path, digest in each.sources.items()},
        tuple(skipped for each in found for skipped in each.skipped),
    )


def facts(file: File, *, flags: Sequence[str] = ()) -> str:
    """The facts of a file's nests, as Prolog source."""
    return facts_listing(*all_clauses(_surveys(file, flags)[0]))


def rewrite(
    files: File | Iterable[File],
    options: Options | None = None,
    *,
    flags: Sequence[str] = (),
    output: File | None = None,
) -> Rewritten:
    """Rewrite source files in memory. A support file goes beside `output`, if that is given."""
    options = options or Options()
    check_options(options)
    surveys = _surveys(files, flags)
    beside = Path(output or surveys[0].path)
    paths = shared_paths(beside.parent) if surveys[1:] else support_paths(beside, options.target)
    return rewrite_files(surveys, options, *paths)


def _surveys(files: File | Iterable[File], flags: Sequence[str]) -> list[Survey]:
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not paths:
        raise RecognizeError("no input files")
    return [survey_of(path, flags) for path in dict.fromkeys(os.fspath(p) for p in paths)]
