"""The `recognize` command."""

from recognizer.cli.commands import main

__all__ = ["main"]
