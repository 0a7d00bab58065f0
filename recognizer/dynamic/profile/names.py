"""What the user calls the memory that an instruction accesses, from the token that it came from.

Compilers point at a bracket, an operator or a name of the expression, each by its own habits. So a
name is a label for people; whether two accesses met is decided by their addresses alone.
"""

import re

UNKNOWN = "?"
_ASSIGNS = re.compile(r"([-+*/%&|^]|<<|>>)?=")
_LITERAL = re.compile(r"true|false|nullptr|\.?\d.*")
_JOINS = (".", "->", "::")
_CLOSERS = {")": "(", "]": "["}
_COPIES = ("memcpy", "memmove")
_TAKE_MEMORY = (*_COPIES, "memset", "free", "realloc")
_ATOMICS = ("atomic_", "__atomic_", "__sync_")
_KEYWORDS = re.compile(
    r"for|while|do|if|else|switch|return|true|false|nullptr|new|delete|sizeof|throw|auto|const"
    r"|void|bool|char|short|int|long|unsigned|float|double|RECOGNIZE_\w+"
)


def name_at(tokens: list[str], at: int, *, writes: bool, moves: bool, rank: int) -> str:
    """The tokens start with a `;` and end with two. `moves` says whether the address does.

    `rank` counts the like accesses from this token that came earlier.
    """
    if _ASSIGNS.fullmatch(tokens[at - 1]) and _LITERAL.fullmatch(tokens[at]):
        at -= 1
    token, follows_operand = tokens[at], _ends_operand(tokens[at - 1])
    if _ASSIGNS.fullmatch(token):
        sides = [_left(tokens, at - 1)] * (writes or token != "=")
        return _path(tokens, sides[0] if sides else _operand(tokens, at + 1))
    if token in _CLOSERS or token.isidentifier():
        start = _left(tokens, at)
    elif follows_operand and token in ("[", "(", "++", "--", *_JOINS):
        start = _left(tokens, at - 1)
    elif follows_operand:
        return _either(tokens, at, moves, rank)
    else:
        start = _operand(tokens, at)
    start += 2 * (tokens[start : start + 2] == ["std", "::"])
    if tokens[start] in _COPIES and not writes:
        return _path(tokens, _operand(tokens, _next_argument(tokens, start + 2)))
    return _path(tokens, start)


def _either(tokens: list[str], at: int, moves: bool, rank: int) -> str:
    """Guesses which operand is meant: compilers place a plain variable's load at the operator."""
    left, right = _left(tokens, at - 1), _operand(tokens, at + 1)
    in_product = tokens[left - 1] in ("*", "/") and _ends_operand(tokens[left - 2])
    named = [each for each in (left, right)[in_product:] if tokens[each].isidentifier()]
    likely = [each for each in named if _is_indexed(tokens, each) == moves] or named
    names = list(dict.fromkeys(_path(tokens, each) for each in likely)) or [UNKNOWN]
    return names[rank % len(names)] if moves else " or ".join(names)


def _is_indexed(tokens: list[str], at: int) -> bool:
    while tokens[at + 1] in _JOINS and tokens[at + 2].isidentifier():
        at += 2
    return tokens[at + 1] in ("[", "(")


def through_call(name: str, tokens: list[str], at: int) -> str:
    """The name of what an inlined accessor reaches, as its caller would spell it."""
    if tokens[at] in ("[", "(") and _ends_operand(tokens[at - 1]):
        at -= 1
    start = _left(tokens, at)
    member = re.search(r"(->|\.).*", name)
    if tokens[start + 1] == "(" and member:
        given = _path(tokens, _operand(tokens, start + 2))
        return name if given == UNKNOWN else given + member[0]
    is_method = tokens[start + 1] in (".", "->", "[") or tokens[at] in _CLOSERS
    owner = _path(tokens, start, takes_argument=False)
    if not is_method or owner in (UNKNOWN, "this"):
        return name
    return owner if name == UNKNOWN else f"{owner}.{name.removeprefix('this->')}"


def _ends_operand(token: str) -> bool:
    return token in _CLOSERS or ((token[0].isalnum() or token[0] == "_") and token != "return")


def _left(tokens: list[str], at: int) -> int:
    """The first name of the postfix expression that holds the token."""
    while at > 0:
        if tokens[at] in _CLOSERS:
            at = _partner(tokens, at, -1)
            if at == 0 or not _ends_operand(tokens[at - 1]) or _is_header(tokens, at - 1):
                return _operand(tokens, at)
            at -= 1
        elif tokens[at] in ("++", "--"):
            at -= 1
        elif tokens[at - 1] in _JOINS and at > 1:
            at -= 2
        else:
            break
    return at


def _is_header(tokens: list[str], at: int) -> bool:
    """Whether the token ends a statement's header, as the first `)` of `if (x) (*p)[i] = 0`."""
    word = tokens[_partner(tokens, at, -1) - 1] if tokens[at] == ")" else tokens[at]
    return word in ("if", "for", "while", "else") or word.startswith("RECOGNIZE_")


def _operand(tokens: list[str], at: int) -> int:
    """The first name from here on, past prefix operators, parentheses and casts."""
    while tokens[at] in ("*", "&", "(", "++", "--", "-", "!"):
        end = _partner(tokens, at, 1) if tokens[at] == "(" else at
        is_cast = end > at and tokens[end - 1] == "*"
        at = end + 1 if is_cast else at + 1
    return at


def _next_argument(tokens: list[str], at: int) -> int:
    while tokens[at] not in (",", ";"):
        at = _partner(tokens, at, 1) + 1 if tokens[at] in ("(", "[") else at + 1
    return at + (tokens[at] == ",")


def _partner(tokens: list[str], at: int, way: int) -> int:
    """The bracket that matches, or the end of what is known."""
    depth = 0
    while 0 < at < len(tokens) - 2:
        depth += (tokens[at] in _CLOSERS.values()) - (tokens[at] in _CLOSERS)
        if depth == 0:
            break
        at += way
    return at


def _path(tokens: list[str], at: int, takes_argument: bool = True) -> str:
    """`m->rows` for `m->rows[i][j]`, and `body.x` for `body[i].x`."""
    if not tokens[at].isidentifier() or _KEYWORDS.fullmatch(tokens[at]):
        return UNKNOWN
    name, at = tokens[at], at + 1
    if tokens[at] == "(" and takes_argument:
        first = _operand(tokens, at + 1)
        inside = range(at, _partner(tokens, at, 1))
        commas = sum(tokens[each] == "," for each in inside)
        if name in _TAKE_MEMORY or name.startswith(_ATOMICS):
            return _path(tokens, first)
        if name.isupper() and tokens[first].isidentifier() and commas > 1:
            return f"{name}({_path(tokens, first)})"
        for bracket in (each for each in inside if tokens[each] == "["):
            if (start := _left(tokens, bracket - 1)) > at:  # an element that the call is given
                return _path(tokens, start)
    while True:
        if tokens[at] in ("[", "("):
            at = _partner(tokens, at, 1) + 1
        elif tokens[at] in _JOINS and tokens[at + 1].isidentifier():
            is_call = tokens[at + 2] == "(" and tokens[at] != "::"
            name += "" if is_call else tokens[at] + tokens[at + 1]
            at += 2
        else:
            return name.removeprefix("this->")
