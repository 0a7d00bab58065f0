"""Calls through a function pointer, a `std::function` or a virtual function that give a number."""

import re

from recognizer.frontend import libclang
from recognizer.frontend.libclang import (
    ClangType,
    Cursor,
    children,
    kind,
    operands,
    referenced,
    type_kind,
)
from recognizer.ir.expressions import Dispatch

_WRAPPER = re.compile(r"std::(?:__\w+::)?function<")
_SCALARS = re.compile(r"FLOAT|(LONG)?DOUBLE|BOOL|ENUM|POINTER|[SU]?(CHAR\w*|SHORT|INT|(LONG)+)")


def signature_of(function: ClangType) -> str | None:
    """The type of a function from scalars to a real number, without `noexcept` and `const`."""
    type = function.get_canonical()
    if type_kind(type) != "FUNCTIONPROTO" or type.is_function_variadic():
        return None
    result, *parameters = (t.get_canonical() for t in (type.get_result(), *type.argument_types()))
    if type_kind(result) not in ("FLOAT", "DOUBLE", "LONGDOUBLE"):
        return None
    if not all(_SCALARS.fullmatch(type_kind(each)) or _is_view(each) for each in parameters):
        return None
    listed = ", ".join(libclang.unqualified(each).spelling for each in parameters)
    return f"{libclang.unqualified(result).spelling} ({listed})"


def _is_view(type: ClangType) -> bool:
    """Whether it is a constant reference to a real number."""
    return bool(re.fullmatch(r"const (float|double|long double) &", type.spelling))


def _references(function: ClangType) -> tuple[int, ...]:
    parameters = enumerate(function.get_canonical().argument_types(), 1)
    return tuple(at for at, each in parameters if _is_view(each.get_canonical()))


def through_pointer(call: Cursor) -> tuple[Cursor, Dispatch] | None:
    """The pointer of `f(x)` or `(*f)(x)`."""
    pointer = next(iter(operands(call)), None)
    while pointer is not None and _only_names_its_function(pointer):
        pointer = operands(pointer)[0]
    if pointer is None:
        return None
    # libclang gives a parameter that is written `double f(double)` that type, and not a pointer's.
    is_parameter = kind(pointer) == "DECL_REF_EXPR" and kind(referenced(pointer)) == "PARM_DECL"
    type = pointer.type.get_canonical()
    is_adjusted = is_parameter and _is_function(referenced(pointer))
    if type_kind(type) != "POINTER" and not is_adjusted:
        return None
    signature = signature_of(type := type if is_adjusted else type.get_pointee())
    return (pointer, Dispatch("pointer", signature, _references(type))) if signature else None


def _only_names_its_function(node: Cursor) -> bool:
    """Whether it is `*f`, or that in parentheses or as a pointer again."""
    if len(inner := operands(node)) != 1:
        return False
    if kind(node) == "UNARY_OPERATOR":
        return libclang.unary_operator(node) == "deref" and _is_function(node)
    return kind(node) in ("PAREN_EXPR", "UNEXPOSED_EXPR") and _is_function(inner[0])


def _is_function(node: Cursor) -> bool:
    return type_kind(node.type.get_canonical()) == "FUNCTIONPROTO"


def through_object(call: Cursor, method: Cursor) -> Dispatch | None:
    """For the call of a virtual function, or of a `std::function`."""
    owner, signature = method.semantic_parent, signature_of(method.type)
    if signature and method.spelling == "operator()" and _WRAPPER.match(owner.type.spelling):
        return Dispatch("wrapper", signature, _references(method.type))
    if not signature or not method.is_virtual_method():
        return None
    is_operator = len(list(call.get_arguments())) > len(list(method.get_arguments()))
    if not is_operator and not libclang.is_dynamic_call(call):
        return None  # as in `Base::f(x)`
    if not method.spelling.isidentifier() and method.spelling != "operator()":
        return None
    if sum(each.spelling == method.spelling for each in children(owner)) > 1:
        return None  # new code might pick another overload
    return Dispatch("virtual", virtual_signature(method), _references(method.type), owner.get_usr())


def virtual_signature(method: Cursor) -> str:
    """What a function shares with those that override it."""
    qualifiers = method.is_const_method(), method.type.get_ref_qualifier().name
    return f"{signature_of(method.type)} {qualifiers}"
