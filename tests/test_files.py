"""Files as people save and name them, and writing that loses nothing."""

import os
import pty
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.trees import COMMAND, cli, environment, report, write

PROGRAM = """#include <stdio.h>
int main(void) {
\tdouble größe[3] = {1, 2, 3}, s = 0;
\tfor (int i = 0; i < 3 * !!stdout; i++) /* é '). halt. {{ 7 * 7 }} {% raw */
\t\ts += größe[i] * größe[i] * sizeof "*/ '). {{ x }}";
\tprintf("%g\\n", s);
}"""
PLAIN = "double f(int n, double *x) {\n\tdouble s = 0;\n\tfor (int i = 0; i < n; i++) /* é */\n\
\t\ts += x[i] * x[i];\n\treturn s;\n}"
NAMES = ["a b/é.c", "q\"u'o\\te\t.c", "$(touch x); `y` #*/{{z}}.c", "-o/-x.c"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_patches_apply_whatever_the_names_and_the_encodings():
    texts = [PLAIN.encode("latin-1"), PLAIN.replace("\n", "\r\n").encode("utf-8-sig"), *[PLAIN] * 2]
    write(dict(zip(NAMES, texts, strict=True)))
    before = contents()
    patch = cli("transform . --diff", text=False).stdout
    cli("transform . --in-place", text=False)
    after = contents()
    assert all(b"recognize_ddot(" in after[Path(name)] for name in NAMES)
    assert b"\n" not in after[Path(NAMES[1])].replace(b"\r\n", b"")
    Path("recognize_support.c").unlink()
    write(before)
    subprocess.run(["git", "apply"], input=patch, check=True)
    assert contents() == after


@pytest.mark.parametrize("name", NAMES)
def test_names_and_text_stay_data(name):
    write({name: PROGRAM})
    output = shlex.quote(f"./{name.removesuffix('.c')} new.c")
    told = cli(f"transform {shlex.quote(f'./{name}')} -o {output}", text=False).stderr
    command = told.partition(b"build with: ")[2].strip()
    program = shlex.quote(f"./{Path(name).stem} new").encode(errors="surrogateescape")
    settings = os.environ | {"RECOGNIZE_MIN_WORK": "0", "RECOGNIZE_LOG": "1"}
    done = subprocess.run(
        command + b" && " + program, shell=True, env=settings, capture_output=True
    )
    assert (done.stdout, done.stderr.split()[-1]) == (b"210\n", b"cblas_ddot")
    assert len(contents()) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.encode("utf-16"), "UTF-16"),
        (PLAIN.encode("utf-16-be"), "UTF-16"),
        (PLAIN.encode("utf-32"), "UTF-32"),
        (PLAIN.replace("\n", "\r").encode(), "end in CR alone"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    write({"bad.c": text, "good.c": PLAIN})
    found = report(".")
    assert found["files"] == ["good.c"] and message in found["failures"][0]["message"]


def test_a_path_that_is_not_utf8_is_named():
    write({"caf\udce9.c": PLAIN, "good.c": PLAIN})
    assert "caf\\udce9.c: skipped: libclang needs UTF-8" in cli("report .").stdout


def test_a_named_file_that_does_not_parse_stops_all_writing():
    write({"bad.c": "int", "good.c": PLAIN})
    assert "bad.c:1" in cli("transform good.c bad.c --in-place", status=2).stderr
    assert Path("good.c").read_text() == PLAIN


def test_a_symbolic_link_stays_one():
    write({"real/a.c": PLAIN})
    Path("a.c").symlink_to("real/a.c")
    assert "+++ b/real/a.c" in cli("transform a.c --diff").stdout
    cli("transform a.c --in-place")
    assert Path("a.c").is_symlink() and "recognize_ddot" in Path("real/a.c").read_text()


def test_a_full_disk_changes_nothing():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    write({"a.c": PLAIN, "b.c": PLAIN + " " * 60_000})
    before = contents()
    told = cli("transform . --in-place --no-cache", status=2, preexec_fn=limit).stderr
    assert "b.c: File too large" in told and contents() == before


STOPPED_WRITE = """
import os, signal, sys
from recognizer.files import write_all
signal.signal(signal.SIGINT, signal.SIG_DFL)
def stop(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("b.c"):
        os.kill(os.getpid(), int(sys.argv[1]))
sys.addaudithook(stop)
write_all(dict.fromkeys(["a.c", "b.c"], b"new"))
"""


@pytest.mark.parametrize(("stop", "second"), [(signal.SIGKILL, "old"), (signal.SIGINT, "new")])
def test_a_kill_leaves_each_file_whole_and_an_interrupt_waits(stop, second):
    write({"a.c": "old", "b.c": "old"})
    done = subprocess.run([sys.executable, "-c", STOPPED_WRITE, f"{stop:d}"], env=environment())
    assert done.returncode == -stop
    assert [Path(name).read_text() for name in ("a.c", "b.c")] == ["new", second]


def on_a_terminal(line, until=None, **settings):
    """What the command shows, and its status. Ctrl-C is sent once it has shown `until`."""
    ours, theirs = pty.openpty()
    command, shown = [*COMMAND, *line.split()], b""
    streams = dict.fromkeys(("stdout", "stderr"), theirs)
    process = subprocess.Popen(command, env=environment() | settings, process_group=0, **streams)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while shown := shown + terminal.read(4096):  # until no process has it open
            if until and until in shown:
                until = os.killpg(process.pid, signal.SIGINT)
    return shown, process.wait()


def test_a_terminal_gets_a_bar_and_colour_unless_that_is_off():
    write({"a.c": PLAIN, "b.c": PLAIN})
    shown, _ = on_a_terminal("report . --no-cache", NO_COLOR="")
    assert b"] 1/2" in shown and b"\x1b[32m" in shown
    assert b"\x1b[32m" not in on_a_terminal("report .", NO_COLOR="1")[0]


def test_ctrl_c_stops_every_worker_quietly():
    write({"a.c": PLAIN, "b.c": '#include "never.h"\n'})
    os.mkfifo("never.h")
    shown, status = on_a_terminal("transform . --in-place -j2 --no-cache", until=b"] 1/2")
    assert status == 130 and b"Traceback" not in shown and Path("a.c").read_text() == PLAIN


@pytest.mark.parametrize(
    ("words", "expected"),
    [("tra", "transform"), ("report --target cub", "cublas"), ("query a.c dot_", "dot_product_r")],
)
def test_completion(words, expected):
    asking = {"_RECOGNIZE_COMPLETE": "bash_complete", "COMP_WORDS": f"recognize {words}"}
    settings = environment() | asking | {"COMP_CWORD": str(len(words.split()))}
    done = subprocess.run(COMMAND, env=settings, capture_output=True, text=True, check=True)
    assert f"plain,{expected}" in done.stdout.split()
