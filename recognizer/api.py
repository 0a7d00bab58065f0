"""The three things that the package does."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from recognizer.base.matches import Matches
from recognizer.base.options import Options, Rewritten
from recognizer.driver.assembly import assemble
from recognizer.driver.drafts import draft_of
from recognizer.driver.inputs import project_of
from recognizer.driver.jobs import project_facts, query_project, rewrite_project
from recognizer.driver.project import Project
from recognizer.driver.validation import check_options
from recognizer.driver.workers import InProcess
from recognizer.reasoner.engine import engine
from recognizer.recognition.listing import facts_listing

File = str | os.PathLike[str]


def query(files: File | Iterable[File], goal: str, *, flags: Sequence[str] = ()) -> Matches:
    """Find a concept, named by itself or by its goal, in source files."""
    concept = engine().concept(goal)
    return query_project(_project(files, flags).inputs, concept, InProcess())[0]


def facts(file: File, *, flags: Sequence[str] = ()) -> str:
    """The facts of a file's nests, as Prolog source."""
    clauses, skipped, _ = project_facts(_project(file, flags).inputs, InProcess())
    return facts_listing(clauses, skipped)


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
    project = _project(files, flags)
    outcome = rewrite_project(project, options, InProcess())
    home = Path(output or project.inputs[0].path).resolve().parent
    outcome = replace(outcome, project=replace(project, home=home))
    result = assemble(draft_of(outcome, options, os.fspath(output) if output else None))
    return replace(result, files={each.path: result.files[each.path] for each in project.inputs})


def _project(files: File | Iterable[File], flags: Sequence[str]) -> Project:
    paths = [files] if isinstance(files, str | os.PathLike) else files
    return project_of([os.fspath(path) for path in paths], flags)
