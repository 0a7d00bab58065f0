"""Versioned JSON files, and the way back to the dataclasses that they were written from."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from recognizer.base.errors import RecognizeError

_T = TypeVar("_T")


@contextmanager
def reading_json(path: str | Path, what: str) -> Iterator[Any]:
    """The file's contents. If their use fails, the user is told that the file is not `what`."""
    try:
        yield json.loads(Path(path).read_bytes())
    except OSError as error:
        raise RecognizeError(f"{error.filename}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise RecognizeError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise RecognizeError(f"{path}: not {what}") from None


def load(path: str | Path, kind: type[_T], version: int, what: str) -> _T:
    """Keys that `kind` lacks are ignored, and a field with a default may be absent."""
    with reading_json(path, what) as saved:
        if saved["version"] != version:
            raise RecognizeError(f"{path}: expected version {version}, found {saved['version']}")
        value: _T = _read(kind, saved)
        return value


def _read(kind: Any, value: Any) -> Any:
    """The value as an instance of the annotation."""
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _read(hints[name], value[name]) for name in hints if name in value})
    if origin is UnionType or type(None) in parts:
        return None if value is None else _read(parts[0], value)
    if origin is tuple:
        return tuple(_read(parts[0], each) for each in value)
    if origin is Mapping:
        return {name: _read(parts[1], each) for name, each in value.items()}
    if kind is float:
        return float(value)
    if value not in parts and type(value) is not kind:
        raise TypeError
    return value


def dump(version: int, contents: Mapping[str, Any]) -> str:
    return json.dumps({"version": version, **contents}, indent=2)
