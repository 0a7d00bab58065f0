"""Loops that call through a pointer, a `std::function` or a virtual function."""

from pathlib import Path

import recognizer
from tests.programs import library_calls
from tests.trees import write

HERE = Path(__file__).parent
MAP = """void map(struct Layer *l, const double *in, double *out) {
    for (int i = 0; i < l->n; i++) out[i] = l->f(in[i]);
}
"""
VIRTUAL = "struct Layer { int n; virtual double f(double) = 0; };\n"
RAMP = "struct Ramp : Layer { double f(double v) override { return v > 0 ? v : 0; } };\n"


def rewritten(files, path):
    write(files)
    sources = [each for each in files if not each.endswith(".h")]
    result = recognizer.rewrite(sources, recognizer.Options(all=True, target="openmp"))
    return result.files[path].decode()


def taken(result):
    return {v.function: v.routines[0] for v in result.verdicts if v.status != "refused"}


def test_a_pointer_is_tested_for_a_pure_function(both):
    result, ran = both(HERE / "pointers.c", target="cblas,openmp")
    products = ("in_a_struct", "in_a_parameter", "in_a_table", "with_a_context")
    assert taken(result) == {
        **dict.fromkeys(products, "cblas_dgemv"),
        "in_a_global": "omp parallel for",
        "in_an_unused_operand": "cblas_dcopy",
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


def test_a_small_loop_does_not_look_up_a_class():
    text = rewritten({"map.cpp": VIRTUAL + RAMP + MAP}, "map.cpp").partition("void map")[2]
    assert text.index("recognize_threads_pay") < text.index("recognize_class_is")


def test_the_class_of_an_example_is_not_known_to_its_library():
    uses = '#include "layer.h"\n'
    files = {"layer.h": VIRTUAL, "map.cpp": uses + MAP, "ramp.cpp": uses + RAMP}
    files["example.cpp"] = uses + RAMP.replace("Ramp", "Mine")
    text = rewritten(files, "map.cpp")
    assert '"4Ramp"' in text and '"4Mine"' not in text


def test_new_code_needs_no_function_that_only_dead_code_names():
    header = """struct Layer { int n; double (*f)(double); };
    #define HAS_OPTIONS 0
    double used(double), optional(double), optional_too(double);
    static inline void use_optional(struct Layer *l) { l->f = optional; }
    """
    uses = """#include "layer.h"
    void use_more(struct Layer *l) { if (HAS_OPTIONS) l->f = optional_too; }
    struct Layer layer = {9, used};
    """
    files = {
        "layer.h": header,
        "map.c": uses + MAP,
        "used.c": "double used(double v) { return v * v; }",
        "optional.c": "double optional(double v) { return v + v; }",
        "more.c": "double optional_too(double v) { return -v; }",
    }
    text = rewritten(files, "map.c").partition("void map")[2]
    assert "RECOGNIZE_POINTS_TO(l->f, used)" in text and "optional" not in text
