"""The passes that change how arrays are reached or laid out."""

from recognizer.ir.nest import has_opaque
from recognizer.ir.printing import describe
from recognizer.normalize.arrays.accessors import use_public_methods
from recognizer.normalize.arrays.expansion import expand_scratch
from recognizer.normalize.arrays.fields import stride_fields
from recognizer.normalize.arrays.padding import pad_images
from recognizer.normalize.arrays.ragged_rows import check_every_row, equalize_row_lengths
from recognizer.normalize.arrays.scratch import find_scratch_arrays, refuse_array_clears
from recognizer.normalize.induction.conditions import hoist_conditions
from tests.normalize.nests import conditions, counted, in_function, text, unhoisted


def test_equalize_row_lengths_takes_the_first_rows_length():
    loops = "for (int i = 0; i < m; i++) for (long j = 0; j < (long)a[i].size(); j++) s += x[j];"
    before = "#include <vector>\nstd::vector<std::vector<double>> a;"
    nest = equalize_row_lengths(counted(loops, before, "input.cpp"))
    assert text(nest) == "t1 < m: {t2 < a[0].size(): {s = s + x[t2]}}"
    assert "a[recognize_row].size() == a[0].size()" in conditions(nest)[-1]


def test_check_every_row_tests_all_rows_unless_another_check_follows():
    def checked(more):
        loop = f"for (int i = 0; i < m; i++) {{ assert(a[i].size() == 3); {more} s += x[i]; }}"
        before = "#include <cassert>\n#include <vector>\nstd::vector<std::vector<double>> a;"
        return hoist_conditions(check_every_row(*unhoisted(loop, before, "input.cpp")))

    assert "a[recognize_row].size()" in conditions(checked(""))[-1]
    assert has_opaque(checked("assert(i < n);").body)


def test_find_scratch_arrays_leaves_out_those_used_outside():
    nest, loop, function, _ = in_function(
        "double a[9], b[9]; for (int i = 0; i < n; i++) a[i] = b[i] = t; s = b[0];"
    )
    (marked,) = find_scratch_arrays([nest], loop, function)
    assert [each.name for each in marked.scratch] == ["a"]


def test_refuse_array_clears_allows_stores_to_elements():
    def refused(start):
        return text(
            refuse_array_clears(counted(f"for (int i = 0; i < n; i++) {{ {start}; y[i] = a[m]; }}"))
        )

    assert refused("double a[9] = {0}").endswith("}; unsupported-construct")
    assert refused("double a[9]; a[m] = 0") == "t1 < n: {a[m] = 0.0; y[t1] = a[m]}"


def test_expand_scratch_copies_only_a_row_that_each_iteration_starts_anew():
    def expanded(start):
        sums = f"for (int j = 0; j < n; j++) {{ {start} for (int k = 0; k < n; k++) a[j] += x[i * n + k] * y[k * n + j]; }}"
        use = "for (int j = 0; j < n; j++) x[i * n + j] = a[j];"
        nest, loop, function, _ = in_function(
            f"double a[99]; for (int i = 0; i < m; i++) {{ {sums} {use} }}"
        )
        return expand_scratch(*find_scratch_arrays([nest], loop, function))

    nest = expanded("a[j] = 0;")
    assert (nest.expansion.name, describe(nest.expansion.width)) == ("a", "n")
    assert text(nest).endswith("t4 < n: {x[t1 * n + t4] = recognize_panel[t1 * n + t4]}}")
    assert "a[" not in text(nest)
    assert expanded("").expansion is None


def test_pad_images_needs_an_image_that_the_nest_leaves_alone():
    def padded(target):
        update = f"if (i + d >= 1 && i + d - 1 < n) {target}[i] += z[d] * x[i + d - 1];"
        return pad_images(
            counted(f"for (int i = 0; i < n; i++) for (int d = 0; d < 3; d++) {update}")
        )

    nest = padded("y")
    assert text(nest) == "t1 < n: {t2 < 3: {y[t1] = y[t1] + z[t2] * recognize_padded[t1 + t2]}}"
    assert text(nest.padding.copy) == "t1 < n: {recognize_padded[t1 + 1] = x[t1]}"
    assert padded("x").padding is None


def test_stride_fields_leaves_a_member_of_a_union():
    def strided(kind):
        return stride_fields(
            counted("for (int i = 0; i < n; i++) y[i] = p[i].b;", f"{kind} {{ double a, b; }} *p;")
        )

    def base(nest):
        return describe(nest.body[0].body[0].value.address.base)

    nest = strided("struct")
    assert text(nest) == "t1 < n: {y[t1] = p[t1].b}"
    assert base(nest) == "&p->b"
    assert conditions(nest) == ["(sizeof(p[0]) % sizeof(double) == 0)"]
    assert base(strided("union")) == "&p[t1].b"


def test_use_public_methods_needs_a_method_that_gives_the_address():
    def reached(result):
        vector = f"class V {{ double *cells; public: {result} at(int i) const {{ return cells[i]; }} }} v;"
        nest, _, function, inliner = in_function(
            "for (int i = 0; i < n; i++) y[i] = v.at(i);", vector, "input.cpp"
        )
        return text(use_public_methods(nest, function, inliner))

    assert reached("double &") == "t1 < n: {y[t1] = (&v.at(0))[t1]}"
    assert reached("double") == "t1 < n: {y[t1] = v.cells[t1]}; private-member"
