"""The commands for rule authors, the tutorial, and the generated reference."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from recognizer.authoring import reference
from recognizer.authoring.agreement import assert_same
from recognizer.authoring.programs import Failed
from recognizer.cli.commands import recognize
from recognizer.reasoner.engine import engine
from tests.programs import ROOT

TUTORIAL = (ROOT / "docs" / "rules.md").read_text().split("\n## ")[1]
FILES = dict(re.findall(r"(?s)[Ii]n\s`([\w/.]+)`:\n\n```\w+\n(.*?)```", TUTORIAL))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, status=0):
    result = CliRunner().invoke(recognize, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def edit(name, old, new):
    assert old in Path(name).read_text()
    write(name, Path(name).read_text().replace(old, new))


def shell(command):
    script = f'recognize() {{ "$0" -m recognizer "$@"; }}; {command}'
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        ["sh", "-c", script, sys.executable], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Warning" not in done.stderr
    return done.stdout


def test_the_tutorial():
    blocks = re.findall(r"(?s)(?:`([\w/.]+)`:\n\n)?```(\w+)\n(.*?)```", TUTORIAL)
    assert len(blocks) == len(FILES) + 3 == 8
    for name, language, text in blocks:
        if language != "console":
            write(name, text)
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text):
            pattern = ".*".join(map(re.escape, shown.split("...\n")))
            assert re.fullmatch(pattern, output := shell(command), re.S), output


def test_a_routine_does_not_lose_a_temporary():
    for name, text in FILES.items():
        write(name, text)
    loop = "for (int i = 0; i < n; i++) { t = x[i]; x[i] = y[i]; y[i] = t; }"
    write("a.c", f"double f(int n, double *x, double *y) {{ double t = 0; {loop} return t; }}")
    assert "[final-values]: the routine would not set t" in run("transform a.c")
    edit("a.c", "return t", "return 0")
    assert "cublasDswap(" in run("transform a.c --target cublas")


def test_new_concepts_pass_as_written():
    assert len(re.findall(r"(?m)^(rules|repository)/", run("rules new first"))) == 5
    run("rules new second")
    assert "4 passed, 0 failed" in run("rules test --rules rules --repository repository")
    assert re.search(
        r"second +second_r +A multiple.*\[cblas\] \(rules/second.pl\)", run("rules list")
    )


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("mine", "is taken"),
        ("axpy", "is taken"),
        ("gemm", "is taken"),
        ("fixed", "is taken"),
        ("lists", "cannot be used"),
        ("../Up", "is no name"),
    ],
)
def test_new_overwrites_nothing(name, said):
    run("rules new mine")
    before = sorted(Path().rglob("*"))
    assert said in run(f"rules new {name}", 2)
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("repository/cblas/mine.c.j2", "n, alpha, y", "n, 2 * alpha, y", "of the output, element"),
        ("repository/cblas/mine.c.j2", "incx != 1", "incx == 1", "none the library"),
        ("repository/cblas/mine.c.j2", '"n alpha x y"', '"n gain x y"', "mine.c.j2:4: 'gain' is"),
        (
            "repository/plans/mine.pl",
            "[X, Y], Variant)",
            "[X, Y], Variant), zero(X)",
            "mine.pl:14)",
        ),
        (
            "rules/mine.pl",
            "Others \\== []",
            "fixed(Loop, X)",
            "the loop over i moves `x[i]` (rules",
        ),
        ("rules/mine.pl", "carries_no_dependence(Loop, Store)", "true", "should be none"),
        (
            "rules/cases/mine.c",
            "guarded mine",
            "proved mine",
            "expected proved mine, found guarded",
        ),
        ("rules/cases/mine.c", "example(100,", "example(0 * 100,", "no run reaches the call"),
        (
            "rules/cases/mine.c",
            "return 0;",
            "while (opaque(1));",
            "original, the program was stopped",
        ),
    ],
)
def test_a_failing_case_says_why(file, old, new, said):
    run("rules new mine")
    edit(file, old, new)
    limit = 0.5 if "while" in new else 100
    assert said in run(f"rules test --time-limit {limit}", 1)


def test_a_helper_must_be_exported():
    run("rules new mine")
    edit("rules/mine.pl", "Loop, Store).\n", "Loop, Store).\nhelps(_).\n")
    edit("repository/plans/mine.pl", "selectchk(", "helps(X), selectchk(")
    assert "helps/1; list it in the first line of the module mine" in run("rules list", 2)


def test_no_cases_are_an_error():
    assert "there are no cases" in run("rules test", 2)
    write("a.c", "int main(void) { return 0; }")
    assert "it has no `// goal:`" in run("rules test a.c", 2)


def test_any_output_is_compared_up_to_rounding():
    assert_same("sum = 1.0000000001 of 3\n", "sum = 1.0 of 3\n")
    for other in ("sum = 1.01 of 3\n", "sum = 1.0 of 4\n", "sum = nan of 3\n"):
        with pytest.raises(Failed):
            assert_same("sum = 1.0 of 3\n", other)


def test_show():
    concept = run("rules show matrix_vector_r")
    for part in ("y[i] += a[i][j] * x[j];", "one row of A dotted with X", "cblas (gemv, gemv_by"):
        assert part in concept
    assert "Statement stores Value in Target" in run("rules show assign_r")
    assert "did you mean 'invariant'" in run("rules show invarient", 2)


def test_the_reference_is_current_and_complete():
    page = ROOT / "docs" / "vocabulary.md"
    assert page.read_text() == reference.page(), f"python -m {reference.__name__} > {page}"
    exported = {each for file in reference.vocabulary() for each in engine().exports(file)}
    predicates = (p for module in reference.vocabulary().values() for p in module.predicates)
    assert {(p.name, len(p.parameters)) for p in predicates if p.text} == exported
