"""From clang's integer expressions and loop headers to the sizes of a summary."""

from itertools import takewhile

from recognizer.frontend import libclang
from recognizer.frontend.categories import CASTS
from recognizer.frontend.declarations import place
from recognizer.frontend.libclang import ClangType, Cursor, children, kind, operands, referenced
from recognizer.ir.frozen import memoized
from recognizer.ir.summary import Formula, Size, Symbol, local_symbol, shared_symbol

_NAMES = {"DECL_REF_EXPR", "MEMBER_REF_EXPR"}
_TRANSPARENT = {"UNEXPOSED_EXPR", "PAREN_EXPR", *CASTS}
_INTEGERS = {"SHORT", "INT", "LONG", "LONGLONG", "USHORT", "UINT", "ULONG", "ULONGLONG"}
_CONTAINERS = ("std::vector<", "std::valarray<")
_PARSERS = {"atoi", "atol", "atoll", "strtol", "strtoul", "strtoll", "stoi", "stol", "stoul"}
_DEEPEST = 12


def _value_type(type: ClangType) -> ClangType:
    type = type.get_canonical()
    return type.get_pointee() if libclang.type_kind(type).endswith("REFERENCE") else type


def is_container(type: ClangType) -> bool:
    is_record = libclang.type_kind(type := _value_type(type)) == "RECORD"
    return is_record and type.spelling.removeprefix("const ").startswith(_CONTAINERS)


def is_size_type(type: ClangType) -> bool:
    return libclang.type_kind(_value_type(type)) in _INTEGERS or is_container(type)


def points_to_numbers(type: ClangType) -> bool:
    return libclang.type_kind(type.get_canonical().get_pointee()) in ("FLOAT", "DOUBLE")


def is_number(cursor: Cursor) -> bool:
    """Rather than a pointer, an array or an object, through which data may be reached."""
    type = _value_type(cursor.type)
    return libclang.type_kind(type) not in ("POINTER", "RECORD") and "[" not in type.spelling


@memoized
def symbol_of(declaration: Cursor) -> Symbol | None:
    """None unless it declares an integer, a container, or a parameter that takes an array."""
    what = kind(declaration)
    if what not in ("VAR_DECL", "PARM_DECL", "FIELD_DECL"):
        return None
    takes_array = what == "PARM_DECL" and points_to_numbers(declaration.type)
    if not takes_array and not is_size_type(declaration.type):
        return None
    if what == "FIELD_DECL":
        return shared_symbol(declaration.spelling, is_field=True)
    if what == "VAR_DECL" and declaration.linkage.name != "NO_LINKAGE":
        return shared_symbol(libclang.qualified_name(declaration), is_field=False)
    file, offset = place(declaration)
    return local_symbol(declaration.spelling, file, offset)


@memoized
def function_name(function: Cursor) -> str:
    return str(function.get_usr())


def bare(cursor: Cursor) -> Cursor:
    """The expression without its parentheses and conversions."""
    while kind(cursor) in _TRANSPARENT and operands(cursor):
        cursor = operands(cursor)[-1]
    return cursor


def named(cursor: Cursor) -> Symbol | None:
    """The symbol that an expression names, if it is no more than a name."""
    declaration = referenced(cursor) if kind(cursor := bare(cursor)) in _NAMES else None
    return None if declaration is None else symbol_of(declaration)


def size_of(cursor: Cursor, depth: int = 0) -> Size:
    """An upper bound of an integer, or of a container's length."""
    if isinstance(value := libclang.evaluate(cursor), int):
        return value
    cursor = bare(cursor)
    if depth > _DEEPEST or kind(cursor) in _NAMES:
        return named(cursor)

    def sizes(parts: list[Cursor]) -> tuple[Size, ...]:
        return tuple(size_of(each, depth + 1) for each in parts)

    match kind(cursor), operands(cursor):
        case "CONDITIONAL_OPERATOR", [_, *arms]:
            return Formula("max", sizes(arms))
        case "BINARY_OPERATOR", [_, _] as parts:
            return _binary(libclang.binary_operator(cursor), *sizes(parts))
        case "CALL_EXPR", _ if (callee := referenced(cursor)) is not None:
            if not libclang.in_system_header(callee):
                return Symbol("result", function_name(callee))
            return _standard_result(cursor, callee, sizes(list(cursor.get_arguments())[:2]))
    return None


def length_of(pointer: Cursor) -> Size:
    """Of the array that it points to, if it is all of one, or is a parameter."""
    type = bare(pointer).type.get_canonical()
    is_vector = libclang.type_kind(type) == "CONSTANTARRAY" and type.spelling.count("[") == 1
    # A length of one may stand for more, at the end of a struct.
    return type.element_count if is_vector and type.element_count > 1 else named(pointer)


def _binary(op: str, left: Size, right: Size) -> Size:
    match op, right:
        case "+" | "*" | "-" | "/" as plain, _:
            return Formula(plain, (left, right))
        case "<<" | ">>", int(bits) if 0 <= bits < 63:
            return Formula("*" if op == "<<" else "/", (left, 1 << bits))
        case "%", _:
            return Formula("min", (left, right))
        case "=" | ",", _:
            return right
    return None


def _standard_result(call: Cursor, callee: Cursor, args: tuple[Size, ...]) -> Size:
    match callee.spelling, args:
        case "size", () if operands(call):
            return next(map(named, operands(bare(operands(call)[0]))), None)
        case "min" | "max" as op, (_, _):
            return Formula(op, args)
        case "move", (value,):
            return value
        case name, _ if name in _PARSERS:
            return Formula("setting")
        case _ if kind(callee) == "CONSTRUCTOR" and is_container(call.type):
            return args[0] if args else 0
    return None


def counter_of(loop: Cursor) -> Symbol | None:
    """The integer on the left of its test."""
    test = _test_of(loop)
    return None if test is None else _first_name(operands(test)[0])


def _first_name(cursor: Cursor) -> Symbol | None:
    while kind(cursor := bare(cursor)) == "BINARY_OPERATOR":  # as in `i + 3 < n`
        cursor = operands(cursor)[0]
    return named(cursor)


def _test_of(loop: Cursor) -> Cursor | None:
    header = (each for each in children(loop)[:-1] if kind(each) == "BINARY_OPERATOR")
    for test in header:
        while libclang.binary_operator(test) == "&&":
            if kind(test := bare(operands(test)[0])) != "BINARY_OPERATOR":
                return None
        if libclang.binary_operator(test) in ("<", "<=", "!=", ">", ">="):
            return test
    return None


def has_start(loop: Cursor) -> bool:
    """Whether anything comes before the test in its header."""
    test = _test_of(loop)
    before = takewhile(lambda each: each is not test, children(loop)[:-1])
    return test is None or any(True for _ in before)


def limit_of(loop: Cursor) -> Size:
    """The most that the counter of a `for` reaches, or the length of the range that it visits."""
    if kind(loop) == "CXX_FOR_RANGE_STMT":
        return next(map(size_of, operands(loop)[:1]), None)
    if kind(loop) != "FOR_STMT" or (test := _test_of(loop)) is None:
        return None
    counts_down = libclang.binary_operator(test) in (">", ">=")
    limit = size_of(operands(test)[1])
    return counter_of(loop) if counts_down or limit == 0 else limit
