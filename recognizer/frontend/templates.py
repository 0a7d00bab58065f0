"""Templates are analysed through their instances, and an edit applies only to those.

Each instance has a constant test, such as `__is_same(T, double)`, that tells it from all others.
"""

from collections.abc import Iterator

from recognizer import text as lexer
from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, children, kind
from recognizer.frontend.scope import qualified_name

CLASS_TEMPLATES = {"CLASS_TEMPLATE", "CLASS_TEMPLATE_PARTIAL_SPECIALIZATION"}
_TYPE, _VALUE = "TEMPLATE_TYPE_PARAMETER", "TEMPLATE_NON_TYPE_PARAMETER"
_PARAMETERS = {_TYPE, _VALUE, "TEMPLATE_TEMPLATE_PARAMETER"}


def _parents(cursor: Cursor) -> Iterator[Cursor]:
    while (cursor := cursor.semantic_parent) is not None:
        yield cursor


def is_pattern(function: Cursor) -> bool:
    """Whether a definition, as written, depends on template parameters."""
    around = (*_parents(function), function.lexical_parent)
    return kind(function) == "FUNCTION_TEMPLATE" or any(kind(p) in CLASS_TEMPLATES for p in around)


def instance_test(function: Cursor) -> str | None:
    """None if the function is no instance, and "" if it cannot be told from the others."""
    pattern = libclang.template_of(function)
    written = pattern.get_definition() if pattern is not None else None
    if written is None or written.extent.end.offset != function.extent.end.offset:
        return None  # no template, or an explicit specialization with a text of its own
    tests = []
    owner = function.semantic_parent
    if any(kind(parent) in CLASS_TEMPLATES for parent in _parents(written)):
        # Within a class, its bare name means the instance at hand.
        tests.append(f"__is_same({owner.spelling}, {owner.type.get_canonical().spelling})")
    elif kind(written) != "FUNCTION_TEMPLATE":
        # A friend defined in a class template is known by its parameters.
        tests += _parameter_tests(function)
    if kind(written) == "FUNCTION_TEMPLATE":
        arguments = list(_argument_tests(function, written))
        if None in arguments:
            return ""
        tests += filter(None, arguments)
    return " && ".join(tests)


def _parameter_tests(function: Cursor) -> list[str]:
    named = (each for each in function.get_arguments() if each.spelling)
    return [f"__is_same(decltype({p.spelling}), {p.type.get_canonical().spelling})" for p in named]


def _argument_tests(function: Cursor, written: Cursor) -> Iterator[str | None]:
    count = function.get_num_template_arguments()
    if count < 0:
        # libclang gives no arguments for a member template; its parameters' types stand in.
        yield from (tests := _parameter_tests(function))
        used = " ".join(p.type.spelling for p in children(written) if kind(p) == "PARM_DECL")
        own = [p.spelling for p in children(written) if kind(p) in _PARAMETERS]
        if not tests or not all(name in lexer.identifiers(used.encode()) for name in own):
            yield None
        return
    declared = [part for part in children(written) if kind(part) in _PARAMETERS][-count:]
    for index, parameter in enumerate(declared):
        name, argument = parameter.spelling, libclang.template_argument_kind(function, index)
        if not name:
            continue
        if argument == "type" and name.isidentifier():
            type = function.get_template_argument_type(index).get_canonical()
            yield f"__is_same({name}, {type.spelling})"
        elif argument == "integer":
            yield f"(long){name} == {function.get_template_argument_value(index)}"
        else:
            yield None


def probes(patterns: list[Cursor]) -> bytes:
    """Code that instantiates for `double` and `float` those templates that take only a type."""
    uses = []
    for pattern in patterns:
        template = pattern if kind(pattern) == "FUNCTION_TEMPLATE" else pattern.semantic_parent
        parameters = [kind(part) for part in children(template) if kind(part) in _PARAMETERS]
        nested = any(kind(parent) in CLASS_TEMPLATES for parent in _parents(template))
        if nested or set(parameters) != {_TYPE} or kind(pattern) in ("CONSTRUCTOR", "DESTRUCTOR"):
            continue
        member = "" if template is pattern else f"::{pattern.spelling}"
        for type in ("double", "float"):
            arguments = ", ".join([type] * len(parameters))
            uses.append(f"{{ auto use = &{qualified_name(template)} <{arguments}>{member}; }}")
    body = "\n".join(dict.fromkeys(uses))
    return f"\n\nvoid recognize_probe() {{\n{body}\n}}\n".encode() if uses else b""
