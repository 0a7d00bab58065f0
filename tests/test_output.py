"""What the rewritten file looks like, and what the options change in it."""

import re

import pytest

import recognizer
from recognizer.frontend import markers
from recognizer.frontend.lexer import code_only
from tests.programs import CASES, build, library_calls, rewritten, run

TEXTBOOK = CASES / "plain" / "textbook.c"
FLAT = CASES / "plain" / "gemm_flat.c"
STATEMENT = b"temp = temp + x[i][k] * y[k][j];"


@pytest.mark.parametrize(
    ("original", "in_text", "in_code"),
    [("comment", True, False), ("keep", True, True), ("drop", False, False)],
)
def test_what_becomes_of_the_original(both, original, in_text, in_code):
    result, ran = both(TEXTBOOK, original=original)
    text = result.files[str(TEXTBOOK)]
    assert (STATEMENT in text, STATEMENT in code_only(text)) == (in_text, in_code)
    assert library_calls(ran) == ["cblas_dgemm"]


def test_no_alias_removes_the_overlap_test_and_says_so(both):
    result, ran = both(FLAT, assume=frozenset({"no-alias"}))
    (verdict,) = result.verdicts
    assert (verdict.status, verdict.notes) == (
        "proved",
        ("assumed never to happen: c overlaps a or b",),
    )
    assert (
        b"recognize_try" not in result.files[str(FLAT)]
        and b"_apart" not in result.files[str(FLAT)]
        and library_calls(ran)
    )


@pytest.mark.parametrize("target", ["cblas", "cublas"])
@pytest.mark.parametrize(
    ("case", "prefer", "routine"),
    [("gemm_flat.c", "gemm_by_gemv", "gemv"), ("gemv.c", "gemv_by_dot", "dot")],
)
def test_another_implementation(both, target, case, prefer, routine):
    _, ran = both(CASES / "plain" / case, target=target, prefer=(prefer,))
    assert library_calls(ran) and all(routine in call for call in library_calls(ran))


def test_a_file_that_includes_the_result_still_sees_its_names(source, tmp_path, libraries):
    own = "#define SIZE 99\ntypedef double real;\nreal values[SIZE] = {3}, total;\n"
    loop = "void square(void) { for (int i = 0; i < SIZE; i++) total += values[i] * values[i]; }"
    source(rewritten(source(own + loop)), "new.c")
    user = "int main(void) { values[SIZE - 1] = (real)4; square(); return total != 25; }"
    program = build(
        [source(f'#include "new.c"\n{user}', "user.c")], tmp_path / "user", link=libraries["cblas"]
    )
    assert library_calls(run(program)) == ["cblas_ddot"]


def test_a_name_that_the_support_code_needs_moves_it_to_its_own_file(both, source):
    result, ran = both(source("static int getenv;\nint *use = &getenv;\n" + FLAT.read_text()))
    assert result.support and library_calls(ran)


@pytest.mark.parametrize(
    "change",
    [
        lambda raw: raw.replace(b"\n", b"\r\n"),
        lambda raw: b"\xef\xbb\xbf" + raw.replace(b"    ", b"\t").rstrip(),
        lambda raw: raw.replace(
            b"temp = 0;\n            for", b"temp = 0; /* gr\xf6\xdfe */\n for"
        ),
    ],
    ids=["CRLF", "BOM, tabs and no final newline", "Latin-1"],
)
def test_every_byte_outside_the_region_is_kept(both, source, change):
    path = source(raw := change(TEXTBOOK.read_bytes()))
    text = both(path)[0].files[str(path)]
    top, (start, end) = markers.declarations(text, ""), markers.regions(text)[0]
    before = text[: top.start] + text[top.end : start].lstrip(b"\r\n")
    after = text[end : markers.support(text, "").start].rstrip()
    assert raw.startswith(before) and raw.rstrip().endswith(after)
    assert raw[len(before) :].startswith(b"for (i = 0") and len(before + after) > len(raw) - 260
    assert (b"\r\n" in raw) == (re.search(rb"(?<!\r)\n", text) is None)


def test_without_strict_aliasing_a_size_may_lie_in_the_output(source):
    path = source(
        "void f(int *n, double *x, double *y) { for (int i = 0; i < *n; i++) *y += x[i] * x[i]; }"
    )
    (strict,), (loose,) = (
        recognizer.rewrite(path, flags=f).verdicts for f in ([], ["-fno-strict-aliasing"])
    )
    assert (strict.detail, loose.detail) == ("y overlaps x", "y overlaps n or x")


def test_a_residual_loop_calls_a_function_no_more_often_than_the_original():
    path = CASES / "spellings" / "repeated_calls.c"
    before, after = (
        code_only(text).count(b"exp(") for text in (path.read_bytes(), rewritten(path))
    )
    assert after == 2 * before  # each original is still there


def test_a_list_or_a_string_serves_for_an_option_that_repeats():
    assert (
        rewritten(FLAT, assume=["no-alias"])
        == rewritten(FLAT, assume="no-alias")
        != rewritten(FLAT)
    )
