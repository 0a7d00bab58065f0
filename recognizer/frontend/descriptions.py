"""The files in a repository's `types/`, which tell where a library's dense types keep elements."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from recognizer.base import stored
from recognizer.base.resources import cached_by_folders, folders

_FORMAT = 1
Property = Annotated[
    str, msgspec.Meta(pattern=r"^[A-Za-z_]\w*(\(\d*\))?(\.[A-Za-z_]\w*(\(\d*\))?)*$")
]
"""What follows the object and a dot, such as `rows()` or `n_rows`."""


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For one number of subscripts."""

    sizes: tuple[Property, ...]
    strides: tuple[Property | int, ...]
    expects: dict[Property, int] = {}

    def __post_init__(self) -> None:
        if not self.sizes or len(self.sizes) != len(self.strides):
            raise ValueError("expected a size and a stride for each subscript")


class Description(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    address: Property
    layouts: tuple[Layout, ...]
    checked: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    signed: bool = False

    def __post_init__(self) -> None:
        try:
            re.compile(self.name, re.VERBOSE)
        except re.error as error:
            raise ValueError(f"the name is no regular expression: {error}") from None

    def has_property(self, text: str) -> bool:
        listed = (each for layout in self.layouts for each in (*layout.sizes, *layout.strides))
        return text == self.address or text in listed


class _File(msgspec.Struct, forbid_unknown_fields=True):
    types: list[dict[str, Any]]
    headers: tuple[str, ...] = ()
    defaults: dict[str, Any] = {}


@dataclass(frozen=True)
class Descriptions:
    types: list[Description] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    """An `#include` that starts with one of these names a system header, wherever that lies."""


@cached_by_folders
def descriptions() -> Descriptions:
    """Those of the user's repositories come first."""
    found = Descriptions()
    for folder in folders().repositories:
        for path in sorted(folder.path.glob("types/*.toml")):
            _read(path, found)
    return found


def _read(path: Path, found: Descriptions) -> None:
    with stored.reading(path):
        file = msgspec.convert(stored.toml_in(path, _FORMAT), _File)
        found.headers.extend(file.headers)
        found.types.extend(
            msgspec.convert(file.defaults | each, Description) for each in file.types
        )


@cached_by_folders
def description_of(type_name: str) -> Description | None:
    listed = descriptions().types
    return next((each for each in listed if re.fullmatch(each.name, type_name, re.VERBOSE)), None)
