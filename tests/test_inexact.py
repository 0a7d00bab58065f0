"""A device's math function gets no kernel if a library's code may take a step on its result."""

import pytest

import recognizer

TWO_BLOCKS = (
    "size_t n = 8; double *p = (double *){0}(n), *q = (double *){0}(n); *p = y[0]; return (int)*q;"
)
STEPS = [
    "return std::count(y.begin(), y.end(), 10.0);",
    "return std::lower_bound(y.begin(), y.end(), 10.0) - y.begin();",
    "return std::upper_bound(x.begin(), x.end(), y[0]) - x.begin();",
    "return std::accumulate(y.begin(), y.end(), 0);",
    "return std::count_if(y.begin(), y.end(), [](double v) { return v >= 10; });",
    "return std::accumulate(y.begin(), y.end(), 0.0, [](double s, int v) { return s + v; });",
    "std::replace(y.begin(), y.end(), 10.0, 0.0); return y[0];",
    "return std::set<double>(y.begin(), y.end()).count(10);",
    "std::map<double, int> seen{{10, 1}}; return seen[y[0]];",
    "double whole; return modf(y[0], &whole);",
    "return x == y;",
    "return step(y[0]);",
    "long bits; memcpy(&bits, y.data(), 8); return bits;",
    "auto z = std::move(y); return (int)z[0];",
    "return (int)*std::max_element(y.begin(), y.end());",
    "x.insert(x.end(), y.begin(), y.end()); return (int)x[0];",
    "std::vector<int> k; k.insert(k.end(), y.begin(), y.end()); return k[0];",
    "std::vector<int> k; k.emplace_back(y[0]); return k[0];",
    "std::set<double> seen; seen.insert(y[0]); return seen.size();",
    "static double first = y[0]; return (int)first;",
    "static double last = 0; last = y[0]; return (int)last;",
    "double s = 0; for (int i = 0; i < 3; i++) s += y[i]; return (int)s;",
    "double s = 0; for (int i = 0; i < 3; i++) s += y[i]; return s == -30;",
    "double s = -10; if (x[0] > 0) s = y[0]; return s == -10;",
    TWO_BLOCKS.format("same"),
]
CONTINUOUS = [
    "return std::accumulate(y.begin(), y.end(), 0.0);",
    "return *std::max_element(y.begin(), y.end());",
    "std::sort(y.begin(), y.end()); return y[y.size() / 2];",
    "std::vector<double> copy(y); x = copy; std::swap(x, y); return x.back();",
    'printf("%g", y[0]); std::cout << y[1] << std::endl; return 0;',
    "x.push_back(y[0]); return fmax(y[1], 2.0);",
    "auto z = std::move(y); x.insert(x.end(), z.begin(), z.end()); return x[0];",
    "std::vector<std::vector<double>> all; all.emplace_back(std::move(y)); return all[0][0];",
    "static double total = 0; total += y[0]; return total;",
    TWO_BLOCKS.format("fresh"),
    "double s = 0; for (int i = 0; i < 3; i++) s += y[i]; return x[0] < s;",
    "double s = 0, m = -1; for (int i = 0; i < 3; i++) s += y[i]; if (x[0]) m = s; return m == -1;",
    'FILE *f = fopen("y", "r"); fread(y.data(), 8, 1, f); return feof(f);',
]
HEADERS = "algorithm cmath cstdio cstdlib cstring iostream map numeric set vector"
ALLOCATORS = """void *kept;
void *fresh(size_t size) { void *p = malloc(size); if (!p) exit(1); return p; }
void *same(size_t size) { void *p = kept; if (!p) p = malloc(size); kept = p; return p; }

"""
FUNCTION = """
double f%d(std::vector<double> x, std::vector<double> y, double (*step)(double)) {
    for (std::size_t i = 0; i < x.size(); i++) y[i] = std::cbrt(x[i]);
    %s
}
"""


def test_only_a_known_continuous_use_allows_a_kernel(source):
    uses = STEPS + CONTINUOUS
    text = "".join(f"#include <{name}>\n" for name in HEADERS.split()) + ALLOCATORS
    text += "".join(FUNCTION % pair for pair in enumerate(uses))
    result = recognizer.rewrite(
        source(text, "input.cpp"), recognizer.Options(target="cuda", all=True)
    )
    verdicts = [each for each in result.verdicts if each.line % 5 == 2 and each.line > 15]
    refused = [
        use for use, each in zip(uses, verdicts, strict=True) if "last bits" in (each.detail or "")
    ]
    assert refused == STEPS
    assert all(each.status == "guarded" for each in verdicts[len(STEPS) :])


THROUGH_A_POINTER = """#include <math.h>
double target(double v) { return %s; }
double (*use)(double) = target;
double f(int n, const double *x, double *y) {
    for (int i = 0; i < n; i++) y[i] = cbrt(x[i]);
    return use(y[0]);
}
"""


@pytest.mark.parametrize(("value", "status"), [("v / 2", "guarded"), ("(int)v", "refused")])
def test_the_values_are_followed_through_a_pointer_in_c(source, value, status):
    options = recognizer.Options(target="cuda", all=True)
    (verdict,) = recognizer.rewrite(source(THROUGH_A_POINTER % value), options).verdicts
    assert verdict.status == status
    assert ("last bits" in verdict.detail) == (status == "refused")


def test_only_a_sum_that_cannot_cancel_may_be_compared_with_zero(source):
    function = """void f%d(int n, const double *x, double *y) {
        for (int i = 0; i < n; i++) { double s = 0;
            for (int j = 0; j < n; j++) s += %s; y[i] = s == 0 ? 0 : 1 / s; } }
    """
    terms = ["exp(x[i] * j)", "sin(x[i] * j)", "exp(x[i] * j) + x[j]", "-exp(x[i]) + exp(x[j])"]
    text = "#include <math.h>\n" + "".join(function % pair for pair in enumerate(terms))
    result = recognizer.rewrite(
        source(text, "input.c"), recognizer.Options(target="cuda", all=True)
    )
    done = (each for each in result.verdicts if each.status == "guarded")
    assert [each.function for each in done if each.line % 3 == 0] == ["f0"]
