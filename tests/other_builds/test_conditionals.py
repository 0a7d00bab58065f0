"""Whatever a conditional or a flag changes, the rewrite agrees with the original."""

from pathlib import Path

import pytest

import recognizer
from tests.programs import library_calls

PROGRAMS = Path(__file__).parent / "programs"
OTHER = ["-DOTHER", "-DMUL(a,b)=((a)+(b))", "-DHOOK=y[i]*=2", "-DTERM=(3*x[i])", "-DOP=PLUS"]
OTHER += ["-DBUFFER(x,y)=x", "-DLIMIT=1?0:1", "-DFACTOR=1?4:8"]


@pytest.mark.parametrize("target", ["cblas,openmp", "cuda"])
def test_macros_declarations_and_statements_may_differ(builds_of, target):
    result, run = builds_of(PROGRAMS / "macros.c", target)
    assert all(verdict.status == "guarded" for verdict in result.verdicts[:6])
    here, other = run(), run(*OTHER)
    assert {0, 1, 2, 3, 4, 5} <= here.regions_reached - other.regions_reached
    assert library_calls(other)


@pytest.mark.parametrize(
    ("seen", "built"), [([], ["-DOTHER", "-DKK=3", "-DSPACE=b", "-DUNIT=1.5"]), (["-DOTHER"], [])]
)
def test_a_name_may_lead_to_another_declaration(builds_of, seen, built):
    _, run = builds_of(PROGRAMS / "lookup.cpp", "cblas,openmp", seen)
    assert library_calls(run(*built))


def test_a_nest_is_rewritten_under_this_builds_condition(builds_of):
    result, run = builds_of(PROGRAMS / "conditional_nests.c", "cblas,openmp")
    done = [each for each in result.verdicts if each.status != "refused"]
    assert ["`#if " in each.detail for each in done] == [True] * 5 + [False] * 3
    assert (run().regions_reached, run("-DOTHER").regions_reached) == ({*range(8)}, {5, 6, 7})


LOOP = "for (int i = 0; i < n; i++)"
TWO_WAYS = "#ifdef A\n#define T(i) x[0]\n#else\n#define T(i) x[i]\n#endif"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f"{LOOP} {{\n#define TWO 2\ns += x[i] * x[i];\n}}", "preprocessor-conditional"),
        (f"{LOOP}\n#ifndef A\ns += x[i] * x[i]; s++;\n#endif", "preprocessor-conditional"),
        (f"{TWO_WAYS}\n#undef A\n{LOOP} s += T(i) * x[i];", "macro"),
        (f"#define SUM double t = 0; {LOOP} t += x[i] * x[i]\nSUM; s = t;", "macro"),
        (f"#define SUM {LOOP} s += x[i] * x[i]; s++\nif (n > 3) SUM;", "macro"),
        (f"#define SUM {LOOP} s += x[i] * x[i]; s++\nswitch (n) {{ default: SUM; }}", "macro"),
    ],
)
def test_a_nest_stays_if_no_condition_or_region_would_be_right(source, text, code):
    path = source(f"double f(int n, double *x, double s) {{\n{text}\nreturn s; }}")
    assert [each.code for each in recognizer.rewrite(path).verdicts] == [code]
