"""The compiler options that change what arithmetic and calls mean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from recognizer.frontend import lexer
from recognizer.ir.expressions import INCREMENTS, Expr, Literal, Op, Unknown, cast
from recognizer.ir.traversal import children
from recognizer.ir.types import Type

_WRAPPING = {"-fwrapv": "-fno-wrapv", "-fno-strict-overflow": "-fstrict-overflow"}
_TRAPPING = {"-ftrapv": "-fno-trapv", "-fnon-call-exceptions": "-fno-non-call-exceptions"}
_FLOATING = {
    "-frounding-math": "-fno-rounding-math",
    "-fsignaling-nans": "-fno-signaling-nans",
    "-fsingle-precision-constant": "-fno-single-precision-constant",
    "-ffp-model=strict": "-ffp-model=precise",
    "-ffp-exception-behavior=strict": "-ffp-exception-behavior=ignore",
    "-ffp-exception-behavior=maytrap": "-ffp-exception-behavior=ignore",
    "-mfpmath=387": "-mfpmath=sse",
    "-mlong-double-64": "-mlong-double-80",
}
_OPTIMIZE = re.compile(rb'\b_*optimize_*\s*\(?((?:\s*"[^"\n]*"\s*,?)+)')
_WEAK = re.compile(rb"\bpragma\W+weak\s+(\w+)", re.I)
_OVERFLOWING = {"+", "-", "*", "<<", "neg", "+=", "-=", "*=", "<<=", *INCREMENTS}


@dataclass(frozen=True)
class Semantics:
    wraps: bool
    """Whether signed integers wrap around."""
    integer_flag: str | None
    floating_flag: str | None
    """The options under which such arithmetic is not modelled."""
    weak: frozenset[str]
    """The names under `#pragma weak`."""

    @staticmethod
    def of(flags: Sequence[str], texts: Iterable[bytes]) -> "Semantics":
        """gcc's `optimize` pragma or attribute, which clang drops, counts for the whole file."""
        asked, weak = [*flags], set[str]()
        for text in texts:
            for listed in _OPTIMIZE.findall(text) if b"optimize" in text else ():
                names = (
                    each.removeprefix("-f") for each in re.findall(r"[\w=-]+", lexer.decode(listed))
                )
                options = (f"-f{name}" for name in names)
                asked += (each for each in options if each in _WRAPPING | _TRAPPING | _FLOATING)
            weak.update(map(lexer.decode, _WEAK.findall(text) if b"weak" in text else ()))
        return Semantics(
            bool(_in_force(_WRAPPING, asked)),
            _in_force(_TRAPPING, asked),
            _in_force(_FLOATING, asked),
            frozenset(weak),
        )

    def apply(self, node: Expr) -> Expr:
        """One operation or literal, as this build computes it."""
        flag = self.floating_flag if node.type.is_floating or node.type.kind == "vector" else None
        if isinstance(node, Op) and node.type.kind == "integer":
            flag = self.integer_flag
        if flag:
            return Unknown(f"arithmetic under {flag}", children(node), node.type)
        if not self.wraps or not isinstance(node, Op) or node.op not in _OVERFLOWING:
            return node
        may_overflow = node.type.kind == "integer" and node.type.signed and node.type.bits >= 32
        return _wrapping(node) if may_overflow else node


def _in_force(options: dict[str, str], flags: Sequence[str]) -> str | None:
    """One of the options that is given, and not taken back by its opposite."""
    for option, opposite in options.items():
        if [flag for flag in flags if flag in (option, opposite)][-1:] == [option]:
            return option
    return None


def _wrapping(node: Op) -> Expr:
    """Signed arithmetic done in the unsigned type, whose wrapping the analysis knows."""
    type = node.type
    unsigned = Type("integer", f"unsigned {type.name}", type.bits, signed=False)
    one = Literal(1, unsigned)
    match node.op, node.args:
        case "neg", (Literal(),):
            return node
        case _, (first, _) if first.type.kind == "pointer":
            return node
        case "++" | "--" as op, (target,):
            return Op(f"{op[0]}=", (target, one), type)
        case "post++" | "post--" as op, (target,):
            stepped = cast(Op(f"{op[-1]}=", (target, one), type), unsigned)
            return cast(Op("-" if op == "post++" else "+", (stepped, one), unsigned), type)
        case "<<=", _:
            return Unknown("a shift that may wrap around", node.args, type)
        case "<<", (value, count):
            return cast(Op("<<", (cast(value, unsigned), count), unsigned), type)
        case "+=" | "-=" | "*=", (target, source):
            is_integer = source.type.kind == "integer"
            return replace(node, args=(target, cast(source, unsigned))) if is_integer else node
    return cast(Op(node.op, tuple(cast(each, unsigned) for each in node.args), unsigned), type)
