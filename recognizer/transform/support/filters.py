"""The jinja2 filters with which templates lay out C calls and signatures."""

import re
import textwrap
from collections.abc import Callable, Iterable

_PARAMETER_NAME = re.compile(r" ?(\w+)(?=,|$)")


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


def c_indent(code: str) -> str:
    """One level deeper, except for preprocessor lines; the result ends in a newline."""
    return textwrap.indent(code.strip("\n"), "    ", lambda line: line[0] not in "#\n") + "\n"


FILTERS: dict[str, Callable[..., object]] = {
    "arguments": arguments,
    "c_indent": c_indent,
    "parameter_names": parameter_names,
    "parameter_types": parameter_types,
    "prefixed": prefixed,
}
