"""Running `recognize`, and other commands."""

import json
import os
import shlex
import subprocess
import sys

from click.testing import CliRunner

from recognizer.cli.commands import recognize
from tests.trees import ROOT

COMMAND = [sys.executable, "-m", "recognizer"]


def words(line, every_nest):
    """Most tests have tiny loops that nothing calls, which the default would pass over."""
    found = shlex.split(line)
    takes_all = found[:1] in (["transform"], ["report"], ["verify"], ["explain"])
    return [*found[:1], *["--all"] * (every_nest and takes_all), *found[1:]]


def invoke(line, status=0, every_nest=True):
    """In this process, which saves loading the rules."""
    result = CliRunner().invoke(recognize, words(line, every_nest), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def cli(line, status=0, text=True, env=None, every_nest=True, **how):
    """In a new process, since one that has loaded Prolog is slow to start workers."""
    command, env = [*COMMAND, *words(line, every_nest)], environment(**env or {})
    done = subprocess.run(command, capture_output=True, text=text, env=env, **how)
    assert done.returncode == status, f"{done.stdout}{done.stderr}"
    return done


def shell(script, **variables):
    """The script must succeed. It may call `recognize`."""
    script = f'recognize() {{ {shlex.join(COMMAND)} "$@"; }}; {script}'
    env = environment(**variables)
    done = subprocess.run(script, shell=True, capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def environment(**more):
    return {**os.environ, "PYTHONPATH": str(ROOT), **more}


def report(line):
    return json.loads(cli(f"report --format json {line}").stdout)


def rewritten(found):
    """The function and the routines of each nest that a report does not refuse."""
    nests = (each for each in found["nests"] if each["status"] != "refused")
    return [(each["function"], *each["routines"]) for each in nests]
