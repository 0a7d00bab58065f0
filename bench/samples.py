"""Source of any size, to see how the time of the analysis grows."""

import re
from itertools import cycle, islice, permutations, product

from bench.catalog import HERE

_ORDINARY = HERE / "ordinary"
_PRODUCT = """\
void product{number}(int m, int n, int p, const {real} *a, const {real} *b, {real} *c)
{{
{loops}                c[i * n + j] += {left} * {right};
}}
"""


def ordinary(number: int) -> dict[str, str]:
    """A copy of the small project. Its names and offsets are its own, so no copy helps another."""
    texts = {file.name: file.read_text() for file in sorted(_ORDINARY.iterdir())}
    own = {name: re.sub(r"(?i)\b(app)_", rf"\g<1>{number}_", text) for name, text in texts.items()}
    return {name: "\n" * number + text for name, text in own.items()}


def in_one_file(copies: int) -> str:
    texts = (text for number in range(copies) for text in ordinary(number).values())
    return "".join(texts).replace('#include "app.h"', "")


def products(count: int) -> str:
    """In every loop order, with every transposition, in both precisions."""
    operands = ("a[i * p + k]", "a[k * m + i]"), ("b[k * n + j]", "b[j * p + k]")
    forms = product(permutations(("im", "jn", "kp")), *operands, ("double", "float"))
    functions = []
    for number, (order, left, right, real) in enumerate(islice(cycle(forms), count)):
        headers = (f"for (int {i} = 0; {i} < {n}; {i}++)\n" for i, n in map(tuple, order))
        loops = "".join("    " * depth + header for depth, header in enumerate(headers, 1))
        functions.append(
            _PRODUCT.format(number=number, real=real, loops=loops, left=left, right=right)
        )
    return "\n".join(functions)
