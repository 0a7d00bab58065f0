"""What random problems on small integers cannot show: precision, huge strides, no memory."""

import pytest

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import build, operand, paths_taken, run, single_file

PRELUDE = "#include <assert.h>\n#include <stdlib.h>\n#include <sys/mman.h>\n"


def logged(folder, units, code, *flags, target="cblas", **settings):
    source = single_file(target, [Unit(*unit) for unit in units], PRELUDE + code)
    program = build(folder, source, *(flags or ["-lopenblas"]))
    return run(program, RECOGNIZE_LOG=1, **settings).stderr


def test_wide_sums_stay_wide(tmp_path):
    """1 + 999 * 2^-30 needs more than a float, and there are many panels to round between."""
    code = """
    int main(void) {
        static float x[1000], ones[1000];
        float narrow = -1;
        double wide = 0;
        long double tiny = 1 + 0x1p-60L, one = 1, result = 1;
        for (int i = 0; i < 1000; i++) x[i] = i ? 0x1p-30f : 1, ones[i] = 1;
        assert(recognize_dsdot(1000, x, 1, ones, 1) == 1 + 999 * 0x1p-30);
        recognize_dsgemm(1, 1, 1000, 1, x, 1, 1, ones, 1, 1, RECOGNIZE_UPDATE, 1, &wide, 1, 1);
        assert(wide == 1 + 999 * 0x1p-30);
        recognize_sdsgemm(1, 1, 1000, 1, x, 1, 1, ones, 1, 1, RECOGNIZE_UPDATE, 1, &narrow, 1, 1);
        assert(narrow == 999 * 0x1p-30f);
        recognize_gemv(sizeof one, 1, 1, tiny, &one, 1, 1, &one, 1, 0, tiny, &result, 1);
        assert(result == 2 * tiny && recognize_dot(sizeof one, 1, &tiny, 1, &one, 1) == tiny);
    }
    """
    units = [("dot", "ds"), ("gemm", "ds"), ("gemm", "sds"), ("gemv", "real"), ("dot", "real")]
    log = logged(tmp_path, units, code, "-DRECOGNIZE_PANEL=4", "-lopenblas", RECOGNIZE_MIN_WORK=0)
    assert paths_taken(log) == {
        ("dsdot", "cblas_ddot"),
        ("dsgemm", "cblas_dgemv"),
        ("sdsgemm", "cblas_dgemv"),
        ("lgemv", "loop"),
        ("ldot", "loop"),
    }


HUGE = """
static float *untouched(long count) {
    void *pages = mmap(0, count * sizeof(float), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert(pages != MAP_FAILED);
    return pages;
}
"""


@pytest.mark.parametrize("target", ["cblas", "cublas"])
def test_strides_beyond_int(tmp_path, target, standin_flags):
    code = """
    int main(void) {
        const long far = (1L << 31) + 2;
        float *a = untouched(far + 4), b[] = {1, 10, 100, 1000};
        a[0] = 1, a[1] = 2, a[far] = 3, a[far + 1] = 4;
        assert(recognize_sdot(2, a, far, b, 1) == 31);
        assert(recognize_sdot(2, a + far, -far, b, 1) == 13);
        recognize_sgemm(2, 2, 2, 1, a, far, 1, b, 2, 1, RECOGNIZE_OVERWRITE, 0, a + 2, far, 1);
        assert(a[2] == 201 && a[3] == 2010 && a[far + 2] == 403 && a[far + 3] == 4030);
    }
    """
    flags = standin_flags if target == "cublas" else []
    units = [("dot", "s"), ("gemm", "s")]
    log = logged(tmp_path, units, HUGE + code, *flags, target=target, RECOGNIZE_MIN_WORK=0)
    assert "loop" not in log


def test_size_beyond_int(tmp_path):
    code = """
    int main(void) {
        const long n = (1L << 31) + 5;
        float *x = untouched(n);
        madvise(x, n * sizeof *x, MADV_HUGEPAGE); /* fewer faults, if the system allows */
        x[0] = 1, x[n / 2] = 2, x[n - 1] = 3;
        assert(recognize_sdot(n, x, 1, x, 1) == 14);
    }
    """
    log = logged(tmp_path, [("dot", "s")], HUGE + code)
    assert log == "recognize: sdot 2147483653 -> cblas_sdot\n"


def test_without_memory_only_copying_falls_back_to_the_loop(tmp_path):
    code = """
    void *__wrap_malloc(size_t bytes) { return 0; }
    int main(void) {
        static double a[40 * 80], c[40 * 40];
        for (int i = 0; i < 40 * 80; i++) a[i] = 1;
        double *last = a + 40 * 40 - 1;
        recognize_dgemm(40, 40, 40, 1, last, -40, -1, last, -40, -1, 1, 0, c + 1599, -40, -1);
        recognize_dgemm(40, 39, 38, 1, a, 80, 2, a, 40, 1, RECOGNIZE_UPDATE, 1, c, 40, 1);
        assert(c[0] == 78 && c[39] == 40);
    }
    """
    log = logged(tmp_path, [("gemm", "d")], code, "-Wl,--wrap=malloc", "-lopenblas")
    assert log == "recognize: dgemm 40x40x40 -> cblas_dgemm\nrecognize: dgemm 40x39x38 -> loop\n"


def test_worthwhile(tmp_path):
    code = "int main(void) { return recognize_worthwhile(10) + 2 * recognize_worthwhile(1e6); }\n"
    program = build(tmp_path, single_file("cblas", [Unit("worthwhile", "")], code))
    run(program, status=2)
    run(program, status=2, RECOGNIZE_MIN_WORK="nonsense")
    run(program, status=3, RECOGNIZE_MIN_WORK=0)
    run(program, status=0, RECOGNIZE_MIN_WORK="1e7")


@pytest.mark.parametrize("element", ["int", "long", "short", "float _Complex"])
def test_a_real_type_rebuilt_as_another_kind_does_not_compile(tmp_path, element):
    unit, x = Unit("dot", "real"), operand("x", "1")
    step = {"n": "9", "alpha": "1", "x": x, "y": x, "sum": "x[9]", "type": element}
    code = f"void f({element} *x) {{ {templates_of('cblas').call(unit, step)} }}\n"
    with pytest.raises(AssertionError, match="RECOGNIZE_SIZEOF"):
        build(tmp_path, single_file("cblas", [unit], code), "-fsyntax-only")
