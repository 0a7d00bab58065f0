"""Immutable tree nodes that remember their hash, since they are looked up far more than made."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    made: Any = dataclass(frozen=True)(cls)
    hash_fields, equal_fields = made.__hash__, made.__eq__

    def remembered(self: Any) -> Any:
        known = self.__dict__
        if "_hash" not in known:
            known["_hash"] = hash_fields(self)
        return known["_hash"]

    def equal(self: Any, other: Any) -> Any:
        if type(other) is not made:
            return NotImplemented
        return self is other or (hash(self) == hash(other) and equal_fields(self, other))

    made.__hash__, made.__eq__ = remembered, equal
    return cls
