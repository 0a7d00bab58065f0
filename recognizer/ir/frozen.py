"""Immutable tree nodes that cache their hashes and analyses, being read far more than built."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import wraps
from inspect import unwrap
from typing import Any, Generic, TypeVar, dataclass_transform

T = TypeVar("T")
R = TypeVar("R")
_UNKNOWN: Any = object()


def memoized(function: Callable[[T], R]) -> Callable[[T], R]:
    """Cache the result of a one-argument function on that argument, which must be immutable.

    Unlike `functools.cache`, this tells apart equal values that are spelled differently.
    """
    name = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def lookup(subject: T) -> R:
        answer: R = getattr(subject, name, _UNKNOWN)
        if answer is _UNKNOWN:
            object.__setattr__(subject, name, answer := function(subject))
        return answer

    return lookup


class derived(Generic[T, R]):
    """`functools.cached_property` without the lock that makes it slow before Python 3.12."""

    def __init__(self, function: Callable[[T], R]) -> None:
        self._function = function
        self.__doc__ = function.__doc__

    def __get__(self, subject: T, owner: object = None) -> R:
        answer = self._function(subject)
        object.__setattr__(subject, self._function.__name__, answer)
        return answer


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    """A dataclass that only the type checker freezes, so that it is quick to build."""
    made: Any = dataclass(unsafe_hash=True)(cls)
    hash_fields, equal_fields = made.__hash__, made.__eq__

    def hash_cell(self: Any) -> list[int]:
        """Nodes share this cell once they compare equal, so that comparing again is quick."""
        return [hash_fields(self)]

    def equal(self: Any, other: Any) -> Any:
        if type(other) is not made:
            return NotImplemented
        if self.hash_cell is other.hash_cell:
            return True
        if self.hash_cell != other.hash_cell or not equal_fields(self, other):
            return False
        self.hash_cell = other.hash_cell = min(self.hash_cell, other.hash_cell, key=id)
        return True

    made.hash_cell = derived(hash_cell)
    made.__hash__, made.__eq__ = lambda self: self.hash_cell[0], equal
    made.__repr__ = memoized(unwrap(made.__repr__))  # a tree needs no guard against cycles
    made.__reduce__ = lambda self: (made, tuple(getattr(self, f.name) for f in fields(self)))
    return cls
