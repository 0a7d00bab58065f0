"""The ways to write a loop over a range. Code is a list of lines, indented at the very end."""

from tests.property.spelling import Spelling


def block(head, lines):
    return [f"{head} {{".lstrip(), *lines, "}"]


def indented(lines):
    depth, text = 0, ""
    for line in lines:
        depth -= line.startswith("}")
        text += "    " * depth + line + "\n"
        depth += line.endswith("{")
    return text


def plus(value, amount):
    if value.isdigit():
        return str(int(value) + amount)
    return f"({value} + {amount})" if amount else value


def counted(s: Spelling, v, low, high, body, declare):
    """Runs `body(value)` for the values from low up to high, with the counter v."""
    form = getattr(s, f"loop_{v}")
    first = f"{s.index} {v}" if declare else v
    if form == "<=" and not s.signed:
        form = "one-based"
    if form in ("while", "do", "bare do"):
        test, steps = f"{v} < {high}", body(v)
        loop = {
            "while": block(f"while ({test})", [*steps, f"{v}++;"]),
            "do": block(f"if ({test})", ["do {", *steps, f"}} while (++{v} < {high});"]),
            "bare do": ["do {", *steps, f"{v} += 1;", f"}} while ({test});"],
        }[form]
        lines = [f"{first} = {low};", *loop]
        return block("", lines) if declare else lines
    header, value = {
        "for": (f"{low}; {v} < {high}; {v}++", v),
        "down": (f"{high} - 1; {v} >= {low}; {v}--", v)
        if s.signed
        else (f"{high}; {v} > {low}; --{v}", f"({v} - 1)"),
        "post-decrement": (f"{high}; {v}-- > {low};", v),
        "<=": (f"{low}; {v} <= {high} - 1; ++{v}", v),
        "!=": (f"{low}; {v} != {high}; ++{v}", v),
        "one-based": (f"{plus(low, 1)}; {v} <= {high}; {v}++", f"({v} - 1)"),
        "shifted": (f"{low} + shift; {v} < {high} + shift; {v}++", f"({v} - shift)"),
        "from one": (f"{plus(low, 1)}; {high} > {v}; {v} = {v} + 1", v),
    }[form]
    return block(f"for ({first} = {header})", body(value))


def unrolled(s: Spelling, v, low, high, copies, body, declare):
    """Runs `body(values)` for several values at a time, then for each that is left."""
    values = [plus(v, copy) for copy in range(copies)]
    lines = block(f"for ({v} = {low}; {v} + {copies - 1} < {high}; {v} += {copies})", body(values))
    if s.remainder:
        lines += block(f"for (; {v} < {high}; {v}++)", body([v]))
    return block("", [f"{s.index} {v};", *lines]) if declare else lines


def tiles(s: Spelling, v, high, lines):
    """A loop over tiles, each from v0 up to v1."""
    end = f"{s.index} {v}1 = {v}0 + 4 < {high} ? {v}0 + 4 : {high};"
    return block(f"for ({s.index} {v}0 = 0; {v}0 < {high}; {v}0 += 4)", [end, *lines])
