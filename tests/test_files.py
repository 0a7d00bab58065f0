"""Files as people save and name them, and writing that loses nothing."""

import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import cli, environment, report, shell
from tests.trees import write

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
    Path("recognize_support.h").unlink()
    write(before)
    subprocess.run(["git", "apply"], input=patch, check=True)
    assert contents() == after


@pytest.mark.parametrize("name", NAMES)
def test_names_and_text_stay_data(name):
    write({name: PROGRAM})
    output = shlex.quote(f"./{name.removesuffix('.c')} new.c")
    told = cli(f"transform {shlex.quote(f'./{name}')} -o {output}").stderr
    shell(told.partition("build with: ")[2])
    done = shell(shlex.quote(f"./{Path(name).stem} new"), RECOGNIZE_MIN_WORK="0", RECOGNIZE_LOG="1")
    assert (done.stdout, done.stderr.split()[-1]) == ("210\n", "cblas_ddot")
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
from recognizer.base.files import write_all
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
