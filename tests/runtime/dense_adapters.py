"""The adapters through which dense.c calls the dense units."""

from itertools import product

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import TYPES, operand, single_file

# Each unit's operands, in the letters that dense.h explains, and its flags.
UNITS = {
    "axpy": ("x:n1fr y:n1fa", ""),
    "scal": ("x:n1fw", ""),
    "vector_copy": ("x:n1fr y:n1fw", ""),
    "sum": ("x:n1fr", ""),
    "asum": ("x:n1fr", ""),
    "iamax": ("x:n1fr", ""),
    "search": ("x:n1fr", "largest magnitude last"),
    "transpose": ("a:mnfr b:mnfw", ""),
    "ger": ("x:m1fr y:n1fr a:mnfa", ""),
    "ger2": ("x:m1fr y:n1fr u:m1fr v:n1fr a:mnfa", ""),
    "syrk": ("a:nkfr c:nn?a", "strict overwrite"),
    "syr2k": ("a:nkfr b:nkfr c:nn?a", "strict overwrite"),
    "symv": ("a:nnlr x:n1fr y:n1fa", "overwrite"),
    "symm": ("a:mmlr b:mnfr c:mnfa", "overwrite"),
    "trmv": ("a:nnlr x:n1fr y:n1fa", "overwrite"),
    "trmm": ("a:mmlr b:mnfr c:mnfa", "overwrite"),
    "trmv_in_place": ("a:nn?r x:n1fw", "unit"),
    "trmm_in_place": ("a:mm?r b:mnfw", "unit"),
    "trsv": ("a:nn?d x:n1fw", "unit"),
    "trsm": ("a:mm?d b:mnfw", "unit"),
    "potrf": ("a:nnlf", ""),
    "lu": ("l:nnsf u:nnuf", ""),
}
# A variant and the letter of its elements.
DOUBLE = [("d", "d")]
EVERY_TYPE = [("real", letter) for letter in "sdl"]


def dense_step(name, type, flags=0):
    """A step over a `struct dense_problem *p`, with these bits as its flags."""
    operands, flag_names = UNITS[name]
    step = {size: f"p->{size}" for size in "mnk"}
    step |= {factor: f"({type})p->{factor}" for factor in ("alpha", "beta", "gamma")}
    step |= {flag: bool(flags >> bit & 1) for bit, flag in enumerate(flag_names.split())}
    for index, text in enumerate(operands.split()):
        at = f"p->operands[{index}]"
        strides = [f"{at}.row", f"{at}.col"][: 1 if text[3] == "1" else 2]
        step[text[0]] = operand(f"({type} *){at}.at", *strides)
    return step | {"type": type, "sum": "total", "iteration": f"total = ({type})recognize_at;"}


def dense_adapters(target, names=tuple(UNITS), variants=DOUBLE):
    """A file for dense.c, valid as C89 and as C++."""
    functions, rows, units = [], [], []
    for name, (variant, letter) in product(names, variants):
        units.append(Unit(name, variant))
        type, flags = TYPES[letter], UNITS[name][1].split()
        start = "-1" if name in ("iamax", "search") else f"({type})p->result"
        body = f"{type} total = {start};\n"
        for bits in range(1 << len(flags)):
            call = templates_of(target).call(units[-1], dense_step(name, type, bits))
            body += f"if (p->flags == {bits}) {{\n{call}\n}}\n"
        function = f"run_{variant}{name}_{letter}"
        body += "p->result = (double)total;\n"
        functions.append(f"static void {function}(struct dense_problem *p) {{\n{body}}}\n")
        letters = "".join(text[2:] for text in UNITS[name][0].split())
        overwrite = 1 << flags.index("overwrite") if "overwrite" in flags else 0
        rows.append(
            f'{{"{name}", "{letters}", \'{letter}\', {len(flags)}, {overwrite}, {function}}},\n'
        )
    table = f"const struct dense_unit dense_units[] = {{\n{''.join(rows)}{{0, 0, 0, 0, 0, 0}}}};\n"
    return single_file(target, units, f'#include "dense.h"\n{"".join(functions)}{table}')
