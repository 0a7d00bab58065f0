"""Expressions in the C that host, CUDA and OpenCL compilers all read alike."""

from dataclasses import replace

from recognizer.base.reasons import Refused
from recognizer.frontend.mathematics import MATH
from recognizer.ir.expressions import Call, Expr, Literal, Op, cast
from recognizer.ir.types import INT, Type

_C_AND_CXX = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
    restrict return short signed sizeof static static_assert static_cast struct switch template
    this thread_local throw true try typedef typeid typename typeof union unsigned using virtual
    void volatile wchar_t while xor xor_eq"""
KEYWORDS = frozenset(_C_AND_CXX.split())
"""A name made from `default_` or `LONG` would be one of these."""
_TAKEN = """
    complex constant generic global half image imaginary kernel local pipe quad read_only
    read_write uchar uint ulong uniform unix linux ushort write_only size_t ptrdiff_t errno
    threadIdx blockIdx blockDim gridDim warpSize dim3 barrier min max isnan fma I NAN EOF
    vec_step sampler_t event_t queue_t image1d_t image2d_t image3d_t
    get_global_id get_global_size get_local_id get_local_size get_group_id get_num_groups"""
_VECTORS = "char uchar short ushort int uint long ulong float double half"
RESERVED = frozenset(
    {*KEYWORDS, *_TAKEN.split(), *MATH}
    | {f"{name}{count}" for name in _VECTORS.split() for count in (1, 2, 3, 4, 8, 16)}
)
"""Names that one of the compilers, or its headers, has taken."""
_WIDTHS = {1: "char", 8: "char", 16: "short", 32: "int", 64: "long"}
_INTEGER_FUNCTIONS = ("abs", "labs", "llabs")


def plain_type(type: Type) -> Type:
    """The type under a name that needs no header and means the same everywhere."""
    if type.kind == "integer" and type.bits in _WIDTHS:
        sign = "unsigned " if not type.signed else "signed " if type.bits == 8 else ""
        return replace(type, name=sign + _WIDTHS[type.bits])
    if type.kind == "real" and type.bits <= 64:
        return replace(type, alias=None)
    raise Refused("no-implementation", f"a device has no {type.name or 'pointers to the host'}")


def plain_node(node: Expr) -> Expr:
    """A literal, a conversion or a call of a math function, whose operands are already plain."""
    match node:
        case Literal(_, type) if type.is_floating:
            return replace(node, type=plain_type(type), text=None)
        case Op("cast", (value,), Type("integer", bits=1)):
            return Op("!=", (value, Literal(0, INT)), INT)
        case Op("cast"):
            return replace(node, type=plain_type(node.type))
        case Call(name, args, type, callee=None):
            return _math(name.rpartition("::")[2].removeprefix("__builtin_"), name, args, type)
    return node


def _math(name: str, written: str, args: tuple[Expr, ...], type: Type) -> Expr:
    type = plain_type(type)
    if name == "isnan":
        return Op("!=", (args[0], args[0]), INT)
    if name == "isfinite":
        return Op("==", (Op("-", (args[0], args[0]), args[0].type), Literal(0, INT)), INT)
    if type.kind == "integer":
        if name not in _INTEGER_FUNCTIONS:
            raise Refused("no-implementation", f"a device has no {written}")
        negative = Op("<", (args[0], Literal(0, INT)), INT)
        return Op("?:", (negative, Op("neg", args, type), args[0]), type)
    stem = {"abs": "fabs", "erf": "erf"}.get(name, name.removesuffix("f"))
    if stem in ("arg", "norm", "real", "imag") or not args:
        raise Refused("no-implementation", f"a device has no {written}")
    converted = tuple(cast(arg, type) for arg in args)
    return Call(stem + "f" * (type.bits == 32), converted, type, pure=True)
