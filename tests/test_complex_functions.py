"""Imaginary constants and complex functions keep their values in a loop that is printed anew."""

import pytest

from tests.programs import library_calls

PROGRAMS = {
    "input.c": ("complex.h", "double complex", "cexp(-2 * I * x[i]) * csin(z[i]) + 0.5i"),
    "input.cpp": (
        "complex",
        "std::complex<double>",
        "std::polar(2.0, x[i]) * std::arg(z[i]) + std::exp(0.5i * x[i])",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_loop_of_complex_functions_is_shared(name, both, source):
    header, type, value = PROGRAMS[name]
    text = f"""#include <{header}>
#include "support.h"
{"using namespace std::complex_literals;" * name.endswith("cpp")}
int main(void) {{
    int n = opaque(30), i = 0;
    const double *x = doubles(30);
    {type} *z = ({type} *)doubles(60);
    while (i < n) {{ z[i] = {value}; i++; }}
}}
"""
    assert library_calls(both(source(text, name), sanitize=False, target="openmp")[1]) == ["omp"]
