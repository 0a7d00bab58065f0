"""Building and running an instrumented copy of a program."""

import struct
import subprocess
import time
from pathlib import Path

import pytest

from recognizer import RecognizeError
from recognizer.driver.project import Input
from recognizer.dynamic.harness import Instrumented, Program, run_program

COUNTER = b"""#include "recognize_shared.h"
void count(long amount)
{
    __atomic_fetch_add((long *)recognize_shared("count", sizeof(long)), amount, __ATOMIC_RELAXED);
}
"""
HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nvoid count(long);\n"


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    (tmp_path / "tree").mkdir()
    monkeypatch.chdir(tmp_path / "tree")
    Path("a.c").write_text("int main(void) { return 0; }\n")


def run(body, flags=(), **options):
    text = f"{HEADERS}int main(int argc, char **argv) {{ {body} return 0; }}\n"
    added = Instrumented(
        files={"a.c": text.encode()}, support={"count.c": COUNTER}, compile=("-DSEVEN=7",)
    )
    return run_program(Program(inputs=(Input("a.c", flags),), **options), added)


def counted(result):
    return struct.unpack("l", result.data["count"])[0]


def state(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each: (each.read_bytes(), each.stat().st_mtime_ns) for each in files}


def test_arguments_input_and_data_files_reach_the_program():
    Path("in").write_text("20")
    Path("data").write_text("300")
    body = """long a, b; scanf("%ld", &a); fscanf(fopen("data", "r"), "%ld", &b);
              count(atol(argv[1]) + a + b);"""
    result = run(body, arguments=("1",), stdin="in")
    assert (result.trouble, counted(result)) == (None, 321)


def test_no_write_reaches_the_tree(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/kept").write_text("kept")
    Path("out").symlink_to(tmp_path / "elsewhere")
    Path("self").symlink_to(Path.cwd())
    Path("loop").symlink_to("loop")
    before = state(tmp_path)
    names = ("new", "out/kept", "self/a.c", "../above", str(Path.cwd() / "absolute"))
    result = run('for (int i = 1; i < argc; i++) count(!!fopen(argv[i], "w"));', arguments=names)
    assert counted(result) == len(names)
    assert state(tmp_path) == before


def test_no_flag_variable_or_input_leads_to_the_tree(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to("tree")
    Path("in").write_text(f"{Path.cwd()}/from_input")
    Path("old.d").write_text("kept")
    (tmp_path / "outside.h").write_text("#define OUTSIDE 1\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RESULT", f"{tmp_path}/link/from_variable")
    before = state(tmp_path)
    body = """char name[999]; scanf("%s", name);
              count(OUTSIDE + !!fopen(name, "w") + !!fopen(getenv("RESULT"), "w"));
              for (int i = 1; i < argc; i++) count(!!fopen(argv[i], "w"));"""
    result = run(
        body,
        flags=("-MMD", "-MF", "old.d", "-include", "../outside.h"),
        link=("-Wl,-Map=a.map",),
        run=f"./a.out ~/tree/a $HOME/tree/b {tmp_path}/link/c",
        stdin="in",
    )
    assert (result.trouble, counted(result), result.notes) == (None, 6, ())
    assert state(tmp_path) == before


def test_a_write_that_does_reach_the_tree_is_told():
    (note,) = run(f'fopen("/" "{str(Path.cwd())[1:]}/computed", "w");').notes
    assert note.endswith("run: computed")


@pytest.mark.parametrize(("line", "flag"), [('#include "h.h"', ""), ("", "-include h.h")])
def test_a_source_is_rebuilt_though_its_makefile_omits_the_header(line, flag):
    Path("h.h").write_text("#define ACT\n")
    Path("a.c").write_text(f"{line}\nint main(void) {{ ACT; return 0; }}\n")
    Path("Makefile").write_text(f"CFLAGS = {flag}\na: a.o\n")
    subprocess.run(["make", "-s"], check=True)
    header = b"void count(long);\n#define ACT count(3)\n"
    added = Instrumented(files={"h.h": header}, support={"count.c": COUNTER})
    assert counted(run_program(Program(inputs=(), build="make", run="./a"), added)) == 3


@pytest.mark.parametrize(
    ("ending", "kind", "said"),
    [
        ("abort();", "crash", "SIGABRT"),
        ("_exit(3);", "exit", "exit status 3"),
        ("for (;;) pause();", "time-limit", "time limit of 0.5 s"),
    ],
)
def test_data_survives_a_bad_end(ending, kind, said):
    result = run(f'count(5); fputs("last words", stderr); {ending}', time_limit=0.5)
    assert (counted(result), result.trouble.kind) == (5, kind)
    assert said in str(result.trouble)
    assert "last words" in str(result.trouble)


def test_the_time_limit_ends_children_in_other_groups():
    result = run("if (!fork()) { setpgid(0, 0); count(getpid()); } pause();", time_limit=0.5)
    status = Path(f"/proc/{counted(result)}/stat")
    for _ in range(500):
        if not status.exists() or ") Z" in status.read_text():
            return
        time.sleep(0.01)
    pytest.fail("the child is still running")


def test_a_failed_build_is_told_with_the_users_paths():
    trouble = run("undeclared = 1;").trouble
    assert trouble.stage == "build"
    assert f"\n{Path.cwd()}/a.c:5" in f"\n{trouble.output}"


def test_flags_reach_a_makefile_that_names_its_compiler(tmp_path):
    rule = f"a: a.c\n\t/usr/bin/gcc -Wall -Werror {Path.cwd()}/a.c -o {Path.cwd()}/a\n"
    Path("Makefile").write_text(rule)
    subprocess.run(["make", "-s"], check=True)
    before = state(tmp_path)
    result = run("int unused; count(SEVEN);", build="make", run="./a && ./a")
    assert (result.trouble, counted(result)) == (None, 14)
    assert state(tmp_path) == before


@pytest.mark.parametrize("folder", ["build", "../build"])
def test_a_configured_cmake_folder_builds_the_copy(tmp_path, folder):
    lines = "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nadd_executable(a a.c)\n"
    Path("CMakeLists.txt").write_text(lines)
    subprocess.run(f"cmake -B {folder} . && cmake --build {folder}", shell=True, check=True)
    before = state(tmp_path)
    result = run("count(SEVEN);", build=f"cmake --build {folder}", run=f"{folder}/a")
    assert (result.trouble, counted(result)) == (None, 7)
    assert state(tmp_path) == before


def test_a_file_outside_the_tree_cannot_be_built_by_a_command():
    Path("inner").mkdir()
    with pytest.raises(RecognizeError, match="give --root"):
        run("", build="true", run="true", root="inner")
