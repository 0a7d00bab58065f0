"""A helper that holds `#if`, or that another build defines otherwise."""

from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"


def test_a_helper_is_inlined_under_this_builds_conditions(builds_of):
    result, run = builds_of(PROGRAMS / "helpers.c", "cblas")
    products = {v.function for v in result.verdicts if v.routines == ("cblas_dgemm",)}
    assert products == {"statement", "level", "rival", "macro", "header"}
    assert run().paths.count("cblas_dgemm") == 5
    assert "cblas_dgemm" not in run("-DOTHER", "-DLEVEL=3", "-DLATE", "-DHOOK(x)=-x").paths


def test_a_pointer_may_get_another_type_than_its_pure_function(builds_of):
    result, run = builds_of(PROGRAMS / "pointer_types.cpp", "cblas")
    assert any(b"(f, halved)" in text for text in result.files.values())
    assert run("-DREAL=float").paths == []
