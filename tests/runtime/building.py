"""Builds and runs C programs around the rendered wrappers."""

import os
import shutil
import subprocess
from functools import cache
from itertools import product
from pathlib import Path

from recognizer.targets import load_target
from recognizer.transform.support import Templates, Unit

HERE = Path(__file__).resolve().parent
CLANG = next(filter(shutil.which, (f"clang-{n}" for n in range(30, 13, -1))), "clang")
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
STRICT = ["-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Werror"]

RANKS = {"gemm": 3, "gemm_by_gemv": 3, "gemv": 2, "gemv_by_dot": 2, "dot": 1}
TYPES = {
    "s": "float",
    "d": "double",
    "l": "long double",
    "c": "float _Complex",
    "z": "double _Complex",
}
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


@cache
def templates(target):
    return Templates(load_target(target))


def operand(address, *strides, conjugate=False):
    return {
        "address": address,
        "strides": list(strides),
        "conjugate": conjugate,
        "element": f"*{address}",
    }


def single_file(target, units, code, shield=None):
    """`code` between the declarations and the definitions, as `transform` lays a file out."""
    rendered = templates(target)
    return rendered.declarations(units, False) + code + rendered.definitions(units, False, shield)


def compile_c(*arguments, compiler="gcc"):
    done = subprocess.run([compiler, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr[:4000]


def build(folder, source, *flags, compiler="gcc", name="program"):
    path = folder / f"{name}.{'cpp' if '++' in compiler else 'c'}"
    path.write_text(source)
    compile_c(path, "-o", folder / name, *flags, compiler=compiler)
    return folder / name


def run(program, *arguments, status=0, **settings):
    """Run a program with these environment variables, and no other of ours."""
    ours = ("RECOGNIZE_", "STANDIN_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    # With no device visible, NVIDIA's libraries act the same on a machine that has one.
    environment |= {"OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    environment |= {name: str(value) for name, value in settings.items()}
    command = [program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def paths_taken(log):
    """The pairs (wrapper, path) in what RECOGNIZE_LOG printed."""
    return {(line.split()[1], line.split()[-1]) for line in log.splitlines() if " -> " in line}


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
            call = templates(target).call(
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
