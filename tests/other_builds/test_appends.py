"""A nest that appends rows, when memory runs out and in a build with other types."""

from tests.programs import build, library_calls, rewrite_to, run

APPENDS = """#include "support.h"
#include <cstdlib>
#include <new>
#include <vector>
#ifndef REAL
#define REAL double
#endif
typedef std::vector<std::vector<double> > Table;
typedef std::vector<std::vector<REAL> > Result;

static int allowed = -1; // allocations
void *operator new(size_t bytes) {
    if (allowed >= 0 && allowed-- == 0) throw std::bad_alloc();
    return malloc(bytes);
}
void operator delete(void *data) noexcept { free(data); }
void operator delete(void *data, size_t) noexcept { free(data); }

void sized(const Table &a, const Table &b, Result &c, int n) {
    for (int i = 0; i < n; i++) {
        std::vector<REAL> row(n);
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) row[j] += a[i][k] * b[k][j];
        c.push_back(row);
    }
}
void grown(const std::vector<double> &a, Table &c, int n) {
    for (int i = 0; i < n; i++) {
        std::vector<double> row;
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
            row.push_back(sum);
        }
        c.push_back(row);
    }
}

template <class Rows> static void expect_whole(const Rows &rows, size_t length) {
    for (const auto &row : rows)
        if (row.size() != length) abort();
}
int main() {
    const int n = opaque(12);
    const Table a(n, std::vector<double>(n, 2));
    const std::vector<double> flat(n * n, 2);
    for (int first = 0; first < 12; first++) {
        Result c;
        Table d;
        try { allowed = first, sized(a, a, c, n); } catch (const std::bad_alloc &) {}
        try { allowed = first, grown(flat, d, n); } catch (const std::bad_alloc &) {}
        allowed = -1;
        expect_whole(c, n), expect_whole(d, n);
    }
}
"""


def test_a_failed_append_leaves_whole_rows_and_no_leak(tmp_path, source, support, libraries):
    _, sources = rewrite_to(tmp_path, source(APPENDS, "input.cpp"), (), target="cblas")
    program = tmp_path / "program"
    for real, products in (("double", 24), ("float", 12)):
        build([*sources, support], program, ["-O0", f"-DREAL={real}"], libraries["cblas"])
        ran = run(program, ASAN_OPTIONS="detect_leaks=1")
        assert library_calls(ran) == ["cblas_dgemm"] * products
