"""`--rules` and `--repository`, which every command has."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from recognizer.base import trust
from recognizer.base.resources import Folder, adding, folders_at

_HELP = {
    "rules": "Add these concepts, or override built-in ones.",
    "repository": "Add these plans, templates and targets, or override built-in ones.",
}
_SIGNS = {"rules": ("*.pl", "concepts/*.pl"), "repository": ("*/*.pl", "*/*.j2", "*/target.toml")}


def add_folder_options(command: click.Command) -> None:
    if isinstance(command, click.Group):
        for each in command.commands.values():
            add_folder_options(each)
    elif command.callback:
        folder = click.Path(file_okay=False)
        command.params += [
            click.Option([f"--{name}"], multiple=True, metavar="DIR", type=folder, help=text)
            for name, text in _HELP.items()
        ]
        command.callback = _with_folders(command.callback)


def _with_folders(callback: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(callback)
    def run(*, rules: Sequence[str], repository: Sequence[str], **rest: Any) -> Any:
        with adding(_chosen("rules", rules), _chosen("repository", repository)):
            return callback(**rest)

    return run


def _chosen(name: str, paths: Sequence[str]) -> list[Folder]:
    source = click.get_current_context().get_parameter_source(name)
    if source is ParameterSource.COMMANDLINE:
        return folders_at(paths, "trusted")
    if source is ParameterSource.DEFAULT and _is_meant_for_us(name):
        paths = [name]
    found = folders_at(paths, "untrusted")
    for each in found:
        trust.check_links(each, f"--{name}")
    return found


def _is_meant_for_us(name: str) -> bool:
    """A folder of this name may hold Perl, or be part of a checkout of the tool itself."""
    files = [file for sign in _SIGNS[name] for file in Path(name).glob(sign) if file.is_file()]
    marks = (b"vocabulary:concept(", b"engine:")
    return not Path("rules/engine.pl").exists() and any(
        file.suffix != ".pl" or any(mark in file.read_bytes() for mark in marks) for file in files
    )
