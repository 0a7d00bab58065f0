"""The math functions that the C library also has for vectors. See openmp/vector_math.h."""

from dataclasses import replace

from recognizer.ir.expressions import Call, Expr
from recognizer.ir.nest import Body, all_roots, map_body
from recognizer.ir.traversal import rewrite, walk

_FUNCTIONS = ("exp", "log", "sin", "cos", "tanh", "erf")
"""Programs count on some exact results of `pow`, `log2` and the like, so those stay as they are."""


def has_vector_form(node: Expr) -> bool:
    return _vector_name(node) is not None


def calls_math(body: Body) -> bool:
    return any(map(has_vector_form, walk(*all_roots(body))))


def with_vector_math(body: Body) -> Body:
    def change(node: Expr) -> Expr:
        name = _vector_name(node)
        return replace(node, name=name) if name and isinstance(node, Call) else node

    return map_body(body, lambda root: rewrite(root, change))


def _vector_name(node: Expr) -> str | None:
    """If another build may change the argument's type, it may pick another overload too."""
    match node:
        case Call(name, (argument,), type, True, None, None) if not argument.type.varies:
            stem = name.removeprefix("std::")
            suffix = {32: "f", 64: ""}.get(type.bits) if type.kind == "real" else None
            for each in _FUNCTIONS if suffix is not None and argument.type == type else ():
                if stem in (each, f"{each}{suffix}"):
                    return f"recognize_vector_{each}{suffix}"
    return None
