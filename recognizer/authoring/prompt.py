"""A Prolog prompt with the rules, and the facts of a file's loops."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.base.resources import RULES, folders
from recognizer.frontend.lexer import readable
from recognizer.reasoner.engine import engine
from recognizer.reasoner.prolog import PROLOG_REMEDY
from recognizer.reasoner.sources import sources
from recognizer.reasoner.terms import term
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.recognition.listing import all_facts
from recognizer.recognition.search import operand


def open_prompt(analysis: FileAnalysis, line: int | None) -> int:
    """Loads the facts of the nest around the line, or of all. Returns Prolog's exit status."""
    engine()  # a mistake in a rule is told as by any other command
    every, _ = all_facts(analysis)
    chosen = [each for each in every if each.nest.span.file == analysis.path]
    if line is not None:
        chosen = [each for each in chosen if each.nest.span.line <= line <= each.nest.span.end_line]
    if not chosen:
        place = analysis.path if line is None else f"{analysis.path}:{line}"
        raise RecognizeError(f"{place}: there is no loop here")
    if not (swipl := shutil.which("swipl")):
        raise RecognizeError(f"swipl is not on the path; {PROLOG_REMEDY}")
    labels = [
        term("label", name, readable(operand(thing, facts)))
        for facts in chosen
        for name, thing in facts.entities.items()
    ]
    clauses = [clause for facts in chosen for clause in facts.clauses]
    session = term("session", [*sources(folders())], [*clauses], [*labels])
    with tempfile.TemporaryDirectory(prefix="recognize-") as folder:
        (file := Path(folder, "session")).write_text(f"{session.text}.\n")
        start = f"{term('use_module', str(RULES / 'engine' / 'prompt.pl')).text}, "
        start += term("start_session", str(file)).text
        return subprocess.run([swipl, "-q", "-f", "none", "-g", start], check=False).returncode
