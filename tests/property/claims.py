"""Which spellings must be rewritten. The others need only keep their results."""

from tests.property.spelling import Spelling


def exemption(s: Spelling):
    """Why this spelling may stay a loop, or None if it may not."""
    reasons = _by_design(s) | _gaps(s)
    return next((reason for reason, applies in reasons.items() if applies), None)


def _by_design(s: Spelling):
    misplaced_reset = s.start == "k == 0" and s.loop_k in ("down", "post-decrement", "from one")
    tables = {s.layout_a, s.layout_b} & {"row table", "nested vectors"}
    skips_a_loop = s.zero_skip and s.axes[-1] == "j"
    return {
        "a near miss": s.mutation,
        "no routine rounds each product to float and sums in double": s.accumulator == "double",
        "the reset at k == 0 comes last, or never": misplaced_reset,
        "packing a column costs more than its one dot product": s.kind == "dot" and tables,
        "the last value of a skipped loop's counter depends on the data": (
            skips_a_loop and s.shows_locals
        ),
    }


def _gaps(s: Spelling):
    """Products that are left alone, or rewritten only in part, though they need not be."""
    widened = s.accumulator == "double products"
    return {
        "a flattened loop with a short counter": s.shape == "flattened" and s.index == "short",
        "sums gathered in a scratch array": s.accumulator and s.axes[-1] != "k",
        "a reset at k == 0 in a while or do loop, or among widened copies": (
            s.start == "k == 0"
            and (s.loop_k in ("while", "do", "bare do") or (widened and s.shape))
        ),
        "a helper's sum that is read after the nest": (
            s.helper and s.accumulator == "outer" and s.shows_locals
        ),
        "an unsigned index through a struct, under a zero skip": (
            s.index == "unsigned" and s.zero_skip
        ),
        "a widened sum that starts from its first term, under a zero skip": (
            widened and s.start == "peeled" and s.zero_skip
        ),
        "a dot product down a column of a class": s.kind == "dot" and s.layout_b == "class",
    }
