"""Writing a project into the working folder, which is a new one for each test."""

import json
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def write(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(text if isinstance(text, bytes) else text.encode())


def edited(path, old, new):
    """The file's text, with a change that is sure to have been made."""
    text = Path(path).read_text()
    assert old in text
    return text.replace(old, new)


def database(*commands):
    """Each command is a file and its flags."""
    entries = [
        {
            "directory": str(Path("build").resolve()),
            "file": f"../{name}",
            "command": shlex.join(["gcc", "-I", "../include", *flags, "-o", "x.o", f"../{name}"]),
        }
        for name, *flags in commands
    ]
    write({"build/compile_commands.json": json.dumps(entries)})
