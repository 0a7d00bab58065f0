"""Tables as text."""

from collections.abc import Container, Iterator, Sequence


def table(
    heads: Sequence[str], rows: Sequence[Sequence[str]], numbers: Container[int]
) -> Iterator[str]:
    """`numbers` holds the indices of the columns that are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    for row in (heads, *rows):
        cells = (
            cell.rjust(width) if at in numbers else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(cells).rstrip()
