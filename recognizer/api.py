"""The three things that the package does."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.base.matches import Matches
from recognizer.base.options import Options, Rewritten
from recognizer.reasoner.engine import engine
from recognizer.recognition.file_analysis import FileAnalysis, analyze_file
from recognizer.recognition.listing import all_clauses, facts_listing
from recognizer.recognition.search import search
from recognizer.transform.rewrite.assembly import rewrite_files, shared_paths, support_paths
from recognizer.transform.rewrite.validation import check_options

File = str | os.PathLike[str]


def query(files: File | Iterable[File], goal: str, *, flags: Sequence[str] = ()) -> Matches:
    """Find a concept, named by itself or by its goal, in source files."""
    concept = engine().concept(goal)
    found = [search(analysis, concept) for analysis in _analyses(files, flags)]
    return Matches(
        tuple(match for each in found for match in each.matches),
        {path: digest for each in found for path, digest in each.sources.items()},
        tuple(skipped for each in found for skipped in each.skipped),
    )


def facts(file: File, *, flags: Sequence[str] = ()) -> str:
    """The facts of a file's nests, as Prolog source."""
    return facts_listing(*all_clauses(_analyses(file, flags)[0]))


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
    analyses = _analyses(files, flags)
    beside = Path(output or analyses[0].path)
    paths = shared_paths(beside.parent) if analyses[1:] else support_paths(beside, options.target)
    return rewrite_files(analyses, options, *paths)


def _analyses(files: File | Iterable[File], flags: Sequence[str]) -> list[FileAnalysis]:
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not paths:
        raise RecognizeError("no input files")
    return [analyze_file(path, flags) for path in dict.fromkeys(os.fspath(p) for p in paths)]
