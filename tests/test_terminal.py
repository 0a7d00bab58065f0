"""At a terminal: progress, colour, Ctrl-C and completion."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from tests.commands import COMMAND, cli, environment
from tests.trees import write

DOT = "double f(int n, double *x) { double s = 0; while (n--) s += x[n] * x[n]; return s; }"


def on_a_terminal(line, until=None, **settings):
    """What the command shows, and its status. Ctrl-C is sent once it has shown `until`."""
    ours, theirs = pty.openpty()
    command, shown = [*COMMAND, *line.split()], b""
    streams = dict.fromkeys(("stdout", "stderr"), theirs)
    process = subprocess.Popen(command, env=environment(**settings), process_group=0, **streams)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while shown := shown + terminal.read(4096):  # until no process has it open
            if until and until in shown:
                until = os.killpg(process.pid, signal.SIGINT)
    return shown, process.wait()


def test_a_terminal_gets_a_bar_and_colour_unless_that_is_off():
    write({"a.c": DOT, "b.c": DOT})
    shown, _ = on_a_terminal("report . --all --no-cache", NO_COLOR="")
    assert b"] 1/2" in shown and b"\x1b[32m" in shown
    assert b"\x1b[32m" not in on_a_terminal("report . --all", NO_COLOR="1")[0]


def test_ctrl_c_stops_every_worker_quietly():
    write({"a.c": DOT, "b.c": '#include "never.h"\n'})
    os.mkfifo("never.h")
    shown, status = on_a_terminal("transform . --all --in-place -j2 --no-cache", until=b"] 1/2")
    assert status == 130 and b"Traceback" not in shown and Path("a.c").read_text() == DOT


@pytest.mark.parametrize(
    ("words", "expected"),
    [("tra", "transform"), ("report --target cub", "cublas"), ("query a.c dot_", "dot_product_r")],
)
def test_completion(words, expected):
    asking = {"_RECOGNIZE_COMPLETE": "bash_complete", "COMP_WORDS": f"recognize {words}"}
    done = cli("", env=asking | {"COMP_CWORD": str(len(words.split()))})
    assert f"plain,{expected}" in done.stdout.split()
