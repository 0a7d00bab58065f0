"""A record of the expressions that were printed, so that the text can be checked against them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from recognizer.ir.expressions import Expr
from recognizer.ir.polynomial import Poly

Printed = tuple[str, Expr | Poly]
"""Source text, and the value that it is meant to have."""

_Printer = TypeVar("_Printer", bound=Callable[..., str])
_record: ContextVar[list[Printed] | None] = ContextVar("record", default=None)


@contextmanager
def recording() -> Iterator[list[Printed]]:
    """Collect all that is printed meanwhile, whether or not its text is used."""
    record: list[Printed] = []
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)


def recorded(printer: _Printer) -> _Printer:
    """For a function that prints its first argument. The parts of that are not recorded."""

    @wraps(printer)
    def print_and_record(node: Expr | Poly, *args: Any, **options: Any) -> str:
        if (record := _record.get()) is None:
            return printer(node, *args, **options)
        count = len(record)
        text = printer(node, *args, **options)
        record[count:] = [(text, node)]
        return text

    return cast(_Printer, print_and_record)
