"""The independent choices that make up one way to write a product, and which go together.

Every product is c(i, j) += a(i, k) * b(k, j). A gemv has no j, and a dot product has only k.
"""

from dataclasses import dataclass, field, fields, replace

AXES = {"dot": "k", "gemv": "ik", "gemm": "ijk"}
LOOPS = ("for", "while", "do", "bare do", "down", "post-decrement", "<=", "!=", "one-based",
         "shifted", "from one")  # fmt: skip
WALKERS = ("walked pointer", "running index")
LINEAR = ("flat", "padded", "struct", "macro", "getter")
LAYOUTS = (*LINEAR, *WALKERS, "2-D", "VLA", "row table")
CONTAINERS = ("vector", "nested vectors", "class")
JAMS = ("unrolled", "unrolled in one sum", "register tile")
MUTATIONS = ("diagonal", "halved subscript", "moving result", "assignment", "no reset",
             "reads result", "writes input", "writes input later", "one more", "one fewer",
             "moving bound", "shrinking bound", "break", "return", "triangular")  # fmt: skip


def choice(*options):
    """The first option is the plain one."""
    return field(default=options[0], metadata={"options": options})


@dataclass(frozen=True, repr=False)
class Spelling:
    kind: str = choice(*AXES)
    language: str = choice("c", "cpp")
    mutation: str = choice("", *MUTATIONS)
    order: str = choice("ijk", "ikj", "jik", "jki", "kij", "kji")
    loop_i: str = choice(*LOOPS)
    loop_j: str = choice(*LOOPS)
    loop_k: str = choice(*LOOPS)
    index: str = choice("int", "long", "size_t", "unsigned", "short")
    int_sizes: bool = choice(False, True)
    layout_a: str = choice(*LAYOUTS, *CONTAINERS)
    layout_b: str = choice(*LAYOUTS, *CONTAINERS)
    layout_c: str = choice(*LAYOUTS, *CONTAINERS)
    transposed: str = choice("", "a", "b", "c", "ab", "abc")
    offset: str = choice("", "a", "b", "c", "abc")
    precision: str = choice("double", "float")
    type_name: str = choice("builtin", "typedef", "macro", "template")
    accumulator: str = choice("", "local", "outer", "double", "double products")
    update: str = choice("+=", "-=", "spelled out", "commuted", "fma")
    temporary: str = choice("", "a", "b", "product")
    start: str = choice("keep", "zero", "zero apart", "beta", "bias", "peeled", "memset", "k == 0")
    epilogue: str = choice("", "alpha inside", "scale", "activation")
    branch: str = choice("", "if", "if around", "switch", "?:")
    zero_skip: bool = choice(False, True)
    helper: bool = choice(False, True)
    shape: str = choice("", *JAMS, "tiled", "flattened")
    remainder: bool = choice(True, False)
    shows_locals: bool = choice(False, True)

    def __repr__(self):
        chosen = (f"{name}={getattr(self, name)!r}" for name in self.unusual)
        return f"Spelling({', '.join(chosen)})"

    @property
    def unusual(self):
        return [each.name for each in fields(self) if getattr(self, each.name) != each.default]

    @property
    def axes(self):
        """The counters, outermost first."""
        return "".join(axis for axis in self.order if axis in AXES[self.kind])

    @property
    def layouts(self):
        return {name: getattr(self, f"layout_{name}") for name in "abc"}

    @property
    def signed(self):
        return self.index not in ("size_t", "unsigned")

    @property
    def size_type(self):
        return "int" if self.int_sizes else self.index

    @property
    def allows_negative_strides(self):
        return self.signed and not set(self.layouts.values()) & set(CONTAINERS)

    @property
    def least_size(self):
        """The smallest size for which the function is defined."""
        unequal = "!=" in (self.loop_i, self.loop_j, self.loop_k)
        if unequal and (self.start == "peeled" or self.mutation == "one fewer"):
            return 2
        if (self.mutation == "one fewer" or self.helper) and not self.signed:
            return 1
        subscripted = not set(self.layouts.values()) <= set(LINEAR)
        if unequal or self.start == "memset" or (self.shape == "flattened" and subscripted):
            return 0
        return -3 if self.allows_negative_strides else 0

    def without(self, *names):
        return replace(self, **{name: getattr(Spelling, name) for name in names})

    def settled(self):
        """The same, less the choices that mean nothing or cannot be written with the others."""
        while clash := next((name for name in _clashes(self) if name in self.unusual), None):
            self = self.without(clash)
        return self


def _clashes(s):
    yield from (f"loop_{axis}" for axis in "ij" if axis not in s.axes)
    if s.axes == AXES[s.kind]:
        yield "order"
    if s.language == "c" and s.type_name == "template":
        yield "type_name"
    if s.precision == "double" and s.accumulator.startswith("double"):
        yield "accumulator"
    if s.mutation in ("moving bound", "shrinking bound"):
        yield from ("loop_k", "shape")
    if s.mutation == "triangular":
        yield from ("order", "shape")
    if s.shape == "flattened" and (s.kind == "dot" or "k" in s.axes[:2]):
        yield "shape"
    if s.shape not in JAMS:
        yield "remainder"
    if s.mutation or s.shape or s.branch in ("if", "?:") or s.zero_skip or s.start == "k == 0":
        yield "helper"
    if s.helper:
        yield "temporary"
    for name, layout in s.layouts.items():
        foreign = layout in CONTAINERS if s.language == "c" else layout == "VLA"
        cannot_walk = s.shape not in ("", "tiled") or (name == "c" and s.accumulator)
        if foreign or (layout in WALKERS and cannot_walk) or (s.helper and layout not in LINEAR):
            yield f"layout_{name}"
