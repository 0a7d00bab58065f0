"""The jinja2 filters with which templates lay out C calls and signatures."""

import re
import textwrap
from collections.abc import Callable, Container, Iterable

from recognizer.frontend import lexer

_PARAMETER_NAME = re.compile(r" ?(\w+)(?=,|$)")
_BUILT_IN = re.compile(
    r"(__builtin_\w+|RECOGNIZE_BY_COLUMNS|for|if|while|switch|sizeof|return)\s*\("
)
_NEEDS_A_HEADER = re.compile(
    r"\w\s*\(|#|\b([A-Z]|recognize_|\w+_t\b|std|errno|bool|true|false|complex|re(gister|strict))"
)


def arguments(groups: Iterable[str], head: str, tail: str = ";", width: int = 88) -> str:
    """`head(groups)tail`, broken between groups where a line would pass `width`."""
    first, *rest = groups
    lines = [f"{head}({first}"]
    for group in rest:
        if len(lines[-1]) + len(f", {group});") <= width:
            lines[-1] += f", {group}"
        else:
            lines[-1] += ","
            lines.append(f"    {group}")
    return "\n".join(lines) + ")" + tail


def parameter_types(parameters: str) -> str:
    """`long n, const float *x` becomes `long, const float *`."""
    return _PARAMETER_NAME.sub("", parameters)


def parameter_names(parameters: str) -> str:
    """`long n, const float *x` becomes `n, x`."""
    return ", ".join(_PARAMETER_NAME.findall(parameters))


def prefixed(names: Iterable[str], prefix: str) -> list[str]:
    """Each name with `prefix` in front."""
    return [prefix + name for name in names]


def prefixed_calls(code: str, names: Container[str], prefix: str) -> str:
    """The code with `prefix` before each call of one of `names`."""
    return re.sub(r"\w+(?=\()", lambda call: prefix * (call[0] in names) + call[0], code)


def c_indent(code: str) -> str:
    """One level deeper, except for preprocessor lines; the result ends in a newline."""
    return textwrap.indent(code.strip("\n"), "    ", lambda line: line[0] not in "#\n") + "\n"


def needs_no_header(code: str) -> bool:
    """Whether C statements name only their own variables and what the compiler has built in."""
    bare = lexer.decode(lexer.code_only(lexer.encode(code)))
    return not _NEEDS_A_HEADER.search(_BUILT_IN.sub(";(", bare))


FILTERS: dict[str, Callable[..., object]] = {
    "arguments": arguments,
    "c_indent": c_indent,
    "needs_no_header": needs_no_header,
    "parameter_names": parameter_names,
    "parameter_types": parameter_types,
    "prefixed": prefixed,
    "prefixed_calls": prefixed_calls,
}
