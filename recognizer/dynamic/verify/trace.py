"""A nest printed again, so that it notes each element that it uses, and that element's error."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from recognizer.base.reasons import Refused
from recognizer.dynamic.verify.bounds import EXACT, Bounds
from recognizer.dynamic.verify.labels import label_of, name_of
from recognizer.dynamic.verify.variables import set_by
from recognizer.ir.expressions import Counter, Element, Expr, Op, Variable
from recognizer.ir.nest import (
    UNDEFINED,
    Assign,
    Loop,
    Nest,
    Node,
    Opaque,
    Place,
    all_roots,
    assignments,
    is_expectation,
    nodes,
    variable_of,
)
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import UNARY, in_double, print_c, print_type
from recognizer.ir.traversal import map_children, map_poly, variables
from recognizer.ir.types import Type
from recognizer.transform.codegen.loop_bodies import BodyWriter, Names, declarations
from recognizer.transform.codegen.tree import Code
from recognizer.transform.legality.region import Region

_MOST_PLACES = 127
_Role = Literal["STORAGE", "LIVE", "DEAD", "TRACE_ONLY"]


@dataclass
class Places:
    """The arrays and variables of a region, numbered from 1."""

    numbers: dict[Hashable, int] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)

    def code(self, name: str, type: Type, role: _Role) -> str:
        if (name, type, role) not in self.numbers:
            if len(self.names) == _MOST_PLACES:
                raise Refused("too-complex", f"it has over {_MOST_PLACES} arrays and variables")
            self.names.append(name)
            self.numbers[name, type, role] = len(self.names)
        is_signed = type.kind == "integer" and type.signed
        kind = type.kind.upper() if type.is_floating else "SIGNED" if is_signed else "UNSIGNED"
        return f"{self.numbers[name, type, role]} | RECOGNIZE_{kind} | RECOGNIZE_{role}"


class Tracer(BodyWriter):
    """The trace stores to arrays in place. For a variable it uses a copy, called its mirror."""

    def __init__(
        self,
        nest: Nest,
        region: Region,
        mirrors: Mapping[str, str],
        escaping: frozenset[Variable],
        places: Places,
    ) -> None:
        used = variables(*all_roots(nest.body))
        taken = {*region.identifiers, *region.file.program.names().macros}
        super().__init__(Names(taken | {each.name for each in used}), self._renamed)
        self._nest, self._mirrors, self._places, self._escaping = nest, mirrors, places, escaping
        outside = sorted(
            {*set_by(region), *nest.induction_variables, *used} - nest.private, key=repr
        )
        self._outside = {each.name: each for each in outside if each.name in mirrors}
        self._own = {
            each: Variable(f"recognize_own{number}", each.type, 0)
            for number, each in enumerate(sorted(used & nest.private, key=repr))
        }
        self._made = {new.array for new in (nest.expansion, nest.padding) if new}
        self._body = (*(nest.padding.copy if nest.padding else ()), *nest.body)
        self._written = {name_of(statement.target) for statement, _ in assignments(self._body)}
        self._bounds = Bounds(self._renamed, self._located, self._is_written)

    def text(self) -> Code:
        for node, _ in nodes(self._body):
            if isinstance(node, Opaque):
                raise Refused(node.code, f"it cannot be run twice, as {node.detail}")
            if is_expectation(node):
                raise Refused("early-exit", "its pivots decide which statements run")
        body = self.code(self._body)
        declared = declarations(self.counters.values(), self._own, self._body)
        noted = [line for each in self._outside.values() for line in self._noted(each)]
        return [*declared, *self._made_arrays(), *noted, *body]

    def _made_arrays(self) -> Code:
        """Declares the temporary arrays that normalization has introduced."""
        lines, sizes = list[str](), list[Poly]()
        if padding := self._nest.padding:
            lines += [f"const long {name.name} = {print_c(size)};" for name, size in padding.sizes]
            sizes = [size for _, size in padding.sizes]
        elif expansion := self._nest.expansion:
            outermost = next(each for each in self._nest.body if isinstance(each, Loop))
            sizes = [outermost.trips, expansion.width]
        for array in self._made:
            type = print_type(array.type.pointee)
            size = f"{in_double(*sizes)} * sizeof({type})"
            lines.append(f"{type} *{array.name} = ({type} *)recognize_trial_scratch({size});")
        return lines

    def _noted(self, variable: Variable) -> Code:
        """Marks the mirror as an output, and the variable so that a write to it is not a stray."""
        mirror = Variable(self._mirrors[variable.name], variable.type, 0)
        error = self._bounds.exact(mirror) if variable.type.is_floating else EXACT
        lines = [f"recognize_store({self._located(variable, mirror.name)}, {error});"]
        if variable in self._escaping or variable.storage == "global":
            place = self._places.code(variable.name, variable.type, "TRACE_ONLY")
            lines.append(f"recognize_mark(&{variable.name}, sizeof {variable.name}, {place});")
        return lines

    def _node(self, node: Node) -> Code:
        lines = super()._node(node)
        match node:
            case Assign(_, Op(op)) if op == UNDEFINED:
                return lines
            case Assign(target, value) if target.type.is_scalar:
                error = self._bounds.of(value) if target.type.is_floating else EXACT
                form, subscripts = label_of(target)
                values = (f"(long)({print_c(map_poly(s, self._renamed))})" for s in subscripts)
                named = f"recognize_trial_name({', '.join([json.dumps(form), *values])});"
                return [f"if (recognize_store({self._located(target)}, {error})) {named}", *lines]
        return lines

    def _is_written(self, place: Place) -> bool:
        return name_of(place) in self._written

    def _located(self, place: Place, text: str | None = None) -> str:
        text = text or print_c(self._renamed(place), UNARY)
        base = place.address.base if isinstance(place, Element) else None
        role: _Role = "STORAGE"
        if variable_of(place) in self._own or base in self._made:
            role = "TRACE_ONLY"
        elif variable_of(place) in self._nest.scratch:
            role = "DEAD"
        elif isinstance(place, Variable):
            role = "LIVE" if place in self._nest.live else "DEAD"
        return f"&{text}, sizeof({text}), {self._places.code(name_of(place), place.type, role)}"

    def _renamed(self, node: Expr) -> Expr:
        match node:
            case Counter():
                return self.counters[node]
            case Variable() if node in self._own:
                return self._own[node]
            case Variable(name) if (
                name in self._outside and node not in self._nest.induction_variables
            ):
                return Variable(self._mirrors[name], node.type, 0)
        return map_children(node, self._renamed)
