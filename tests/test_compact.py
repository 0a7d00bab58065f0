"""How much a rewrite adds to a file, and that the short forms do what the general wrappers do."""

import re

import pytest

import recognizer
from recognizer.authoring.checks import Builder
from recognizer.frontend import markers
from tests import standin
from tests.programs import CASES, assert_same, build, rewrite_to, rewritten, run
from tests.runtime.building import STRICT, compile_c

FIXED = """#include <stdio.h>
#define M 10
#define N 10
#define K 10
static double a[M][K], b[K][N], c[M][N];
int main(void) {
    int i, j, k;
    a[1][2] = 2, b[2][3] = 4;
    for (i = 0; i < M; i++)
        for (j = 0; j < N; j++) {
            c[i][j] = 0;
            for (k = 0; k < K; k++) c[i][j] += a[i][k] * b[k][j];
        }
    printf("%g\\n", c[1][3]);
    return 0;
}
"""
LARGE = FIXED.replace(" 10", " 40")
GUARDED = """#include <complex>
#include <vector>
#include "support.h"
#define EACH(i, n) for (int i = 0; i < n; i++)
#define ALL(i, v) for (std::size_t i = 0; i < v.size(); i++)
#define Z std::complex<double>
using Rows = std::vector<std::vector<double>>;
void of_complex(int n, const Z *a, const Z *b, Z *c) {
    EACH(i, n) EACH(j, n) EACH(k, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
void subtracted(int n, const Z *a, const Z *x, Z *y) {
    EACH(i, n) EACH(j, n) y[i] -= a[i * n + j] * x[j];
}
void blocks(int n, int h, double *a, const double *b) {
    EACH(i, h) EACH(j, h) EACH(k, h) a[i * n + h + j] += a[i * n + k] * b[k * n + j];
}
void rows(const Rows &a, const Rows &b, Rows &c) {
    ALL(i, a) ALL(j, b[0]) ALL(k, b) c[i][j] += a[i][k] * b[k][j];
}
void columns(int m, int n, double **a, const double *x, double *y) {
    EACH(i, m) EACH(j, n) y[i] += a[j][i] * x[j];
}
int main() {
    double *a = doubles(64), *b = doubles(64), *c = doubles(64), *table[] = {a, a + 9, a + 20};
    of_complex(4, (Z *)a, (Z *)b, (Z *)c), of_complex(4, (Z *)a, (Z *)c + 15, (Z *)c);
    subtracted(4, (Z *)a, (Z *)b, (Z *)c), subtracted(4, (Z *)a, (Z *)c + 3, (Z *)c);
    blocks(7, 3, c, b), blocks(7, 3, c, c + 19);
    Rows p(3, {1, 2, 3, 4}), q(4, {5, 6, 7, 8}), r(3, {0, 1, 0, 1});
    rows(p, q, r), rows(p, q, p), show(r[2][3]), show(p[2][3]);
    columns(5, 3, table, b, c), columns(5, 3, table, b, a + 24);
    EACH(i, 64) show(a[i] + c[i]);
}
"""


def layouts(m, n, k):
    """Products in every order and mode, on blocks of larger arrays."""
    loops = f"for (int i = 0; i < {m}; i++) for (int j = 0; j < {n}; j++)"
    summed = f"for (int p = 0; p < {k}; p++)"
    orders = [("[i][p]", "[p][j]", "[i][j]"), ("[p][i]", "[p][j]", "[i][j]")]
    orders += [("[i][p]", "[j][p]", "[i][j]"), ("[i][p]", "[p][j]", "[j][i]")]
    nests = [
        f"{loops} {{ {f'c{c} = 0;' * (at % 2)} {summed} c{c} {'+-'[at == 2]}= a{a} * b{b}; }}"
        for at, (a, b, c) in enumerate(orders)
    ]
    rows = f"for (int i = 0; i < {m}; i++)"
    nests += [f"{rows} {{ y[2 * i] = 0; {summed} y[2 * i] += a[i][p] * x[p]; }}"]
    nests += [f"{rows} {summed} y[i] -= a[p][i] * x[2 * p];"]
    functions = "".join(f"static void f{at}(void) {{ {nest} }}\n" for at, nest in enumerate(nests))
    calls = "".join(f"f{at}(); show(c[2][1]); show(y[2]);\n" for at in range(len(nests)))
    return f"""#include "support.h"
static double a[120][121], b[120][122], c[120][123], x[240], y[240];
{functions}int main(void) {{
    watch(a[0], 120 * 121), watch(b[0], 120 * 122), watch(c[0], 120 * 123);
    watch(x, 240), watch(y, 240);
{calls}}}
"""


def added(path, **options):
    text = rewritten(path, **options)
    assert max(map(len, text.splitlines())) <= 120
    return text.count(b"\n") - path.read_bytes().count(b"\n")


@pytest.mark.parametrize(("target", "most"), [("cblas", 40), ("cublas", 200)])
def test_a_fixed_product_adds_few_lines(source, tmp_path, target, most):
    assert 0 < added(CASES / "plain/textbook.c", target=target) <= most
    path = source(FIXED)
    assert 0 < added(path, target=target) <= most
    (result := tmp_path / "new.c").write_bytes(rewritten(path, target=target))
    compile_c(result, "-std=c89", "-O2", "-c", "-o", "new.o", *STRICT, *standin.header_flags())
    path = source(FIXED.replace("static ", ""), "fixed.cpp")
    result = recognizer.rewrite(path, recognizer.Options(target=target))
    texts = [*result.files.values(), *result.added.values()]
    assert 0 < b"".join(texts).count(b"\n") - FIXED.count("\n") <= most


def test_with_a_support_file_a_guarded_product_adds_few_lines(tmp_path):
    assert 0 < added(CASES / "plain/gemm_flat.c", support=str(tmp_path / "support.c")) <= 8


def test_so_do_its_other_forms(source, tmp_path, support, libraries):
    """Each is called on operands that are apart, and then on some that overlap."""
    path = source(GUARDED, "forms.cpp")
    result, sources = rewrite_to(tmp_path, path, support=str(tmp_path / "own.c"))
    text = result.files[str(path)]
    regions = [text[start:end] for start, end in markers.regions(text)]
    assert len(regions) == 5 and max(each.count(b"\n") for each in regions) <= 8
    ran = Builder(tmp_path, libraries["cblas"], support).compare(path, sources, [])
    assert ran.paths == [f"cblas_{each}" for each in ("zgemm", "zgemv", "dgemm", "dgemm", "dgemv")]


def test_the_top_of_a_lone_file_has_only_what_its_calls_need():
    top = rewritten(CASES / "plain/gemm_flat.c").partition(b"recognize: end")[0]
    assert b"recognize_try_dgemm(" in top and b"RECOGNIZE_SPAN" not in top


@pytest.mark.parametrize("target", ["cblas", "cublas"])
def test_no_generated_line_is_long(tmp_path, target):
    path, support = CASES / "plain/several_products.c", str(tmp_path / "support.c")
    options = recognizer.Options(target=target, support=support, all=True)
    result = recognizer.rewrite(path, options, flags=[f"-I{CASES}"])
    texts = [*result.files.values(), *result.added.values()]
    assert max(len(line) for text in texts for line in text.splitlines()) <= 120


@pytest.mark.parametrize("target", ["cblas", "cublas"])
def test_short_wrappers_in_every_layout(source, tmp_path, support, libraries, target):
    path = source(layouts(9, 11, 13))
    result, sources = rewrite_to(tmp_path, path, target=target)
    assert len(set(re.findall(rb"\*/\s+recognize_small_\w+", result.files[str(path)]))) == 6
    forced = Builder(tmp_path, libraries[target], support, False).compare(path, sources, [])
    assert len(forced.paths) == 6 and all(each.startswith(target) for each in forced.paths)
    failures = [{"STANDIN_FAIL": str(call)} for call in range(1, 14) if target == "cublas"]
    for settings in [{"RECOGNIZE_MIN_WORK": "none"}, *failures]:
        ran = run(tmp_path / "new", **settings)
        assert_same(forced.output, ran.output)
        assert ran.log.count("cannot use the GPU") <= 1
        assert "STANDIN_FAIL" in settings or not ran.paths


def test_the_librarys_own_call_in_every_layout(source, tmp_path, support, libraries):
    path = source(layouts(101, 103, 107))
    result, sources = rewrite_to(tmp_path, path)
    text = result.files[str(path)]
    assert len(re.findall(rb"cblas_dgem[mv]\(Cblas", text)) == 6 and b"static void rec" not in text
    ran = Builder(tmp_path, libraries["cblas"], support).compare(path, sources, [])
    assert len(ran.regions_reached) == 6


@pytest.mark.parametrize(
    "change",
    [
        ("#include <stdio.h>", "#define _GNU_SOURCE\n#include <stdio.h>"),
        ("#define K 40", "#ifndef K\n#define K 40\n#endif"),
        ("int i, j, k;", "int i, j, k;\n#ifdef OTHER\nint I;\n#endif"),
        ("int i, j, k;", "int i, j, k; void signal(); signal(2, 0);"),
        ("int main", "static int blasint;\nint main"),
        ("#include <stdio.h>", "#if OTHER\nint remove;\n#endif\nint printf(const char *, ...);"),
    ],
    ids=["feature macro", "other size", "claimed name", "signals", "clash", "other clash"],
)
def test_a_wrapper_stays_where_the_header_or_the_bare_call_is_unsafe(source, change):
    assert b"    cblas_dgemm(CblasRowMajor" in rewritten(source(LARGE))
    assert b"    recognize_dgemm(M, N, K" in rewritten(source(LARGE.replace(*change)))


OWN_NAMES = """#include "support.h"
static double a[40][40], b[40][40], c[40][40];
template <class T> int remove(const T *) { return 42; }
#ifdef OTHER
static int getline = 1, tmpfile[2] = {sizeof(int), 3};
static double ferror, spare __attribute__((unused));
#endif
int main() {
    watch(a[0], 1600), watch(b[0], 1600), watch(c[0], 1600), showi(remove(""));
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 40; j++)
            for (int k = 0; k < 40; k++) c[i][j] += a[i][k] * b[k][j];
}
"""


def test_headers_neither_overload_nor_redeclare_the_users_names(tmp_path, libraries, support):
    (path := tmp_path / "a.cpp").write_text(OWN_NAMES)
    _, sources = rewrite_to(tmp_path, path)
    ran = Builder(tmp_path, libraries["cblas"], support, False).compare(path, sources, ["-DOTHER"])
    assert len(ran.regions_reached) == 1


@pytest.mark.parametrize("qualifier", ["restrict", "MAYBE_RESTRICT"])
def test_a_restrict_row_is_not_declared_again_beside_a_closed_form(source, qualifier):
    text = f"""#define MAYBE_RESTRICT
void f(int n, const double *a, const double *b, double *c) {{
    for (int i = 0; i < n; i++) {{
        double *{qualifier} row = c + i * n;
        const double *before = row;
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) row[j] += a[i * n + k] * b[k * n + j];
        for (int j = 1; j < n; j++) row[j] = row[j] * row[j] + *before++;
    }}
}}
"""
    new = rewritten(source(text))
    assert b"recognize_dgemm(n" in new and new.count(b" row = ") == 1


@pytest.mark.parametrize("text", [FIXED, LARGE], ids=["short", "direct"])
def test_such_a_file_gains_a_further_rewrite_and_a_support_file(source, tmp_path, libraries, text):
    more = (
        "double dot(int n, double *x) { double s = 0; while (n--) s += x[n] * x[n]; return s; }\n"
    )
    path = source(rewritten(source(text)).decode() + more)
    result, sources = rewrite_to(tmp_path, path, support=str(tmp_path / "support.c"))
    assert b"recognize_ddot(" in result.files[str(path)]
    assert run(build(sources, tmp_path / "new", (), libraries["cblas"], False)).output == "8\n"


def test_logging_changes_no_path(tmp_path, support, libraries):
    """A call that is too small stays in the user's loop, of which nothing is logged."""
    text = (CASES / "plain/gemm_flat.c").read_text()
    (path := tmp_path / "a.c").write_text(
        text[: text.index("int main")]
        + """int main(void) {
            double *a = doubles(400), *b = doubles(400), *c = doubles(400);
            multiply(2, 3, 4, a, b, c), multiply(20, 20, 20, a, b, c);
        }"""
    )
    _, sources = rewrite_to(tmp_path, path)
    program = build([*sources, support], tmp_path / "new", (), libraries["cblas"], False)
    assert run(program, RECOGNIZE_MIN_WORK="").paths == ["cblas_dgemm"]
    assert run(program).paths == ["cblas_dgemm"] * 2
