"""The passes that bring sums and their temporaries to one form."""

import pytest

from recognizer.normalize.reductions.accumulators import forward_accumulators
from recognizer.normalize.reductions.end_terms import peel_destination_terms, peel_solved_terms
from recognizer.normalize.reductions.fused_sums import unfuse_sums
from recognizer.normalize.reductions.load_forwarding import forward_loads
from recognizer.normalize.reductions.partial_sums import merge_partial_sums
from recognizer.normalize.reductions.repeated_stores import copy_repeated_stores
from recognizer.normalize.reductions.staging import stage_sums
from recognizer.normalize.reductions.temporaries import substitute_temporaries
from recognizer.normalize.reductions.terms import split_terms
from recognizer.normalize.reductions.zero_skips import drop_zero_skips, guard_zero_skips
from tests.normalize.nests import conditions, counted, text


def test_substitute_temporaries_stops_where_a_source_changes():
    def substituted(between):
        loop = f"for (int i = 0; i < n; i++) {{ t = x[i]; {between} y[i] = t; }}"
        return text(substitute_temporaries(counted(loop)))

    assert substituted("") == "t1 < n: {y[t1] = x[t1]}"
    assert substituted("x[i] = s;") == "t1 < n: {t = x[t1]; x[t1] = s; y[t1] = t}"


@pytest.mark.parametrize(
    ("term", "store", "expected"),
    [
        ("x[j]", "t * t", "y[t1] = 0.0; t2 < n: {y[t1] = y[t1] + x[t2]}; y[t1] = y[t1] * y[t1]"),
        ("x[j]", "y[i] + 2 * t", "t2 < n: {y[t1] = y[t1] + 2.0 * x[t2]}"),
        ("y[j]", "t", "t = 0.0; t2 < n: {t = t + y[t2]}; y[t1] = t"),
    ],
)
def test_forward_accumulators_sums_in_the_destination(term, store, expected):
    loop = f"for (int i = 0; i < m; i++) {{ t = 0; for (int j = 0; j < n; j++) t += {term}; y[i] = {store}; }}"
    assert text(forward_accumulators(counted(loop))) == f"t1 < m: {{{expected}}}"


def test_stage_sums_needs_an_element_that_every_path_overwrites():
    def staged(otherwise):
        inner = "t = 0; for (int j = 0; j < n; j++) t += x[j];"
        return text(
            stage_sums(
                counted(
                    f"for (int i = 0; i < m; i++) {{ {inner} if (t > 0) y[i] = t; {otherwise} }}"
                )
            )
        )

    assert "t2 < n: {y[t1] = y[t1] + x[t2]}; t = y[t1]; if t > 0.0" in staged("else y[i] = 0;")
    assert "t2 < n: {t = t + x[t2]}; if t > 0.0" in staged("")


def test_split_terms_keeps_products_that_may_cancel():
    def split(sign):
        loop = f"for (int i = 0; i < n; i++) s += x[i] * y[i] {sign} z[i] * z[i];"
        return text(split_terms(counted(loop)))

    assert split("+") == "t1 < n: {s = s + x[t1] * y[t1]; s = s + z[t1] * z[t1]}"
    assert split("-") == "t1 < n: {s = s + (x[t1] * y[t1] - z[t1] * z[t1])}"


def test_merge_partial_sums_needs_no_other_reader():
    def merged(after):
        loop = "for (int i = 0; i < n; i++) a += x[i], b += y[i];"
        return text(
            counted(f"double a = 0, b = 0; {loop} s = a + b; {after}", first=merge_partial_sums)
        )

    assert merged("") == "t1 < n: {a = a + x[t1]; a = a + y[t1]}"
    assert merged("s *= b;") == "t1 < n: {a = a + x[t1]; b = b + y[t1]}"


def test_merge_partial_sums_leaves_a_narrower_total():
    body = "float a = 0; double b = 0; for (int i = 0; i < n; i++) b += x[i]; a += b; s = a;"
    assert text(counted(body, first=merge_partial_sums)) == "t1 < n: {b = b + x[t1]}"


def test_drop_zero_skips_needs_the_tested_value_as_a_factor():
    def skipping(statement):
        return drop_zero_skips(counted(f"for (int i = 0; i < n; i++) if (x[i] != 0) {statement};"))

    assert text(skipping("s += x[i] * y[i]")) == "t1 < n: {s = s + x[t1] * y[t1]}"
    assert all("if" in text(skipping(other)) for other in ("s += y[i]", "s += x[i] / y[i]"))
    rounded = "for (int i = 0; i < n; i++) if ((float)x[i] != 0) s += x[i] * y[i];"
    assert "if" in text(drop_zero_skips(counted(rounded)))


def test_guard_zero_skips_lets_a_skip_go_that_alone_follows_a_pointer():
    nest = counted(
        "for (int i = 0; i < m; i++) if (x[i] != 0) for (int j = 0; j < *p; j++) y[j] += x[i] * z[j];",
        "int *p;",
    )
    guarded = guard_zero_skips(nest)
    assert conditions(guarded) == ["m > 0", "x[0] < 0 || x[0] > 0"]
    assert "if" not in text(drop_zero_skips(guarded))
    assert "if" in text(drop_zero_skips(nest))


def test_unfuse_sums_keeps_an_fma_that_is_no_running_sum():
    def unfused(target):
        loop = f"for (int i = 0; i < n; i++) {target} = __builtin_fma(x[i], y[i], {target});"
        return text(unfuse_sums(counted(loop)))

    assert unfused("s") == "t1 < n: {s = x[t1] * y[t1] + s}"
    assert unfused("z[i]") == "t1 < n: {z[t1] = __builtin_fma(x[t1], y[t1], z[t1])}"


def test_copy_repeated_stores_needs_a_value_that_the_first_store_leaves_alone():
    def copied(value):
        return text(
            copy_repeated_stores(
                counted(f"for (int i = 0; i < n; i++) y[i] = {value}, z[i] = {value};")
            )
        )

    assert copied("s / t") == "t1 < n: {y[t1] = s / t; z[t1] = y[t1]}"
    assert copied("s / y[0]") == "t1 < n: {y[t1] = s / y[0]; z[t1] = s / y[0]}"


def test_forward_loads_needs_the_element_to_stay_unchanged():
    def forwarded(first):
        loops = f"for (int i = 0; i < n; i++) {{ t = x[i]; for (int j = {first}; j < n; j++) x[j] -= t; }}"
        return text(forward_loads(counted(loops)))

    assert (
        forwarded("i + 1") == "t1 < n: {t2 < n - t1 - 1: {x[t1 + t2 + 1] = x[t1 + t2 + 1] - x[t1]}}"
    )
    assert forwarded("i") == "t1 < n: {t = x[t1]; t2 < n - t1: {x[t1 + t2] = x[t1 + t2] - t}}"


def test_peel_destination_terms_takes_out_the_term_that_the_sum_replaces():
    def triangle(target):
        return counted(
            f"for (int i = 0; i < n; i++) {{ t = 0; for (int j = i; j < n; j++) t += x[j]; {target} = t; }}"
        )

    assert (
        text(peel_destination_terms(triangle("x[i]")))
        == "t1 < n: {t = x[t1]; t2 < n - t1 - 1: {t = t + x[t1 + t2 + 1]}; x[t1] = t}"
    )
    assert text(peel_destination_terms(triangle("y[i]"))) == text(triangle("y[i]"))


def test_peel_solved_terms_takes_out_the_unknown_that_was_found_before():
    def solve(read):
        return counted(
            f"for (int i = 1; i < n; i++) {{ for (int j = 0; j < i; j++) x[i] -= {read}[j]; x[i] /= t; }}"
        )

    assert text(peel_solved_terms(solve("x"))) == (
        "t1 < n - 1: {x[t1 + 1] = x[t1 + 1] - x[0]; t2 < t1: {x[t1 + 1] = x[t1 + 1] - x[t2 + 1]}; x[t1 + 1] = x[t1 + 1] / t}"
    )
    assert text(peel_solved_terms(solve("y"))) == text(solve("y"))
