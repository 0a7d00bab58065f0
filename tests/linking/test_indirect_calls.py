"""Loops that call through a pointer, a `std::function` or a virtual function."""

from pathlib import Path

from tests.programs import library_calls

HERE = Path(__file__).parent


def taken(result):
    return {v.function: v.routines[0] for v in result.verdicts if v.status != "refused"}


def test_a_pointer_is_tested_for_a_pure_function(both):
    result, ran = both(HERE / "pointers.c", target="cblas,openmp")
    products = ("in_a_struct", "in_a_parameter", "in_a_table", "with_a_context")
    assert taken(result) == {
        **dict.fromkeys(products, "cblas_dgemv"),
        "in_a_global": "omp parallel for",
    }
    assert library_calls(ran).count("cblas_dgemv") == 4 * 5
    assert len(library_calls(ran)) == 5 * 5


def test_a_kernel_holds_each_function_that_it_may_call(both):
    _, ran = both(HERE / "pointers.c", target="cuda", only=(f"{HERE / 'pointers.c'}:55",))
    assert len(library_calls(ran)) == 4  # `cubic` reads a table, and `relative` is not pure


def test_an_object_is_tested_for_a_class_with_a_pure_function(both):
    result, ran = both(HERE / "virtuals.cpp")
    assert list(taken(result).values()) == ["cblas_dgemv"] * 4
    assert library_calls(ran) == ["cblas_dgemv"] * (2 * 3 + 2 * 2)
