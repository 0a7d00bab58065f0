"""The functions of <math.h> and <complex.h>, which change nothing."""

from recognizer.ir.arithmetic import FUSED
from recognizer.ir.expressions import Expr

_MATH = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2
    expm1 fabs fdim floor fmax fmin fmod hypot log log10 log1p log2 nearbyint pow remainder rint
    round sin sinh sqrt tan tanh tgamma trunc cabs cacos cacosh carg casin casinh catan catanh ccos
    ccosh cexp cimag clog cpow cproj creal csin csinh csqrt ctan ctanh"""
MATH = {name + suffix for name in _MATH.split() for suffix in ("", "f", "l")}
_ONLY_IN_CXX = {"arg", "imag", "norm", "polar", "proj", "real"}
MATH |= {"abs", "labs", "llabs", *_ONLY_IN_CXX}
_CLASSES = {"isnan", "isinf", "isinf_sign", "isfinite", "signbit"}
_CONSTANTS = {name + suffix for name in ("inf", "huge_val") for suffix in ("", "f", "l")}
_IN_C = (MATH - _ONLY_IN_CXX) | _CLASSES | FUSED | {"conj", "conjf", "conjl"}


def is_in_c(name: str) -> bool:
    """Whether C's own library has it, so that a system header may declare it outside `std`."""
    return name in _IN_C


def is_pure(name: str, args: tuple[Expr, ...]) -> bool:
    known = name in MATH or name.removeprefix("__builtin_") in _CLASSES | _CONSTANTS | FUSED
    return known and all(arg.type.is_floating or arg.type.kind == "integer" for arg in args)


def precisions_of(name: str) -> set[str]:
    """A math function for doubles, with those for the other real types."""
    return {name, f"{name}f", f"{name}l"} if name in _MATH.split() else set()
