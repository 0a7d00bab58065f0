"""The adapters through which harness.c calls the products."""

from itertools import product

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import HERE, TYPES, build, operand, single_file

RANKS = {"gemm": 3, "gemm_by_gemv": 3, "gemv": 2, "gemv_by_dot": 2, "dot": 1}
# A variant, and the letters of its input and output elements.
VARIANTS = [
    ("s", "ss"),
    ("d", "dd"),
    ("ds", "sd"),
    ("sds", "ss"),
    ("c", "cc"),
    ("z", "zz"),
    ("real", "ss"),
    ("real", "dd"),
    ("real", "ll"),
]


def step(name, output, *, overwrite=False, conjugates=(False, False), alpha="alpha"):
    """A step over the local variables that `LOCALS` declares."""
    first, second = conjugates
    shared = {"alpha": alpha, "beta": "beta", "overwrite": overwrite, "type": output}
    a = operand("a", "p->a.row", "p->a.col", conjugate=first)
    x = operand("b", "p->b.row", conjugate=second)
    if RANKS[name] == 1:
        row = operand("a", "p->a.col", conjugate=first)
        return {**shared, "n": "p->k", "x": row, "y": x, "sum": "*c"}
    if RANKS[name] == 2:
        return {**shared, "m": "p->m", "n": "p->k", "a": a, "x": x, "y": operand("c", "p->c.row")}
    b = operand("b", "p->b.row", "p->b.col", conjugate=second)
    c = operand("c", "p->c.row", "p->c.col")
    return {**shared, "m": "p->m", "n": "p->n", "k": "p->k", "a": a, "b": b, "c": c}


LOCALS = """\
const {input} *a = (const {input} *)p->a.at, *b = (const {input} *)p->b.at;
{output} *c = ({output} *)p->c.at;
{output} alpha = ({output})p->alpha, beta = ({output})p->beta;
(void)beta;
"""


def adapters(target, names=tuple(RANKS), variants=VARIANTS):
    """A file for harness.c, which calls these wrappers through their `call` macros."""
    functions, rows, units = [], [], []
    for name, (variant, (first, last)) in product(names, variants):
        units.append(Unit(name, variant))
        body = LOCALS.format(input=TYPES[first], output=TYPES[last])
        conjugations = [(False, False)]
        if first in "cz":
            body += "__imag__ alpha = p->alpha_imaginary;\n"
            conjugations = list(product((False, True), repeat=2))
        for overwrite, pair in product((False, True), conjugations):
            call = templates_of(target).call(
                units[-1], step(name, TYPES[last], overwrite=overwrite, conjugates=pair)
            )
            chosen = f"p->a.conjugate == {pair[0]:d} && p->b.conjugate == {pair[1]:d}"
            body += f"if (p->overwrite == {overwrite:d} && {chosen})\n{call}\n"
        function = f"run_{variant}{name}_{last}"
        functions.append(f"static void {function}(const struct problem *p) {{\n{body}}}\n")
        rows.append(f"{{\"{variant}{name}\", {RANKS[name]}, '{first}', '{last}', {function}}},\n")
    table = f"const struct wrapper wrappers[] = {{\n{''.join(rows)}{{0, 0, 0, 0, 0}}}};\n"
    return single_file(target, units, f'#include "harness.h"\n{"".join(functions)}{table}')


def harness(folder, source, *flags):
    return build(folder, source, f"-I{HERE}", HERE / "harness.c", *flags, "-pthread", "-lm")
