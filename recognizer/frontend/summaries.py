"""The summaries of a file's functions, and of the functions in its headers that those reach.

They come straight from the syntax tree. That is quicker than lowering, and shows what the IR leaves
out: constructors, member initializers and the identity of a function that is only declared.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from recognizer.frontend import libclang, sizes, templates
from recognizer.frontend.functions import CONTAINERS, FUNCTIONS
from recognizer.frontend.libclang import Cursor, children, kind, operands, referenced
from recognizer.frontend.sizes import bare, function_name, named, size_of, symbol_of
from recognizer.ir.summary import FORWARDED, Formula, LoopSummary, Repeats, Size, Summary, Symbol

_LOOPS = {"FOR_STMT", "WHILE_STMT", "DO_STMT", "CXX_FOR_RANGE_STMT"}
_SETS_LENGTH = {"resize", "assign", "operator="}
_ADDS_ELEMENTS = {"push_back", "emplace_back", "insert", "emplace", "swap"}
_ANY_NUMBER_OF_TIMES = Repeats((None,))
_ARGC = Formula("max", (2, Formula("setting")))
"""A command line is usually short."""
_DEEPEST = 400
"""Of the syntax tree. What lies below is left out."""


def summaries(top_level: Sequence[Cursor], path: str, cxx: bool) -> tuple[Summary, ...]:
    declarations = list(_declarations(top_level))
    outside = _Walk()
    for each in declarations:
        if kind(each) in ("VAR_DECL", "FIELD_DECL"):
            outside.visit(each)
    found = [outside.summary("", path, 0, 0, is_main=False, is_public=False)]
    own = (each for each in declarations if kind(each) in FUNCTIONS and each.is_definition())
    waiting = [each for each in own if libclang.place_of(each)[0] == path]
    waiting = [each for each in waiting if not (cxx and templates.is_pattern(each))]
    waiting += outside.callees
    seen = set[str]()
    while waiting:
        function = waiting.pop().get_definition()
        if function is not None and function_name(function) not in seen:
            seen.add(function_name(function))
            found.append(_summary(function, walk := _Walk(function_name(function))))
            waiting += walk.callees
    return tuple(found)


def _declarations(cursors: Sequence[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        yield from _declarations(children(cursor)) if kind(cursor) in CONTAINERS else [cursor]


def _summary(function: Cursor, walk: "_Walk") -> Summary:
    for at, parameter in enumerate(function.get_arguments()):
        if symbol := symbol_of(parameter):
            walk.flows.append((symbol, Symbol("argument", walk.name, at)))
            walk.flows += [(Symbol("argument", walk.name, at), symbol)] * _may_resize(parameter)
            walk.flows += [(symbol, FORWARDED)] * (kind(function) == "CONSTRUCTOR")
    if function.is_virtual_method():
        walk.escapes(function)
    walk.returns_size = sizes.is_size_type(function.result_type)
    walk.visit(function)
    libclang.forget_children(function)
    (file, start), (_, end) = libclang.start_of(function), libclang.end_of(function)
    is_main, is_public = function.spelling == "main", function.linkage.name == "EXTERNAL"
    walk.flows += [(Symbol("argument", walk.name, 0), _ARGC)] * is_main
    return walk.summary(walk.name, file, start, end, is_main, is_public)


@dataclass
class _OpenLoop:
    """A loop that the walk is inside."""

    trips: Size
    counter: Symbol | None
    views: set[int] = field(default_factory=set)
    """The pointers, references and objects that are declared in it, by their cursors' hashes."""


@dataclass
class _Walk:
    name: str = ""
    returns_size: bool = False
    flows: list[tuple[Symbol, Size]] = field(default_factory=list)
    calls: list[tuple[str, Repeats]] = field(default_factory=list)
    loops: list[LoopSummary] = field(default_factory=list)
    callees: list[Cursor] = field(default_factory=list)
    _around: list[_OpenLoop] = field(default_factory=list)
    _called: Cursor | None = None
    """The function of the innermost call, whose name there does not take its address."""
    _depth: int = 0

    def summary(
        self, name: str, file: str, start: int, end: int, is_main: bool, is_public: bool
    ) -> Summary:
        flows, calls = tuple(dict.fromkeys(self.flows)), tuple(dict.fromkeys(self.calls))
        file = os.path.realpath(file)
        return Summary(name, file, start, end, is_main, is_public, flows, calls, tuple(self.loops))

    def escapes(self, function: Cursor) -> None:
        """The function may be called through a pointer, at any time and with anything."""
        name, count = function_name(function), len(list(function.get_arguments()))
        self.flows += [(Symbol("argument", name, at), None) for at in range(count)]
        self.calls.append((name, _ANY_NUMBER_OF_TIMES))
        self.callees.append(function)

    def visit(self, cursor: Cursor, before: Cursor | None = None) -> None:
        """`before` is its previous sibling."""
        what, called = kind(cursor), self._called
        if what in _LOOPS or what == "LAMBDA_EXPR":
            self._loop(cursor, before)
            return
        if before is not None and kind(before) == "MEMBER_REF" and libclang.is_expression(cursor):
            self._assign(symbol_of(referenced(before)), cursor)  # `rows_(n)`, or `.rows = n`
        self._note(what, cursor)
        self._visit_children(cursor)
        self._called = called

    def _visit_children(self, cursor: Cursor) -> None:
        self._depth += 1
        for before, child in pairwise([None, *children(cursor)]) if self._depth < _DEEPEST else ():
            self.visit(child, before)
        self._depth -= 1

    def _note(self, what: str, cursor: Cursor) -> None:
        match what:
            case "VAR_DECL" | "FIELD_DECL" if operands(cursor):
                self._assign(symbol_of(cursor), operands(cursor)[-1])
                if self._around and not sizes.is_number(cursor):
                    self._around[-1].views.add(cursor.hash)
            case "BINARY_OPERATOR" if libclang.binary_operator(cursor) == "=":
                self._assign(named(operands(cursor)[0]), operands(cursor)[1])
            case "COMPOUND_ASSIGNMENT_OPERATOR":
                if libclang.binary_operator(cursor) in ("+=", "*=", "<<=", "|="):
                    self._grows(operands(cursor)[0])
            case "UNARY_OPERATOR":
                if libclang.unary_operator(cursor) in ("++", "post++", "address"):
                    self._grows(operands(cursor)[0])
            case "INIT_LIST_EXPR" if libclang.type_kind(cursor.type.get_canonical()) == "RECORD":
                fields = cursor.type.get_canonical().get_fields()
                for member, value in zip(fields, operands(cursor), strict=False):
                    if [kind(each) for each in children(value)[:1]] != ["MEMBER_REF"]:
                        self._assign(symbol_of(member), value)
            case "RETURN_STMT" if self.returns_size and operands(cursor):
                self._assign(Symbol("result", self.name), operands(cursor)[0])
            case "CALL_EXPR" if _is_function(callee := referenced(cursor)):
                self._called = callee
                self._call(cursor, callee)
            case "DECL_REF_EXPR" if _is_function(function := referenced(cursor)):
                if function is not self._called and not libclang.in_system_header(function):
                    self.escapes(function)

    def _assign(self, symbol: Symbol | None, value: Cursor) -> None:
        if symbol:
            self.flows.append((symbol, size_of(value)))

    def _grows(self, place: Cursor) -> None:
        """A counter is bounded by its loop's test. Anything else may become any number."""
        symbol = named(place)
        if symbol and all(each.counter != symbol for each in self._around):
            self.flows.append((symbol, None))

    def _loop(self, loop: Cursor, before: Cursor | None) -> None:
        """A lambda counts as a loop, since it may be called any number of times."""
        counter, limit = None, sizes.limit_of(loop)
        if kind(loop) == "DO_STMT" and libclang.evaluate(children(loop)[-1]) == 0:
            limit = 1
        if kind(loop) == "FOR_STMT" and (counter := sizes.counter_of(loop)):
            self.flows.append((counter, limit))
        previous = sizes.counter_of(before) if before and kind(before) in _LOOPS else None
        is_remainder = bool(
            previous and previous == sizes.counter_of(loop) and not sizes.has_start(loop)
        )
        start = libclang.start_of(loop)[1]
        self.loops.append(LoopSummary(start, self._repeats([loop]), is_remainder))
        self._around.append(_OpenLoop(Formula("trips", (limit,)), counter))
        self._visit_children(loop)
        self._around.pop()

    def _repeats(self, data: Sequence[Cursor]) -> Repeats:
        """A loop slices the data if they mention its counter, or a view that it declares."""
        used = [each for part in data if self._around for each in libclang.named_within(part)]
        symbols, hashes = set(map(symbol_of, used)) - {None}, {each.hash for each in used}
        slicing = (each for each in self._around if each.counter in symbols or each.views & hashes)
        return Repeats(*(tuple(each.trips for each in loops) for loops in (self._around, slicing)))

    def _call(self, call: Cursor, callee: Cursor) -> None:
        args, parameters = list(call.get_arguments()), list(callee.get_arguments())
        owner = []
        if kind(callee) == "CXX_METHOD" and operands(call):  # an operator lists its object first
            is_listed = len(args) > len(parameters)
            owner = [args.pop(0)] if is_listed else operands(bare(operands(call)[0]))[:1]
        name = function_name(callee)
        is_followed = not libclang.in_system_header(callee) and not callee.is_virtual_method()
        for at, (arg, parameter) in enumerate(zip(args, parameters, strict=False)):
            if is_followed and _may_resize(parameter) and (container := named(arg)):
                self.flows.append((container, Symbol("argument", name, at)))
            elif _may_change(parameter):
                self._grows(arg)
        if libclang.in_system_header(callee):
            self._standard_call(callee.spelling, next(map(named, owner), None), args)
            return
        for at, arg in enumerate(args):
            if sizes.is_size_type(arg.type):
                self._assign(Symbol("argument", name, at), arg)
            elif sizes.points_to_numbers(arg.type):
                self.flows.append((Symbol("argument", name, at), sizes.length_of(arg)))
        data = [each for each in (*owner, *args) if self._around and not sizes.is_number(each)]
        self.calls.append((name, self._repeats(data)))
        self.callees.append(callee)

    def _standard_call(self, name: str, container: Symbol | None, args: list[Cursor]) -> None:
        if container and name in _SETS_LENGTH and args:
            self._assign(container, args[0])
        elif container and name in _ADDS_ELEMENTS:
            self.flows.append((container, None))
        for arg in args if name.startswith(("make_", "emplace")) else ():
            self._assign(FORWARDED if sizes.is_size_type(arg.type) else None, arg)
        for arg in args if "read" in name else ():  # `fread(&config, ...)` fills every field
            fields = bare(arg).type.get_canonical().get_pointee().get_fields()
            self.flows += [(symbol, None) for symbol in map(symbol_of, fields) if symbol]


def _is_function(declaration: Cursor | None) -> bool:
    return declaration is not None and kind(declaration) in FUNCTIONS


def _may_resize(parameter: Cursor) -> bool:
    """The caller's container then gets the lengths that the function gives this one."""
    return _may_change(parameter) and sizes.is_container(parameter.type)


def _may_change(parameter: Cursor) -> bool:
    """Whether it is a reference to an integer that is not const, as in `stream >> n`."""
    type = parameter.type.get_canonical()
    is_reference = libclang.type_kind(type) == "LVALUEREFERENCE"
    return is_reference and not type.get_pointee().is_const_qualified()
