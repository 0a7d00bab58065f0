"""Structs and arrays as values."""

import pytest

from recognizer.analysis.liveness import Liveness
from recognizer.ir import statements as source
from recognizer.ir.nest import has_opaque
from recognizer.normalize.induction.counted import count_as_written, count_loops
from recognizer.normalize.prepare.appends import model_appends
from recognizer.normalize.prepare.heap_arrays import localize_heap_arrays
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.objects import split_objects
from recognizer.normalize.prepare.side_effects import separate_effects
from tests.normalize.nests import program, text

PAIR = "typedef struct { double a, b; } pair; pair *p, *q;"


def split(statements, before=PAIR, name="input.c", start="", end=""):
    loaded = program(f"{start} for (int i = 0; i < n; i++) {{ {statements} }} {end}", before, name)
    function = loaded.functions[-1]
    loop, inliner = (
        next(source.outermost_loops(function.body)),
        Inliner(function, loaded.definition),
    )
    live = Liveness(function).after(loop)
    block = split_objects(separate_effects((loop,), inliner), function, live, inliner.temporary)
    return text(count_loops(block, loop.span, live)[0]).removeprefix("t1 < n: {").removesuffix("}")


def test_split_objects_copies_member_by_member():
    assert split("p[i] = q[i];") == "p[t1].a = q[t1].a; p[t1].b = q[t1].b"
    assert split("pair own = q[i]; x[i] = own.b;") == "x[t1] = q[t1].b"
    assert split("p[i] = (pair){.b = s};") == "p[t1].a = 0.0; p[t1].b = s"


def test_a_list_is_evaluated_before_any_member_is_stored():
    swapped = split("p[i] = (pair){p[i].b, p[i].a};")
    assert swapped == "pair_b = p[t1].a; p[t1].a = p[t1].b; p[t1].b = pair_b"


def test_braces_may_be_left_out_only_where_no_constructor_runs():
    nested = f"{PAIR} struct two {{ pair u, v; }};"
    assert split("struct two w = {1, 2, s}; x[i] = w.v.a;", nested) == "x[t1] = s"
    made = "struct V { double a; V(double k) : a(2 * k) {} }; struct W { V v; };"
    assert "unsupported-construct" in split("W w = {s}; x[i] = w.v.a;", made, "input.cpp")


def test_members_are_initialized_in_the_order_of_their_declarations():
    made = "struct V { double a, b = a + 1, c; V(double k) : c(b), a(k) {} };"
    assert split("x[i] = V(s).c;", made, "input.cpp") == "x[t1] = s + 1.0"


def test_a_default_initializer_does_not_read_the_callers_members():
    own = """struct V { double a, b = a;
        double other(double k) const { V w{k}; return w.b; } } *v;"""
    assert "unsupported-construct" in split("x[i] = v->other(s);", own, "input.cpp")


@pytest.mark.parametrize(
    "declaration",
    [
        "typedef struct { double a;\n#ifdef WIDE\ndouble b;\n#endif\n} pair;",
        "typedef struct { double a; int flag : 1; } pair;",
        "typedef struct { double a; volatile int flag; } pair;",
        "typedef struct { union { double a; long bits; }; } pair;",
        "#ifdef WIDE\ntypedef struct { double a, b; } pair;\n#else\ntypedef struct { double a; } pair;\n#endif",
    ],
)
def test_a_struct_whose_members_are_not_all_known_is_not_stored(declaration):
    assert "unsupported-construct" in split("p[i] = q[i];", f"{declaration}\npair *p, *q;")


def test_an_object_stays_whole_if_a_pointer_may_move_within_it():
    assert split("pair own = q[i]; double *r = &own.a; x[i] = *r;") == "x[t1] = q[t1].a"
    assert "unsupported" in split("pair own = q[i]; double *r = &own.a; x[i] = r[1];")


def test_an_object_from_before_the_loop_is_split_only_if_each_iteration_starts_it_anew():
    body, start = "own.a = x[i]; y[i] = own.a * own.%s;", "pair own = {0, 1};"
    assert "own." not in split(body % "a", start=start)
    assert "own.a" in split(body % "b", start=start)
    assert "own.a" in split(body % "a", start=start, end="s = own.a;")


def appended(statements, start="Table &out = *tables;"):
    before = """#include <vector>
        typedef std::vector<double> Row; typedef std::vector<Row> Table; Table *tables; Row *first;"""
    loaded = program(f"{start} for (int i = 0; i < n; i++) {{ {statements} }}", before, "input.cpp")
    function = loaded.functions[-1]
    loop, inliner = (
        next(source.outermost_loops(function.body)),
        Inliner(function, loaded.definition),
    )
    block = model_appends(separate_effects((loop,), inliner), loop, function, frozenset(), inliner)
    return text(count_loops(block, loop.span, frozenset())[0])


def test_model_appends_takes_a_row_only_if_nothing_else_sees_it_or_the_result():
    fill = "Row row(m); row[0] = x[i];"
    assert "recognize_new_row[t3] = row[t3]" in appended(f"{fill} out.push_back(row);")
    for near_miss in (
        "out.push_back(row); y[i] = row[0];",
        "if (x[i] > 0) out.push_back(row);",
        "row[1] = first[i][0]; out.push_back(row);",
        "row[1] = out.size(); out.push_back(row);",
    ):
        assert "unknown-call" in appended(f"{fill} {near_miss}")


def test_localize_heap_arrays_takes_memory_that_lives_within_an_iteration():
    def localized(statements):
        loop = f"for (int i = 0; i < n; i++) {{ {statements} }}"
        loaded = program(loop, "#include <cstdlib>\n#include <vector>\ndouble *kept;", "input.cpp")
        function = loaded.functions[-1]
        loop, inliner = (
            next(source.outermost_loops(function.body)),
            Inliner(function, loaded.definition),
        )
        block = separate_effects((loop,), inliner)
        block = localize_heap_arrays(block, loop, function, frozenset(), inliner)
        return not has_opaque(count_as_written(block, loop.span, frozenset())[0].body)

    use = "v[0] = x[i]; y[i] = v[0];"
    assert localized(f"std::vector<double> v(m, 1.5); {use} z[i] = v.size();")
    assert localized(f"double *v = new double[m]; {use} delete[] v;")
    assert localized(f"double *v = (double *)malloc(m * sizeof *v); {use} free(v);")
    assert not localized(f"std::vector<double> v(m); {use} v.push_back(1);")
    assert not localized(f"double *v = (double *)malloc(m); {use} kept = v;")
    assert not localized(f"double *v = (double *)malloc(m); {use} if (y[i] > 0) free(v);")
    assert not localized(f"double *v = (double *)malloc(m); {use} v = kept; free(v);")
