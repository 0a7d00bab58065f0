"""The rules and settings of a stranger's tree run nothing and write nothing."""

import json
import shutil
from pathlib import Path

import pytest

from recognizer.base.resources import REPOSITORY, RULES
from tests.added import CLEAR, FILES, REWRITE, SETTINGS, SOURCE
from tests.commands import invoke
from tests.trees import write

TOUCH = "open(touched, write, S), close(S)"


@pytest.fixture(autouse=True)
def tree():
    write(FILES)


def test_the_sandbox_accepts_copies_of_the_built_in_files():
    expected = invoke("transform a.c").output
    shutil.copytree(RULES / "concepts", "rules")
    shutil.copytree(REPOSITORY, "repository")
    for name in ("eliminations", "searches", "triangles"):  # they call a goal they are handed
        Path(f"repository/plans/{name}.pl").unlink()
    assert invoke("transform a.c").output == expected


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
    output = invoke(REWRITE, 2).output
    assert f"error: {file}:{len(FILES[file].splitlines()) + 1}" in output or "\nrun" in addition
    assert "the sandbox refuses" in output
    assert not Path("touched").exists()


def test_the_sandbox_accepts_a_profile():
    facts = ":- module(profile, []).\n:- multifile observations:observation/4.\n"
    facts += "observations:observation('a.c', f, 3, executions(1)).\n"
    rule = CLEAR.replace("scan(Loop, Y)", "scan(Loop, Y), observed(Loop, executions(1))")
    write({"rules/profile.pl": facts, "rules/clear.pl": rule})
    assert "a.c:3" in invoke("query a.c clear_r").output


def test_the_command_line_lifts_the_sandbox():
    write({"recognize.toml": SETTINGS, "r/clear.pl": f"{CLEAR}:- {TOUCH}."})
    invoke(f"{REWRITE} --rules r")
    assert Path("touched").exists()


@pytest.mark.parametrize(
    ("file", "addition", "said"),
    [
        ("recognize.toml", "flags = ['-Xclang', '-load']", "'-Xclang -load' is not allowed"),
        ("recognize.toml", "flags = ['-fplugin=a.so']", "is not allowed"),
        ("recognize.toml", "flags = ['-Wp,-MD,touched']", "is not allowed"),
        ("recognize.toml", "flags = ['-I', '@more']", "is not allowed"),
        ("recognize.toml", "flags = ['-I@more']", "is not allowed"),
        ("recognize.toml", "support = '../touched.c'", "lies outside"),
        ("recognize.toml", "support = '.envrc'", "is no source file"),
        ("t/plain/target.toml", "flags = ['-wrapper', 'sh']", "'-wrapper' is not allowed"),
        ("t/plain/target.toml", "[kernels]\ncompiler = 'sh'\nflags = []", "'sh' is not allowed"),
    ],
)
def test_settings_start_and_write_nothing(file, addition, said):
    files = {**FILES, "recognize.toml": SETTINGS}
    write(files | {file: files[file] + addition})
    assert said in invoke(REWRITE, 2).output


def test_a_link_cannot_leave_a_folder_of_the_tree():
    write({"recognize.toml": SETTINGS})
    Path("t/plain/secret.j2").symlink_to(Path("a.c").resolve())
    assert "lies outside" in invoke(REWRITE, 2).output


def test_a_compile_database_writes_nothing():
    command = "cc -Wp,-MD,touched,-DTWO=2 -fmodules -fmodules-cache-path=touched -c a.c"
    entry = {"directory": ".", "file": "a.c", "command": command}
    write({"compile_commands.json": json.dumps([entry]), "recognize.toml": "database = '.'"})
    write({"a.c": "#include <stddef.h>\n" + SOURCE.replace("2 *", "TWO *")})
    assert "axpy -> cblas_daxpy" in invoke("report").output
    assert not Path("touched").exists()


def test_settings_take_the_usual_flags():
    flags = "-DA=1 -I inc -isystem /x -std=gnu11 -O2 -Wall -march=native -fno-threadsafe-statics"
    write({"recognize.toml": f"flags = {flags.split()}"})
    assert "axpy" in invoke("query a.c axpy").output
