"""Whatever a conditional or a flag changes, the rewrite agrees with the original."""

from pathlib import Path

import pytest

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
