"""C++'s value categories, which libclang does not give: is an expression an object or a copy?"""

from typing import Literal

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, is_of_an_instance, kind, operands, type_kind
from recognizer.frontend.types import is_reference
from recognizer.ir.expressions import ASSIGNMENTS

Category = Literal["object", "temporary", "unknown"]
CASTS = {"CSTYLE_CAST_EXPR", "CXX_FUNCTIONAL_CAST_EXPR", "CXX_STATIC_CAST_EXPR"}
CASTS |= {"CXX_REINTERPRET_CAST_EXPR", "CXX_CONST_CAST_EXPR"}
_VARIABLES = {"VAR_DECL", "PARM_DECL", "UNEXPOSED_DECL"}
_VALUES = {"CXX_THIS_EXPR", "CXX_UNARY_EXPR", "CXX_NEW_EXPR", "LAMBDA_EXPR", "GNU_NULL_EXPR"}
_VALUES |= {"INTEGER_LITERAL", "FLOATING_LITERAL", "CHARACTER_LITERAL", "CXX_BOOL_LITERAL_EXPR"}
_VALUES |= {"CXX_NULL_PTR_LITERAL_EXPR"}
_FUNCTIONS = {"FUNCTION_DECL", "CXX_METHOD", "CONVERSION_FUNCTION"}


def category(cursor: Cursor) -> Category:
    """What a reference would be bound to: an object that exists already, or a new one."""
    match kind(cursor), operands(cursor):
        case "PAREN_EXPR", [inner]:
            return category(inner)
        case "UNEXPOSED_EXPR" | "INIT_LIST_EXPR" as name, [inner]:
            if name == "INIT_LIST_EXPR" and type_kind(cursor.type.get_canonical()) == "RECORD":
                return "unknown"
            return category(inner) if _keeps_its_type(cursor, inner) else "temporary"
        case "INIT_LIST_EXPR" | "COMPOUND_LITERAL_EXPR", _:
            return "temporary"
        case "DECL_REF_EXPR" | "MEMBER_REF_EXPR", parts:
            return _of_name(libclang.referenced(cursor), parts)
        case "ARRAY_SUBSCRIPT_EXPR", [array, _]:
            whole = (
                operands(array)[0] if kind(array) == "UNEXPOSED_EXPR" and operands(array) else None
            )
            is_array = (
                whole is not None and type_kind(whole.type.get_canonical()) == "CONSTANTARRAY"
            )
            return category(whole) if is_array else "object"
        case "UNARY_OPERATOR", [inner]:
            op = libclang.unary_operator(cursor)
            if op in ("real", "imag", "extension"):
                return category(inner)
            return "object" if op in ("deref", "++", "--") else "temporary"
        case "BINARY_OPERATOR" | "COMPOUND_ASSIGNMENT_OPERATOR", [_, right]:
            op = libclang.binary_operator(cursor)
            if op == ",":
                return category(right)
            return "object" if op in ASSIGNMENTS or op in (".*", "->*") else "temporary"
        case "CONDITIONAL_OPERATOR", [_, *arms]:
            found = set(map(category, arms))
            return "unknown" if "unknown" in found else max(found, key="temporary".__eq__)
        case "CALL_EXPR", parts:
            return _of_call(libclang.referenced(cursor), parts)
        case name, [*_, _] if name in CASTS:
            return "object" if is_reference_cast(cursor) else "temporary"
        case name, _ if name in _VALUES:
            return "temporary"
    return "unknown"


def is_reference_cast(cursor: Cursor) -> bool:
    """A cast to a value reads its operand first, which shows as a conversion or a constructor."""
    inner = operands(cursor)[-1]
    while kind(inner) == "PAREN_EXPR":
        (inner,) = operands(inner)
    if cursor.type.get_canonical().is_const_qualified():  # no value of a scalar type is
        return True
    return kind(inner) not in ("UNEXPOSED_EXPR", "INIT_LIST_EXPR") and category(inner) == "object"


def binds_a_temporary(variable: Cursor) -> bool:
    """Whether it is a reference that only gives a name to a copy."""
    if kind(variable) != "VAR_DECL" or not is_reference(variable.type):
        return False
    initializer = libclang.initializer(variable)
    return initializer is not None and category(initializer) == "temporary"


def _keeps_its_type(conversion: Cursor, inner: Cursor) -> bool:
    """A class stays the same object as its base; any other change of type makes a new value."""
    new, old = (libclang.unqualified(each.type) for each in (conversion, inner))
    if type_kind(new) == type_kind(old) in ("RECORD", "CONSTANTARRAY"):
        return True
    if type_kind(new) == type_kind(old) == "POINTER":
        new, old = (libclang.unqualified(each.get_pointee()) for each in (new, old))
    return bool(new == old)


def _of_name(declaration: Cursor | None, owners: list[Cursor]) -> Category:
    what = kind(declaration)
    if declaration is not None and what == "FIELD_DECL":
        is_pointed_to = not owners or type_kind(owners[0].type.get_canonical()) == "POINTER"
        return "object" if is_pointed_to or is_reference(declaration.type) else category(owners[0])
    if what in _VARIABLES or what in _FUNCTIONS:
        return "object"
    return (
        "temporary" if what in ("ENUM_CONSTANT_DECL", "TEMPLATE_NON_TYPE_PARAMETER") else "unknown"
    )


def _of_call(callee: Cursor | None, parts: list[Cursor]) -> Category:
    what = kind(callee)
    if callee is None or what not in _FUNCTIONS:
        return "temporary" if what == "CONSTRUCTOR" else "unknown"
    if not is_reference(callee.result_type):
        return "temporary"
    if (
        what == "CXX_METHOD"
        and is_of_an_instance(callee)
        and callee.semantic_parent.spelling == "array"
    ):
        owners = operands(parts[0]) if kind(parts[0]) == "MEMBER_REF_EXPR" else parts
        if owners and type_kind(owners[0].type.get_canonical()) == "RECORD":
            return category(owners[0])  # the elements of a `std::array` are parts of it
    return "object"
