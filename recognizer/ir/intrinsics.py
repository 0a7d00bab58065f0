"""What the x86 intrinsics for `float` and `double` compute, lane by lane.

One entry serves every width and both types, so its names lack `_mm256_`, `_ps` and `_pd256`. Some
intrinsics are macros for a builtin of clang's, whose name is listed too.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any, TypeVar

from recognizer.ir.expressions import Call, Expr, Literal, Op, cast
from recognizer.ir.types import INT, Type

_NAME = re.compile(r"(?:_mm(?:256|512)?|__builtin_ia32)_(\w+?)(?:_p[sd])?(?:256|512)?")
_PREFIX = "simd_"
_T = TypeVar("_T")


@dataclass(frozen=True)
class _Lane:
    """A lane of the result. Most shuffles work on each block of 128 bits by itself."""

    index: int
    count: int
    type: Type

    @property
    def per_block(self) -> int:
        return 128 // self.type.bits

    @property
    def offset(self) -> int:
        """Its place in its block."""
        return self.index % self.per_block

    @property
    def block(self) -> int:
        """The index of the first lane in its block."""
        return self.index - self.offset

    @property
    def half(self) -> int:
        """0 in the lower half of its block, and 1 in the upper."""
        return 2 * self.offset // self.per_block

    @property
    def zero(self) -> Expr:
        return Literal(0, self.type)

    def picked(self, control: int) -> int:
        """The index that a shuffle's control gives it, in two bits for a float or else one."""
        bits = control >> 2 * self.offset if self.type.bits == 32 else control >> self.index
        return self.block + bits % self.per_block


def _op(op: str, *args: Expr) -> Expr:
    return Op(op, args, args[-1].type)


def _fma(*args: Expr) -> Expr:
    type = args[0].type
    return Call("__builtin_fmaf" if type.bits == 32 else "__builtin_fma", args, type, pure=True)


def _sum(parts: Sequence[Expr], at: _Lane) -> Expr:
    return reduce(lambda a, b: _op("+", a, b), parts) if parts else at.zero


def _pair_sum(at: _Lane, a: Sequence[Expr], b: Sequence[Expr]) -> Expr:
    first = at.block + 2 * at.offset % at.per_block
    return _sum((a, b)[at.half][first : first + 2], at)


def _dot(at: _Lane, a: Sequence[Expr], b: Sequence[Expr], control: int) -> Expr:
    chosen = (at.block + each for each in range(at.per_block) if control >> 4 + each & 1)
    return _sum([_op("*", a[i], b[i]) for i in chosen if control >> at.offset & 1], at)


def _picked_block(at: _Lane, a: Sequence[Expr], b: Sequence[Expr], control: int) -> Expr:
    choice = control >> 4 * (at.block > 0)
    return at.zero if choice & 8 else [*a, *b][choice % 4 * at.per_block + at.offset]


def _by_name(table: Mapping[str, _T]) -> dict[str, _T]:
    return {name: entry for names, entry in table.items() for name in names.split()}


_ELEMENTWISE: dict[str, Callable[..., Expr]] = {
    "add": lambda a, b: _op("+", a, b),
    "sub": lambda a, b: _op("-", a, b),
    "mul": lambda a, b: _op("*", a, b),
    "div": lambda a, b: _op("/", a, b),
    "max": lambda a, b: _op("?:", Op(">", (a, b), INT), a, b),
    "min": lambda a, b: _op("?:", Op("<", (a, b), INT), a, b),
    "fmadd": _fma,
    "fmsub": lambda a, b, c: _fma(a, b, _op("neg", c)),
    "fnmadd": lambda a, b, c: _fma(_op("neg", a), b, c),
    "fnmsub": lambda a, b, c: _fma(_op("neg", a), b, _op("neg", c)),
}
"""Each also has a form `_ss`, which computes lane 0 and copies the others from `a`."""

_ACROSS_LANES: dict[str, Callable[..., Expr]] = {
    "setzero undefined": lambda at: at.zero,
    "set1 set_ps1 set_pd1 broadcastss broadcastsd": lambda _, a: a[0],
    "set_ss": lambda at, a: at.zero if at.index else a[0],
    "setr setr_m128 setr_m128d": lambda at, *parts: [*chain(*parts)][at.index],
    "set set_m128 set_m128d": lambda at, *parts: [*chain(*parts[::-1])][at.index],
    "cvtss_f32 cvtsd_f64 castps256_ps128 castpd256_pd128": lambda at, a: a[at.index],
    "castps512 castpd512 castps512_ps128 castpd512_pd128": lambda at, a: a[at.index],
    "extract vextractf128 extractf32x4_mask extractf32x8_mask extractf64x4_mask": (
        lambda at, a, part: a[(part * at.count + at.index) % len(a)]
    ),
    "cvtps": lambda at, a: cast(a[at.index], at.type),
    "shufps shufpd": lambda at, a, b, control: (a, b)[at.half][at.picked(control)],
    "vpermilps vpermilpd": lambda at, a, control: a[at.picked(control)],
    "permdf": lambda at, a, control: a[at.index // 4 * 4 + (control >> at.index % 4 * 2) % 4],
    "vperm2f128": _picked_block,
    "movehl": lambda at, a, b: (b, a)[at.half][2 + at.index % 2],
    "movelh": lambda at, a, b: (a, b)[at.half][at.index % 2],
    "movehdup": lambda at, a: a[at.index | 1],
    "moveldup movedup": lambda at, a: a[at.index & ~1],
    "unpacklo": lambda at, *ab: ab[at.index % 2][at.block + at.offset // 2],
    "unpackhi": lambda at, *ab: ab[at.index % 2][at.block + (at.per_block + at.offset) // 2],
    "hadd": _pair_sum,
    "dpps dppd": _dot,
    "reduce_add": lambda at, a: _sum(a, at),
}
"""These get the result's lane, then the lanes of each operand, or the value of an immediate."""
_FORMULAS = _by_name(_ACROSS_LANES)

LOADS = _by_name(
    {
        "load loadu": None,
        "load1 load_ps1 load_pd1 loaddup broadcast_ss": "set1",
        "load_ss": "set_ss",
    }
)
"""Each reads a whole vector, or one number to which it applies this intrinsic."""
STORES = _by_name({"store storeu stream": None, "store_ss storel": 0, "storeh": 1})
"""Each writes a whole vector, or this lane."""
HINTS = frozenset({"__builtin_prefetch", "_mm256_zeroupper"})
"""These change only the speed."""


def stem_of(function: str) -> str | None:
    """The name by which the tables would know an intrinsic."""
    found = _NAME.fullmatch(function)
    return found and re.sub(r"_sd$", "_ss", found[1])


def operation(stem: str, args: tuple[Expr, ...], type: Type) -> Op | None:
    """An intrinsic that touches no memory, as an operator. Its immediates are literals."""
    is_known = stem in _FORMULAS or stem.removesuffix("_ss") in _ELEMENTWISE
    return Op(_PREFIX + stem, args, type) if is_known else None


def applied(node: Expr) -> str | None:
    """The stem of the intrinsic that the node applies."""
    is_intrinsic = isinstance(node, Op) and node.op.startswith(_PREFIX)
    return node.op.removeprefix(_PREFIX) if isinstance(node, Op) and is_intrinsic else None


def result_lanes(node: Op, lanes_of: Callable[[Expr], list[Expr]]) -> list[Expr]:
    """The lanes of an intrinsic's result. A single number has one."""
    stem, count = node.op.removeprefix(_PREFIX), node.type.length or 1
    operands: list[Any] = [
        each.value if isinstance(each, Literal) and each.type.is_index else lanes_of(each)
        for each in node.args
    ]
    if formula := _FORMULAS.get(stem):
        return [formula(_Lane(i, count, node.type.leaf), *operands) for i in range(count)]
    lanes = list(map(_ELEMENTWISE[stem.removesuffix("_ss")], *operands))
    return [lanes[0], *operands[0][1:]] if stem.endswith("_ss") else lanes
