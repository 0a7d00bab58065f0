"""A whole program: a function for each spelling, and the code that tries it."""

import re

from tests.property.loops import block, indented
from tests.property.nests import Nest
from tests.property.spelling import Spelling

_PRELUDE = """\
#include <math.h>
#include <stddef.h>
#include <string.h>
#include "support.h"
#include "trials.h"
"""


def program(spellings):
    """Its functions are f0, f1 and so on; the environment variable FUNCTION picks one to run."""
    functions = [_function(s, f"f{number}") for number, s in enumerate(spellings)]
    trials = [
        f"run_trials({number}, try_f{number}, sizeof({s.precision}), {s.least_size}, "
        f"{s.allows_negative_strides:d});"
        for number, s in enumerate(spellings)
    ]
    return "\n".join([_PRELUDE, *functions, indented(block("int main(void)", trials))])


def _function(s: Spelling, name):
    element, lines = {
        "builtin": (s.precision, []),
        "typedef": (f"{name}_real", [f"typedef {s.precision} {name}_real;"]),
        "macro": (f"{name.upper()}_REAL", [f"#define {name.upper()}_REAL {s.precision}"]),
        "template": ("T", []),
    }[s.type_name]
    nest, template = Nest(s, element, f"{name}_helper"), ["template <class T>"] * (element == "T")
    if s.helper:
        lines += template + nest.helper()
    before, after = _locals(s, nest)
    body = [*before, *nest.lines(), *after]
    parameters, arguments = _interface(s, nest, body)
    lines += template + block(f"void {name}({', '.join(parameters)})", body)
    structs = [
        f"{s.precision}_matrix {x} = {{({s.precision} *)t->{x}.data, t->{x}.stride}};"
        for x, layout in s.layouts.items()
        if layout in ("struct", "getter")
    ]
    call = f"{name}{f'<{s.precision}>' * len(template)}({', '.join(arguments)});"
    lines += block(f"void try_{name}(const trial *t)", [*structs, call])
    return f"// {s}\n{indented(lines)}"


def _locals(s: Spelling, nest: Nest):
    """What is declared before the nest, and printed after it."""
    before, after = [], []
    show = "showf" if s.precision == "float" else "show"
    if s.shows_locals:
        before += [f"{s.index} {axis} = 7;" for axis in s.axes]
        after += [f"showi((int){axis});" for axis in s.axes]
    if nest.accumulator == "outer":
        before.append(f"{nest.sum_type} s{nest.sum_extents} = {'{0}' if nest.inner else '0.25'};")
        after += [f"{show}(s{'[1]' * len(nest.inner)});"] * s.shows_locals
    if s.mutation == "reads result":
        before.append(f"{nest.type} extra = 0;")
        after.append(f"{show}(extra / 64);")
    return before, after


def _interface(s: Spelling, nest: Nest, body):
    """The parameters that the body uses, and the arguments for them."""
    scalars = {
        **{size: (s.size_type, f"t->{size}") for size in "mnp"},
        **{f"ld{x}": (s.size_type, f"t->{x}.stride") for x in "abc"},
        "shift": (s.size_type, "t->shift"),
        "width": ("int", "WIDTH"),
        "mode": ("int", "t->mode"),
        "alpha": (nest.type, "t->alpha"),
        "beta": (nest.type, "t->beta"),
        "bias": (f"const {nest.type} *", f"({s.precision} *)t->bias.data"),
    }
    operands = [(x.parameter, x.argument) for x in (nest.a, nest.b, nest.c)]
    words = set(re.findall(r"\w+", f"{body} {operands}"))
    used = [(f"{kind} {x}", value) for x, (kind, value) in scalars.items() if x in words]
    return zip(*used, *operands, strict=True)
