"""Reading versioned JSON and TOML files into the dataclasses that describe them."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from recognizer.base.errors import RecognizeError, blamed_on

_T = TypeVar("_T")


@contextmanager
def reading(path: str | Path, what: str | None = None) -> Iterator[None]:
    """Reports a failure in the block as a fault of this file, which ought to be `what`."""
    try:
        with blamed_on():
            yield
    except json.JSONDecodeError as error:
        raise RecognizeError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise RecognizeError(f"{path}: {f'not {what}: ' if what else ''}{error}") from None


def json_in(path: str | Path) -> Any:
    """msgspec's own decoder rejects NaN, and the escapes of a name that is not UTF-8."""
    return json.loads(Path(path).read_bytes())


def toml_in(path: Path, version: int, default: int | None = None) -> dict[str, Any]:
    """The table, less its key `format`, which must be `version`."""
    table = tomllib.loads(path.read_text("utf-8-sig"))
    if (found := table.pop("format", default)) != version:
        raise ValueError(f"expected format {version}, found {found}")
    return table


def load(path: str | Path, kind: type[_T], version: int, what: str) -> _T:
    """Keys that `kind` lacks are ignored, and a field with a default may be absent."""
    with reading(path, what):
        saved = msgspec.convert(json_in(path), dict[str, Any])
        if (found := saved.get("version")) != version:
            raise ValueError(f"expected version {version}, found {found}")
        return msgspec.convert(saved, kind)


def dump(version: int, contents: Mapping[str, Any]) -> str:
    return json.dumps({"version": version, **contents}, indent=2)
