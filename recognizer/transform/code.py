"""Lines of generated C, indented by four spaces until they are fitted into a file."""

from collections.abc import Sequence

Lines = list[str]

_WIDTH = 88


def indented(lines: Lines) -> Lines:
    return [f"    {line}" if line[:1] not in ("", "#") else line for line in lines]


def block(head: str, body: Lines) -> Lines:
    return [*f"{head} {{".lstrip().split("\n"), *indented(body), "}"]


def is_one_statement(lines: Lines) -> bool:
    """Whether the lines can stand without braces, even before an `else`."""
    if not lines or lines[0].startswith("if ") or any(line.strip()[:3] == "if " for line in lines):
        return False
    return all(line.startswith(" ") for line in lines[1:])


def headed(head: str, body: Lines) -> Lines:
    """A loop or an `if`, with braces only if they are needed."""
    return [*head.split("\n"), *indented(body)] if is_one_statement(body) else block(head, body)


def conjunction(tests: Sequence[str]) -> str:
    """The tests joined by `&&`, over several lines if need be."""
    lines = [tests[0]]
    for test in tests[1:]:
        if len(lines[-1]) + len(test) + 8 <= _WIDTH and "\n" not in test:
            lines[-1] += f" && {test}"
        else:
            lines.append(f"    && {test}")
    return "\n".join(lines)
