"""The support code holds only what the calls reach, and troubles no build."""

import re
from pathlib import Path

import pytest

from recognizer.transform.support.linking import Source, link
from tests.commands import cli, invoke, shell
from tests.programs import CASES
from tests.runtime.building import CLANG
from tests.trees import write

DECLARED = """#define RECOGNIZE_TWICE(x) recognize_scaled(x, RECOGNIZE_TWO)
#define RECOGNIZE_TWO 2
static int recognize_scaled(int, int);
static int recognize_timed(void);
static __inline__ int recognize_front(int n) { return n > 9 ? recognize_scaled(n, 1) : n; }
"""
DEFINED = """typedef struct { int calls; } recognize_tally;
static recognize_tally recognize_counts;
static long recognize_started;
__attribute__((__constructor__)) static void recognize_start(void) { recognize_started = time(0); }
#ifdef TIMED
static int recognize_timed(void) { return recognize_started > 0; }
#endif
static void recognize_trace(void) {}
static int recognize_scaled(int n, int by)
{
#ifdef TRACED
    recognize_trace();
#endif
    recognize_counts.calls++; /* not recognize_timed */
    return n * by;
}
"""
SCALED = {"scaled", "trace", "counts", "tally"}


def linked(code):
    return link([Source(["errno.h"], "", DECLARED, DEFINED)], code, set(), separate=False)


def names(text):
    return set(re.findall(r"(?i)recognize_(\w+)", re.sub(r"/\*.*\*/", "", text)))


@pytest.mark.parametrize(
    ("code", "declared", "defined"),
    [
        ('"recognize_timed"', set(), set()),
        ("RECOGNIZE_TWICE(1)", {"TWICE", "TWO", "scaled"}, SCALED),
        ("recognize_front(1)", {"front"}, {"front", *SCALED}),
        ("recognize_timed()", {"timed"}, {"timed", "started", "start"}),
    ],
)
def test_only_what_is_reached_is_kept(code, declared, defined):
    result = linked(code)
    assert (names(result.declarations), names(result.definitions)) == (declared, defined)
    assert ("#ifdef TIMED" in result.definitions) == ("timed" in defined)
    assert bool(result.includes) == bool(defined)


def test_only_what_some_builds_leave_unused_is_marked_so():
    marked = re.findall(
        r"__unused__.*\n.*recognize_(\w+)", linked("RECOGNIZE_TWICE(1)").definitions
    )
    assert marked == ["trace"]


LOOPS = """#define SIZE 40
#define threshold(x) (x)
static double x[SIZE][SIZE], y[SIZE][SIZE];
double rarely_a_word_of_any_header[SIZE][SIZE], sum;
void fixed(void)
{
    for (int i = 0; i < threshold(SIZE); i++)
        for (int j = 0; j < SIZE; j++)
            for (int k = 0; k < SIZE; k++) rarely_a_word_of_any_header[i][j] += x[i][k] * y[k][j];
}
void guarded(const double *a, const double *b, double *c)
{
    for (int i = 0; i < 400; i++)
        for (int j = 0; j < 400; j++) c[i] += a[i * 400 + j] * b[j];
}
"""
WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Werror"


def outside_regions(text):
    return re.sub(r"(?s)/\* recognize: \w+ -> .*?/\* recognize: end \*/", "", text)


@pytest.mark.parametrize("target", ["cblas", "opencl"])
def test_a_lone_file_hides_only_the_names_that_matter(target):
    write({"a.c": LOOPS})
    invoke(f"transform a.c --in-place --target {target}")
    text = Path("a.c").read_text()
    assert "hidden_rarely" not in text and max(map(len, text.splitlines())) <= 120
    shell(f"gcc -fsyntax-only {WARNINGS} a.c && {CLANG} -fsyntax-only {WARNINGS} a.c")


@pytest.mark.parametrize("support", ["", "--support s.c"])
def test_the_support_code_is_silent_in_cplusplus(support):
    write({"a.cpp": LOOPS.partition("void guarded")[0]})
    invoke(f"transform a.cpp --in-place {support}")
    for compiler in ("g++", f"{CLANG} -x c++"):
        shell(f"{compiler} -fsyntax-only {WARNINGS} -Wold-style-cast a.cpp {support[9:]}")


def test_a_file_of_a_project_gains_one_line_and_its_small_work_stays_inline():
    write({"src/a.c": LOOPS})
    cli("transform . --in-place")
    first, second, *_ = outside_regions(Path("src/a.c").read_text()).splitlines()
    assert first.startswith('#include "../recognize_support.h"') and second == "#define SIZE 40"
    inline = set(
        re.findall(r"INLINE_API .*?(recognize_\w+)\(", Path("recognize_support.h").read_text())
    )
    build = f"{WARNINGS} -Dwork=1 -Dsize=2"
    called = shell(f"gcc -c -O2 {build} src/a.c && nm -u a.o").stdout.split()
    assert "recognize_apart" in inline and not inline & {*called}
    for compiler in ("gcc", CLANG, "g++ -x c++"):
        sources = "src/a.c recognize_support.c"
        shell(f"{compiler} -shared -fPIC -Wl,-z,defs {WARNINGS} {sources} -lopenblas -lm")


def test_a_product_of_row_tables_adds_eight_lines():
    before = (CASES / "spellings/row_pointers.c").read_text()
    write({"a.c": before})
    invoke(f"transform a.c --in-place --support s.c -- -I{CASES}")
    after = Path("a.c").read_text()
    assert "if (!recognize_try_dgemm_rows(" in after
    assert after.count("\n") <= before.count("\n") + 8
