"""The units that keep a factor in range, and what a call must leave as it was."""

import pytest

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import DIALECTS, build_strictly
from tests.runtime.test_edges import logged

UNITS = [("tensor_magnitudes", ""), ("row_magnitudes", ""), ("scaled_gemv", "real")]
UNITS += [("divide", "real"), ("lu_by_reciprocals", "d")]


@pytest.mark.parametrize(("compiler", "standard"), DIALECTS[::3])
def test_no_warnings(tmp_path, compiler, standard):
    source = templates_of("cblas").definitions([Unit(*each) for each in UNITS], separate=True)
    build_strictly(tmp_path, source, compiler, standard, "-fsyntax-only")


def test_every_element_is_seen_and_no_other(tmp_path):
    code = """
    static float a[19][300];
    static int fits(recognize_bounds b) { return recognize_in_range(sizeof(float), 1, b); }
    int main(void) {
        for (int i = 0; i < 19; i++)
            for (int j = 0; j < 300; j++) {
                a[i][j] = -1e30f;
                assert(!fits(RECOGNIZE_ELEMENTS(*a, 19, 300, 300, 1)));
                assert(fits(RECOGNIZE_ELEMENTS(*a, 299, 1, 18, 300)) == (i == 18 || j == 299));
                assert(fits(RECOGNIZE_ELEMENTS(*a + 298, 1, 0, 150, -2)) == (i || j % 2));
                assert(fits(RECOGNIZE_TRIANGLE_ELEMENTS(*a, 19, 300, 1)) == (j > i));
                assert(fits(RECOGNIZE_TRIANGLE_ELEMENTS(*a, 19, 1, 300)) == (j < i || j > 18));
                a[i][j] = 0;
            }
    }
    """
    logged(tmp_path, [("magnitudes", "")], code, "-O1")


def test_tiny_numbers_matter_only_before_a_large_factor(tmp_path):
    code = """
    static int fits(double one, double other, double alpha) {
        return recognize_in_range(sizeof(float), 3, recognize_factor(one, 0),
            recognize_factor(other, 0), recognize_factor(alpha, 0));
    }
    int main(void) {
        assert(fits(1e-30, 1e-30, 1.5) && fits(1e-30, 0, 1e10) && !fits(1e-30, 1e-30, 1e10));
    }
    """
    logged(tmp_path, [("magnitudes", "")], code, "-O1")


def test_the_librarys_errno_is_not_seen(tmp_path):
    code = """
    #include <errno.h>
    double __wrap_cblas_ddot(void) { return errno = EAGAIN; }
    int main(void) {
        static double x[2000];
        errno = ERANGE;
        assert(recognize_ddot(2000, x, 1, x, 1) == EAGAIN && errno == ERANGE);
        assert(recognize_dsum(2000, x, 1) > 0 && errno == ERANGE);
    }
    """
    logged(tmp_path, [("dot", "d"), ("sum", "d")], code, "-Wl,--wrap=cblas_ddot")


def test_another_rounding_mode_keeps_the_work_in_this_thread(tmp_path):
    code = """
    #include <fenv.h>
    int main(void) {
        static double x[2000];
        fesetround(FE_UPWARD), recognize_ddot(2000, x, 1, x, 1);
        fesetround(FE_TONEAREST), recognize_ddot(2000, x, 1, x, 1);
    }
    """
    log = logged(tmp_path, [("dot", "d")], code, "-lopenblas", "-lm")
    assert [line.split()[-1] for line in log.splitlines()] == ["loop", "cblas_ddot"]
