"""A parsed file, with the project headers that it includes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from recognizer.ir.statements import Function
from recognizer.limits import Skipped


@dataclass(frozen=True)
class Names:
    """The file-scope names that the project has taken."""

    macros: frozenset[str]
    defined: frozenset[str]
    declared: frozenset[str]
    """Functions and variables that are declared here and defined elsewhere."""
    functions: frozenset[str]
    """The functions defined here, whether or not a system header also declares them."""


@dataclass(frozen=True)
class Program:
    path: str
    texts: Mapping[str, bytes]
    """The contents of the file and of its project headers, by path."""
    functions: tuple[Function, ...]
    """The functions that hold loops."""
    definition: Callable[[int], Function | None]
    """Any function by its key, lowered on first use."""
    mentioning: Callable[[str], tuple[Function, ...]]
    """The functions whose text holds an identifier."""
    names: Callable[[], Names]
    pragma_macros: frozenset[str]
    """Macros that stand, or in another build may stand, for a pragma."""
    unstable_macros: frozenset[str]
    """Macros, other than numbers and types, that have another definition in another build."""
    precision_macros: Mapping[str, frozenset[str]]
    """Those of them that only pick a math function's precision, and the functions."""
    included: frozenset[str]
    """Every header that was read, the system's too."""
    skipped: tuple[Skipped, ...]
    """The functions with loops that are past a limit, and so not among `functions`."""
    inactive: Callable[[str], list[tuple[int, int]]]
    """The byte ranges of a file that preprocessor conditionals leave out."""
