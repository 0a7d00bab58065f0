"""What takes a legal nest's place. Calls and parallel loops share everything from here on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from recognizer.ir.expressions import Expr
from recognizer.ir.polynomial import Poly
from recognizer.transform.codegen.tree import Code
from recognizer.transform.legality.legal import Legal
from recognizer.transform.support.templates import Unit

DATA_REGION = Unit("hold", "")
PAUSE, RESUME = "RECOGNIZE_PAUSE;", "RECOGNIZE_RESUME;"


DONE = "recognize_done"


@dataclass(frozen=True)
class Test:
    """One test of a guard, in C."""

    text: str
    otherwise: str
    """What is the matter if it fails."""
    commits: bool = False
    """Whether it reserves memory that only the body frees, or does the work itself."""
    is_call: bool = False
    """Whether it is one call, and so needs no parentheses."""
    parts: tuple["Test", ...] = ()
    """The tests that it makes in one, if they have reasons of their own."""


@dataclass(frozen=True)
class KernelText:
    name: str
    prototype: str
    host: str
    device: str


@dataclass(frozen=True)
class Resident:
    """How a replacement runs inside a device data region."""

    body: Code
    elements: tuple[Expr, ...]
    """One element of each array that it gives to the device."""
    read: tuple[Expr | Poly, ...]
    """What the host evaluates for it."""
    tests: Sequence[Test] | None = None
    units: frozenset[Unit] = frozenset()
    """Its own guard and further units, if the replacement's do not serve."""
    kernels: tuple[KernelText, ...] = ()
    """Those that only this form launches."""
    readies_the_host: bool = False
    """Whether its last test, if it declines, has synced all that the original uses."""


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """If the tests pass, the body does all that the original would."""

    legal: Legal
    tests: Sequence[Test]
    body: Code
    prelude: Code = ()
    """Declarations that the tests and the body share."""
    whole: Code | None = None
    """Code to use instead of the above, which makes the tests and holds the original once."""
    finish: Code = ()
    """If the body may decline, what runs in any case. The body sets `DONE` unless it declines."""
    units: frozenset[Unit]
    kernels: tuple[KernelText, ...] = ()
    resident: Resident | None = None
    routines: Sequence[tuple[str, str]]
    """Each concept, and the routine that it becomes."""
    reasons: Sequence[str]
    """When the original runs instead, apart from overlap."""
    notes: Sequence[str] = ()
    no_gain: str | None = None
    """Why it cannot be faster than the original, if that is known."""


Instances = Mapping[str, Sequence[Replacement]]
"""The versions of a nest, by the test for each instance of its template, or else under ""."""
