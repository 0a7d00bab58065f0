"""Why a nest is left alone. The codes are stable, and docs/promise.md explains each."""

from dataclasses import dataclass

REMEDIES = {
    "no-match": None,
    "uncounted-loop": "give it a counter with a fixed step, and a bound that it does not change",
    "early-exit": "find where it ends in a loop of its own, and make that the bound",
    "unknown-call": "move the call out of the nest",
    "unsupported-construct": None,
    "unbounded-index": None,
    "too-complex": None,
    "no-implementation": None,
    "dependence": "move the other statement out of the nest",
    "unbounded-access": "declare the pointers restrict, or pass --assume no-alias",
    "narrowed-precision": None,
    "magnifies-rounding": "--assume well-conditioned allows its sums to be reordered",
    "carried-dependence": None,
    "unknown-transfer": "use the target openmp",
    "conditional-read": "--assume in-bounds promises that they do",
    "directive": None,
    "ignored": None,
    "final-values": None,
    "preprocessor-conditional": "move the directive out of the nest",
    "macro": None,
    "pragma": None,
    "template": None,
    "constant-expression": None,
    "private-member": "give the class a method that returns a reference to an element",
    "defines-routine": None,
    "in-header": "give the header or its folder too, with --in-place or --diff",
    "builds-differ": None,
    "already-rewritten": None,
    "does-not-compile": None,
    "not-worthwhile": None,
    "unlikely-to-pay": "--all takes it",
    "not-hot": None,
    "not-faster": None,
    "internal-error": "please report it, with the loop",
}
UNLIKELY = "unlikely-to-pay"
PASSED_OVER = (UNLIKELY, "not-hot")
"""The codes of the nests that are legal, but are not taken."""
NOT_SELECTED = "not-selected"
"""The user has asked about other loops, so this refusal is never reported."""


@dataclass
class Refused(Exception):
    """Raised by any stage of the legality check."""

    code: str
    detail: str
    lines: tuple[int, ...] = ()
    covers_inner_loops: bool = False
    own_remedy: str | None = None
    """In place of the code's usual one."""

    @property
    def remedy(self) -> str | None:
        return None if self.code == NOT_SELECTED else self.own_remedy or REMEDIES[self.code]
