"""Near misses: the one small change that keeps a nest from being the product it looks like."""

from tests.property.spelling import Spelling


def bound(s: Spelling, at):
    """Where the sum ends."""
    return {
        "one more": "(p + 1)",
        "one fewer": "(p - 1)",
        "triangular": f"({at.get('i', 'p / 2')} + 1)",
    }.get(s.mutation, "p")


def subscripts(s: Spelling, operand, at):
    """The counters as one operand of the update sees them."""
    return at | {
        ("diagonal", "a"): {"i": at["k"]},
        ("halved subscript", "b"): {"k": f"({at['k']} / 2)"},
        ("moving result", "c"): {"i": at["k"]},
    }.get((s.mutation, operand), {})


def after_update(s: Spelling, a, total):
    return {
        "reads result": [f"extra += {total};"],
        "writes input": [f"{a} *= 0.5;"],
        "moving bound": ["if (p > 7) p--;"],
        "break": [f"if ({a} > 0.4) break;"],
        "return": [f"if ({a} > 0.48) return;"],
    }.get(s.mutation, [])


def after_sum(s: Spelling, b):
    return {
        "writes input later": [f"{b} += 0.125;"],
        "shrinking bound": ["if (p > 7) p--;"],
    }.get(s.mutation, [])
