"""Writing a project into the working folder, and running the command on it."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.programs import ROOT

COMMAND = [sys.executable, "-m", "recognizer"]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def database(*commands):
    """Each command is a file and its flags."""
    Path("build").mkdir()
    entries = [
        {
            "directory": str(Path("build").resolve()),
            "file": f"../{name}",
            "command": shlex.join(["gcc", "-I", "../include", *flags, "-o", "x.o", f"../{name}"]),
        }
        for name, *flags in commands
    ]
    Path("build/compile_commands.json").write_text(json.dumps(entries))


def environment():
    return os.environ | {"PYTHONPATH": str(ROOT)}


def cli(line, status=0, text=True, **how):
    command = [*COMMAND, *shlex.split(line)]
    done = subprocess.run(command, capture_output=True, text=text, env=environment(), **how)
    assert done.returncode == status, done.stderr
    return done


def report(line):
    return json.loads(cli(f"report --format json {line}").stdout)


def rewritten(found):
    nests = (each for each in found["nests"] if each["status"] != "refused")
    return [(each["function"], *each["routines"]) for each in nests]
