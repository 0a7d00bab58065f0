"""The text of a file of generated functions."""

import re

_HEADERS = {"assert.h": "assert", "errno.h": "errno", "fenv.h": "FE_", "vector": "std::vector"}
_HEADERS["immintrin.h"] = "_mm"
# The names that a second build changes.
_CONFIGURATION = {
    "real_t": "#ifdef SINGLE\ntypedef float real_t;\n#else\ntypedef double real_t;\n#endif",
    "count_t": "#ifdef LARGE\ntypedef long count_t;\n#else\ntypedef int count_t;\n#endif",
    "REAL": "#ifndef REAL\n#define REAL double\n#endif",
    "WIDTH": "#ifndef WIDTH\n#define WIDTH 11\n#endif",
}
_TERM = re.compile("«([^«»]*)»")


def program(functions, noting_terms=False):
    """With `noting_terms`, the same program also reports the size of what it adds up."""
    text = "\n".join(_function(each, number) for number, each in enumerate(functions))
    text = _TERM.sub(r"TERM(\1)" if noting_terms else _bare, text)
    headers = ["math.h", "stddef.h", *(name for name, use in _HEADERS.items() if use in text)]
    top = [*(f"#include <{name}>" for name in headers), '#include "trial.h"']
    top += [lines for name, lines in _CONFIGURATION.items() if re.search(rf"\b{name}\b", text)]
    table = ", ".join(f"run_{number}" for number in range(len(functions)))
    return "\n".join([*top, text, f"void (*const functions[])(void) = {{{table}}};\n"])


def function_at(text, line):
    """The number of the function that a line of a program belongs to."""
    return sum(each.startswith("/* function ") for each in text.splitlines()[:line]) - 1


def _bare(term):
    """TERM puts parentheses around its argument, which matters to a macro that has none."""
    return f"({term[1]})" if "BARE" in term[1] else term[1]


def _function(function, number):
    def all_of(part):
        return [text for each in function.needed if (text := getattr(each, part))]

    signed = str(int("needs a size" not in function.marks))
    call = f"f@({', '.join(all_of('argument'))});".replace("SIGNED", signed)
    if ".at(" in function.body.text:
        call = f'try {{ {call} }} catch (...) {{ keep_integer("thrown", 1); }}'
    lines = [
        f"/* function {number} */",
        *(each.above.text for each in function.needed),
        f"{'static ' * function.static}void f@({', '.join(all_of('parameter')) or 'void'}) {{",
        *all_of("local"),
        "begin_trial();",
        function.body.text,
        *all_of("at_end"),
        "}",
        "static void run@(void) {",
        f"seed_inputs({function.seed});",
        *all_of("before_call"),
        call,
        *all_of("after_call"),
        "end_trial();",
        "}",
    ]
    return "\n" + _indented("\n".join(lines).replace("@", f"_{number}"))


def _indented(text):
    lines, depth = [], 0
    for line in filter(None, text.splitlines()):
        lines.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines)
