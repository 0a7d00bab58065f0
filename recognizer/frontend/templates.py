"""Templates are analysed through their instances, and an edit applies only to those.

Each instance has a constant test, such as `__is_same(T, double)`, that tells it from all others.
"""

import re
from collections.abc import Iterator

from recognizer.frontend import libclang
from recognizer.frontend.libclang import Cursor, children, kind, parents, qualified_name

CLASS_TEMPLATES = {"CLASS_TEMPLATE", "CLASS_TEMPLATE_PARTIAL_SPECIALIZATION"}
_TYPE, _VALUE = "TEMPLATE_TYPE_PARAMETER", "TEMPLATE_NON_TYPE_PARAMETER"
_PARAMETERS = {_TYPE, _VALUE, "TEMPLATE_TEMPLATE_PARAMETER"}


def is_pattern(function: Cursor) -> bool:
    """Whether a definition, as written, depends on template parameters."""
    in_template = any(kind(each) in CLASS_TEMPLATES for each in _around(function))
    return kind(function) == "FUNCTION_TEMPLATE" or in_template


def _around(function: Cursor) -> list[Cursor]:
    """A friend belongs to a namespace, though a class may hold its text."""
    return [*parents(function), function.lexical_parent, *parents(function.lexical_parent)]


def pattern_of(instance: Cursor) -> Cursor | None:
    """The definition that it was made from. A member template is first made for its class."""
    pattern = libclang.template_of(instance)
    while pattern is not None and pattern.get_definition() is None:
        pattern = libclang.template_of(pattern)
    return None if pattern is None else pattern.get_definition()


def instance_test(function: Cursor) -> str | None:
    """None if the function is no instance, and "" if it cannot be told from the others."""
    written = pattern_of(function)
    if written is None or written.extent.end.offset != function.extent.end.offset:
        return None  # no template, or an explicit specialization with a text of its own
    tests: list[str | None] = []
    classes = [each for each in _around(written) if kind(each) in CLASS_TEMPLATES]
    own = _parameters(written) if kind(written) == "FUNCTION_TEMPLATE" else []
    taken = {each.spelling for template in (written, *classes) for each in _parameters(template)}
    if classes:
        # Within a class, its bare name means the instance at hand. A friend is written in one too.
        is_member = any(kind(each) in CLASS_TEMPLATES for each in parents(written))
        owner = function.semantic_parent if is_member else function.lexical_parent
        instance = _from_the_top(owner.type.get_canonical().spelling, taken)
        tests.append(f"__is_same({owner.spelling}, {instance})")
    if own:
        arguments = arguments_of(function)
        if not arguments:
            return ""
        for parameter, argument in zip(own[-len(arguments) :], arguments, strict=False):
            tests += _argument_tests(parameter, _from_the_top(argument, taken))
    return "" if None in tests else " && ".join(filter(None, tests))


def _parameters(template: Cursor) -> list[Cursor]:
    return [part for part in children(template) if kind(part) in _PARAMETERS]


def _from_the_top(text: str, taken: set[str]) -> str:
    """In `template <class Tag>`, the class `Tag` has to be called `::Tag`."""
    outermost = r"(?<![\w:'])[A-Za-z_]\w*"
    return re.sub(outermost, lambda name: " ::" * (name[0] in taken) + name[0], text).strip()


def arguments_of(function: Cursor) -> list[str]:
    """Those of a function template's instance, or none. A pack is one, in angle brackets."""
    text = libclang.heading(function)
    start = re.search(rf"(?<!\w){re.escape(function.spelling)}<", text)
    if start is None or not text.startswith("template<>"):
        return []
    found, depth = [""], 0
    for token in re.findall(r"'(?:\\.|[^'])+'|->|.", text[start.end() :]):
        depth += (token in ("<", "(", "[", "{")) - (token in (">", ")", "]", "}"))
        if depth < 0:
            return [each.strip() for each in found] if any(found) else []
        if token == "," and not depth:
            found.append("")
        else:
            found[-1] += token
    return []


def _argument_tests(parameter: Cursor, argument: str) -> Iterator[str | None]:
    name = parameter.spelling
    if not name:
        return  # so the body cannot depend on it
    if argument.startswith("<") or not name.isidentifier():
        yield None
    elif kind(parameter) == _TYPE:
        yield f"__is_same({name}, {argument})"
    elif kind(parameter) != _VALUE or re.search(r"[&*{.]", parameter.type.spelling + argument):
        yield None  # only types and integers can be compared
    else:
        if re.search(r"\bauto\b", parameter.type.spelling):
            yield f"__is_same(decltype({name}), decltype({argument}))"
        yield f"(long){name} == {'' if argument.lstrip('-').isdigit() else '(long)'}{argument}"


def probes(patterns: list[Cursor]) -> bytes:
    """Code that instantiates for `double` and `float` those templates that take only a type."""
    uses = []
    for pattern in patterns:
        template = pattern if kind(pattern) == "FUNCTION_TEMPLATE" else pattern.semantic_parent
        parameters = [kind(part) for part in _parameters(template)]
        nested = any(kind(parent) in CLASS_TEMPLATES for parent in parents(template))
        if nested or set(parameters) != {_TYPE} or kind(pattern) in ("CONSTRUCTOR", "DESTRUCTOR"):
            continue
        member = "" if template is pattern else f"::{pattern.spelling}"
        for type in ("double", "float"):
            arguments = ", ".join([type] * len(parameters))
            uses.append(f"{{ auto use = &{qualified_name(template)} <{arguments}>{member}; }}")
    body = "\n".join(dict.fromkeys(uses))
    return f"\n\nvoid recognize_probe() {{\n{body}\n}}\n".encode() if uses else b""
