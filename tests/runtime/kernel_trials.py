"""The kernels that kernels.c calls."""

from tests.runtime.kernels import array, kernel, piece, result

_ROWS = piece("0", "(m - 1) * ld + n", ("ld", "n"))
_BOX = piece("0", "(l - 1) * plane + (m - 1) * ld + n", ("plane", "(m - 1) * ld + n"), ("ld", "n"))
_INTERIOR = piece("n + 1", "(m - 2) * n - 2", ("n", "n - 2"))
_FIELD = piece("0", "4 * n - 3", ("4", "1"))
_STENCIL = "b[(i + 1) * n + j + 1] = ({} + {} + {} + {}) / 4;"
_NEIGHBORS = [(0, 1), (1, 0), (1, 2), (2, 1)]
_STAGE = {"name": "a", "type": "double", "rows": 2, "columns": 2, "origin": "0", "pitch": "n"}


def _field(name, offset, **options):
    return array(name, "0", "4 * n - 3", address=f"p + {offset}", **options)


KERNELS = {
    "rows": kernel(
        "rows",
        "m n ld",
        {"i": "m", "j": "n"},
        [
            array("a", "0", _ROWS["count"], read=_ROWS),
            array("b", "0", _ROWS["count"], read=_ROWS, written=[_ROWS]),
        ],
        "b[i * ld + j] += 2 * a[i * ld + j];",
    ),
    "box": kernel(
        "box",
        "l m n plane ld",
        {"k": "l", "i": "m", "j": "n"},
        [array("b", "0", _BOX["count"], written=[_BOX])],
        "b[k * plane + i * ld + j] = (double)(k * 10000 + i * 100 + j);",
    ),
    "reverse": kernel(
        "reverse",
        "n",
        {"i": "n"},
        [
            array("a", "1 - n", "n", read=True, address="a + n - 1"),
            array("b", "0", "n", written=True),
        ],
        "b[i] = a[-i];",
    ),
    "fields": kernel(
        "fields",
        "n",
        {"i": "n"},
        [
            _field("x", 0, read=_FIELD),
            _field("y", 1, read=_FIELD, written=[_FIELD]),
            _field("z", 2, written=[_FIELD]),
        ],
        "y[4 * i] += x[4 * i];\nz[4 * i] = y[4 * i] * 2;",
    ),
    "select": kernel(
        "select",
        "n limit",
        {"i": "n"},
        [array("a", "0", "n", read=True), array("b", "-1", "n", masked=True)],
        "if (i > 0 && i <= limit && a[i] > 0) {\n    b[i - 1] = a[i];\n"
        "    RECOGNIZE_MARK(b, i - 1);\n}",
    ),
    "totals": kernel(
        "totals",
        "m n",
        {"i": "m", "j": "n"},
        [array("a", "0", "m * n", read=True)],
        "t = a[i * n + j];\nsum += t;\nif (t > top) top = t;\nif (t < bottom) bottom = t;\n"
        "hash *= (unsigned)(2 * j + 1);\npositive += t > 0;",
        reductions=[
            result("sum", "double", "+", "*sum"),
            result("top", "double", "max"),
            result("bottom", "double", "min"),
            result("hash", "unsigned", "*"),
            result("positive", "int", "+"),
        ],
        lasts=[result("t", "double")],
    ),
    "stencil": kernel(
        "stencil",
        "m n",
        {"i": "m - 2", "j": "n - 2"},
        [
            array("a", "1", "m * n - 2", read=True),
            array("b", _INTERIOR["low"], _INTERIOR["count"], written=[_INTERIOR]),
        ],
        _STENCIL.format(*(f"a[(i + {r}) * n + j + {c}]" for r, c in _NEIGHBORS)),
        stages=[_STAGE],
        tile=[8, 32],
        staged_body=_STENCIL.format(*(f"RECOGNIZE_TILE(a, {r}, {c})" for r, c in _NEIGHBORS)),
    ),
    "window": kernel(
        "window",
        "n",
        {"i": "n - 2"},
        [array("a", "0", "n", read=True, resident=True), array("b", "0", "n - 2", written=True)],
        "b[i] = a[i] - a[i + 2];",
        stages=[{**_STAGE, "rows": 0, "pitch": "0"}],
        tile=[256],
        staged_body="b[i] = RECOGNIZE_TILE(a, 0, 0) - RECOGNIZE_TILE(a, 0, 2);",
    ),
    "calls": kernel(
        "calls",
        "n",
        {"i": "n"},
        [array("a", "0", "n", read=True), array("b", "0", "n", written=True)],
        "f = (float)a[i] / 3;\nb[i] = sqrt(fabsf(f)) + recognize_clamp(a[i]) + (f * f - 0.1f);",
        locals="float f;",
        math=["fabsf", "fmin", "sqrt"],
        functions=[{"head": "double recognize_clamp(double x)", "body": "return fmin(x, 2);"}],
    ),
}
