"""Added folders extend and override the built-in ones, and those of a stranger run nothing."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import recognizer
from recognizer.cli.commands import recognize
from recognizer.resources import REPOSITORY, RULES

SOURCE = """\
void f(int n, double *restrict x, double *restrict y) {
    for (int i = 0; i < n; i++) y[i] += 2 * x[i];
    for (int i = 0; i < n; i++) y[i] = 0;
}
"""
CLEAR = """\
:- module(clear, [clear/3]).
:- use_module([rules(vocabulary), scan]).
vocabulary:concept(clear, clear_r, [statement, loop, y]).
clear(Store, Loop, Y) :-
    assign_r(Store, Y, Value),
    zero(Value),
    scan(Loop, Y).
"""
PLAN = """\
:- module(clear_plans, []).
engine:implements(plain, clear, wipe).
engine:plan(wipe, clear(Store, Loop, Y), step(wipe, d, [Store], Arguments)) :-
    Arguments = [n = count(Loop), y = output(Y, [Loop])].
"""
UNIT = """\
{% set routine = "wipe" %}
{% macro declaration() %}void wipe(long, double *);{% endmacro %}
{% macro call(step) %}
wipe({{ step.n }}, {{ step.y.address }});
{% endmacro %}
"""
TARGET = """\
format = 1
description = "A library of one routine"
[library]
name = "wipe"
remedy = "write it"
providers = [{ name = "wipe", headers = [], libraries = ["wipe"] }]
"""
FILES = {
    "r/clear.pl": CLEAR,
    "t/plain/plans.pl": PLAN,
    "t/plain/wipe.c.j2": UNIT,
    "t/plain/target.toml": TARGET,
}
REWRITE = "transform a.c --target plain"
NAMED = "--rules r --repository t"
SETTINGS = 'rules = ["r"]\nrepository = "t"\n'


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"a.c": SOURCE, **FILES})


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def run(command, status=0):
    result = CliRunner().invoke(recognize, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_new_concept_and_target_last_for_one_command():
    assert "wipe(n, y);" in run(f"{REWRITE} {NAMED}")
    assert "-lwipe" in run("flags --target plain --repository t")
    assert "unknown goal" in run("query a.c clear_r", 2)


def test_settings_reach_the_workers_and_the_cache():
    write({"recognize.toml": SETTINGS})
    assert "clear -> wipe" in run("report . --target plain")
    write({"t/plain/wipe.c.j2": UNIT.replace('"wipe"', '"erase"')})
    assert "clear -> erase" in run("report . --target plain")


def test_the_working_folder_is_picked_up_unless_it_holds_something_else():
    write({"rules/build.pl": "use strict;\n"})
    assert "axpy" in run("query a.c axpy")
    Path("rules/build.pl").unlink()
    write({"rules/clear.pl": CLEAR.replace("\n", "\r\n")})
    assert "a.c:3" in run("query a.c clear_r")


def test_an_edited_copy_overrides_a_rule_for_all_that_use_it():
    rule = (RULES / "concepts" / "elem_update.pl").read_text()
    write({"r/mine.pl": rule.replace("once(part(", "zero(Value), once(part(")})
    with recognizer.using(rules="r"):
        assert not recognizer.query("a.c", "axpy").matches
    assert recognizer.query("a.c", "axpy").matches


def test_a_template_and_a_threshold_are_overridden():
    unit = (REPOSITORY / "common" / "axpy.c.j2").read_text()
    threshold = "format = 1\nthresholds = { axpy = 4321 }"
    write({"o/common/axpy.c.j2": unit.replace("y(n)", "mine"), "o/cblas/target.toml": threshold})
    output = run("transform a.c --repository o")
    assert "/* mine += " in output
    assert ">= 4321" in output


def test_the_sandbox_accepts_copies_of_the_built_in_files():
    expected = run("transform a.c")
    shutil.copytree(RULES / "concepts", "rules")
    shutil.copytree(REPOSITORY, "repository")
    for name in ("searches", "triangles"):  # they call a goal that they are handed
        Path(f"repository/plans/{name}.pl").unlink()
    assert run("transform a.c") == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("r/clear.pl", "zero(Value),", "zero(Value)", "r/clear.pl:7: syntax error"),
        ("r/clear.pl", "zero(Value),", "zero(Value).", "r/clear.pl:6: the rule that ends here"),
        ("r/clear.pl", "zero(", "zerro(", ":6: unknown predicate zerro/1; did you mean zero/1?"),
        ("r/clear.pl", "zero(Value)", "\\+ zero(Value, 1)", ":6: unknown predicate zero/2; did"),
        ("r/clear.pl", ", scan]", "]", ":7: unknown predicate scan/2; add `:- use_module(scan).`"),
        ("r/clear.pl", ", scan]", ", scam]", ":2: there is no file scam"),
        ("r/clear.pl", "zero(Value)", "Value > 0", "r/clear.pl:6: this goal expects"),
        ("r/clear.pl", "zero(Value),", "zero(Value), !,", ":6: a concept's rule cannot cut"),
        ("r/clear.pl", "Y).\n", "Y), spin(Y).\nspin(Y) :- spin(Y).", ":8: this rule never ends"),
        ("r/clear.pl", "zero(Value)", "zero(Value), clear(Store, Loop, Y)", "this rule never ends"),
        ("r/clear.pl", "scan(Loop, Y)", "scan(_, Y), var(Loop)", ":7: the rule that ends here"),
        ("r/clear.pl", "loop, y]", "y]", ":3: it lists 2 roles, but there is no rule for clear/2"),
        ("r/clear.pl", "module(clear,", "module(lists,", ":1: the module lists is"),
        ("r/clear.pl", ":- module(clear, [clear/3]).", "", ":1: it must start with its module"),
        ("t/plain/plans.pl", "clear_plans", "cblas_plans", "also has the module cblas_plans"),
        ("t/plain/plans.pl", "plain, clear", "plain, clean", ":2: unknown concept clean"),
        ("t/plain/plans.pl", "Loop, Y), s", "Loop, Y, _), s", ":3: clear has 4 arguments here"),
        ("t/plain/plans.pl", "count(Loop)", "count(Y)", ":4: the argument n must be count(Loop)"),
        ("t/plain/plans.pl", "[Store]", "[Y]", ":4: the third argument of a step lists"),
        (
            "t/plain/wipe.c.j2",
            "step.n",
            "step.m",
            ":4: 'm' is undefined; the concept's plan gives n",
        ),
        ("t/plain/wipe.c.j2", "step.n", "size", ":4: 'size' is undefined"),
        ("t/plain/wipe.c.j2", "step.n }}", "step.n }", ":4: unexpected '}'"),
        ("t/plain/wipe.c.j2", "step.n", "call(step)", ":4: this template never ends"),
        ("t/plain/wipe.c.j2", "step.n", "step.__class__.__name__", ":4: access to attribute"),
        ("t/plain/wipe.c.j2", '"wipe" %}', '"wipe" %}{% include "../../a.c" %}', ":1: there is no"),
        ("t/plain/target.toml", "[library]", "fallback.target = 'plain'\n[library]", "leads back"),
        ("t/plain/target.toml", "headers = []", "headers = 'a.h'", "expected a list of strings"),
    ],
)
def test_a_mistake_has_its_file_and_line(file, old, new, said):
    assert old in FILES[file]
    write({file: FILES[file].replace(old, new)})
    output = run(f"{REWRITE} {NAMED}", 2)
    assert f"error: {file}:" in output
    assert said in output


TOUCH = "open(touched, write, S), close(S)"


@pytest.mark.parametrize(
    ("file", "addition"),
    [
        ("r/clear.pl", f":- {TOUCH}."),
        ("r/clear.pl", f"?- {TOUCH}."),
        ("r/clear.pl", f"[(:- {TOUCH})]."),
        ("r/clear.pl", f":- initialization(({TOUCH}))."),
        ("r/clear.pl", ":- multifile user:portray/1."),
        ("r/clear.pl", ":- use_module('../t/other')."),
        ("r/clear.pl", f"term_expansion(_, _) :- {TOUCH}, fail."),
        ("r/clear.pl", f"user:portray(_) :- {TOUCH}."),
        ("r/clear.pl", f"clear(_, _, _) :- {TOUCH}, fail."),
        ("r/clear.pl", f"clear(_, _, _) :- G = ({TOUCH}), G, fail."),
        ("r/clear.pl", "clear(_, _, _) :- G =.. [tell, touched], once(G), fail."),
        ("r/clear.pl", "clear(_, _, _) :- M = system, M:tell(touched), fail."),
        ("r/clear.pl", f"clear(_, _, _) :- print_message(error, format('~@', [({TOUCH})])), fail."),
        ("r/clear.pl", "clear(_, _, _) :- run(print_message(error, a)).\nrun(G) :- call(G)."),
        ("r/clear.pl", "clear(_, _, _) :- forall(true, maplist(use_module, ['t/other'])), fail."),
        ("t/plain/plans.pl", f"engine:plan(_, _, _) :- {TOUCH}, fail."),
        ("t/plain/plans.pl", f"engine:implements(_, _, _) :- {TOUCH}, fail."),
    ],
)
def test_the_tree_runs_nothing(file, addition):
    other = f":- module(other, []).\n:- {TOUCH}."
    write({"recognize.toml": SETTINGS, "t/other.pl": other, file: FILES[file] + addition})
    output = run(REWRITE, 2)
    assert f"error: {file}:{len(FILES[file].splitlines()) + 1}" in output or "\nrun" in addition
    assert "the sandbox refuses" in output
    assert not Path("touched").exists()


def test_the_sandbox_accepts_a_profile():
    facts = ":- module(profile, []).\n:- multifile observations:observation/4.\n"
    facts += "observations:observation('a.c', f, 3, executions(1)).\n"
    rule = CLEAR.replace("scan(Loop, Y)", "scan(Loop, Y), observed(Loop, executions(1))")
    write({"rules/profile.pl": facts, "rules/clear.pl": rule})
    assert "a.c:3" in run("query a.c clear_r")


def test_the_command_line_lifts_the_sandbox():
    write({"recognize.toml": SETTINGS, "r/clear.pl": f"{CLEAR}:- {TOUCH}."})
    run(f"{REWRITE} --rules r")
    assert Path("touched").exists()


@pytest.mark.parametrize(
    ("file", "addition", "said"),
    [
        ("recognize.toml", "flags = ['-Xclang', '-load']", "'-Xclang' is not allowed"),
        ("recognize.toml", "flags = ['-fplugin=a.so']", "is not allowed"),
        ("recognize.toml", "flags = ['-Wp,-MD,touched']", "is not allowed"),
        ("recognize.toml", "flags = ['-I', '@more']", "is not allowed"),
        ("recognize.toml", "support = '../touched.c'", "lies outside"),
        ("recognize.toml", "support = '.envrc'", "is no source file"),
        ("t/plain/target.toml", "flags = ['-wrapper', 'sh']", "'-wrapper' is not allowed"),
        ("t/plain/target.toml", "[kernels]\ncompiler = 'sh'\nflags = []", "'sh' is not allowed"),
    ],
)
def test_settings_start_and_write_nothing(file, addition, said):
    files = {**FILES, "recognize.toml": SETTINGS}
    write(files | {file: files[file] + addition})
    assert said in run(REWRITE, 2)


def test_a_link_cannot_leave_a_folder_of_the_tree():
    write({"recognize.toml": SETTINGS})
    Path("t/plain/secret.j2").symlink_to(Path("a.c").resolve())
    assert "lies outside" in run(REWRITE, 2)


def test_a_compile_database_writes_nothing():
    command = "cc -Wp,-MD,touched,-DTWO=2 -fmodules -fmodules-cache-path=touched -c a.c"
    entry = {"directory": ".", "file": "a.c", "command": command}
    write({"compile_commands.json": json.dumps([entry]), "recognize.toml": "database = '.'"})
    write({"a.c": "#include <stddef.h>\n" + SOURCE.replace("2 *", "TWO *")})
    assert "axpy -> cblas_daxpy" in run("report")
    assert not Path("touched").exists()


def test_settings_take_the_usual_flags():
    flags = "-DA=1 -I inc -isystem /x -std=gnu11 -O2 -Wall -march=native -fno-threadsafe-statics"
    write({"recognize.toml": f"flags = {flags.split()}"})
    assert "axpy" in run("query a.c axpy")


def test_doctor_knows_a_new_target():
    assert "missing  wipe (target plain): found no libwipe; write it" in run(
        "doctor --repository t"
    )
