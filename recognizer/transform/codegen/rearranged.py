"""What the schemes have in common: each leaves a plain parallel loop, and code around it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from recognizer.analysis.accesses import is_affine
from recognizer.analysis.paths import Use, uses_in
from recognizer.ir.expressions import Call, Counter, Element, Expr, Op, Variable
from recognizer.ir.nest import Body, Condition, Loop, all_roots, is_counted, loops_in, map_body
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import print_c, print_type
from recognizer.ir.traversal import counters, known_value, map_children, rewrite, variables
from recognizer.ir.types import LONG, Type, pointer_to
from recognizer.reasoner.facts import Facts
from recognizer.transform.codegen.guards import NO_MEMORY
from recognizer.transform.codegen.kernels.dialect import KEYWORDS
from recognizer.transform.codegen.kernels.scope import fixed_lengths
from recognizer.transform.codegen.loop_bodies import BodyWriter, Names, declarations
from recognizer.transform.codegen.replacement import Test
from recognizer.transform.codegen.tree import Block, Code, Declaration, Statement
from recognizer.transform.codegen.work import estimated_work
from recognizer.transform.legality.kinds import same_kinds
from recognizer.transform.legality.parallel_loops import Parallel
from recognizer.transform.legality.region import Region

LEAST_COST = 16
"""The operations from which an iteration costs more than what rearranging it adds."""
_USUAL_TRIPS = 16
_ONE_INSTRUCTION = re.compile(
    r"(std::)?(l*abs|fabs|fm(in|ax|a)|min|max|sqrt|floor|ceil|copysign)[fl]?"
)


@dataclass(frozen=True)
class Rearranged:
    loop: Parallel
    around: Callable[[Code], Code] = lambda code: code
    """The whole replacement, given the code that runs `loop`."""
    on_host: Code | None = None
    """If that code runs several times, `loop` in plain C, for when a device declines."""


@dataclass
class Surroundings:
    """Collects the variables and the tests of the code around a rearranged loop."""

    parallel: Parallel
    region: Region
    is_on_host: bool
    must_pay: bool
    """Whether to refuse what is unlikely to gain."""
    prelude: list[Statement] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    """They come last in the guard, and set the variables of the prelude."""
    conditions: list[Condition] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    """The new variables that the parallel loop reads."""
    _made: set[Variable] = field(default_factory=set)

    def variable(self, wanted: str, type: Type = LONG) -> Variable:
        made = Variable(self._names().of(wanted, wanted), type, 0)
        self._made.add(made)
        return made

    def size(self, wanted: str) -> Variable:
        """A variable that is set outside the parallel loop."""
        made = self.variable(wanted)
        self.prelude.append(Declaration(f"long {made.name} = 0;"))
        self.inputs.append(made.name)
        return made

    def array(self, wanted: str, type: Type, count: Poly) -> Callable[[Poly], Element]:
        """An array on the heap, as a function from an offset to its element."""
        made, name = self.variable(wanted, pointer_to(type)), print_type(type)
        self.prelude.append(Declaration(f"RECOGNIZE_TEMPORARY({name}, {made.name});"))
        self.inputs.append(made.name)
        self.test(f"RECOGNIZE_ALLOCATE({made.name}, {print_c(count)})", NO_MEMORY)
        return lambda offset: Element(offset + made, type)

    def test(self, text: str, otherwise: str) -> None:
        self.tests.append(Test(text, otherwise, commits=True))

    def loop(self, loop: Loop, own: Iterable[Variable] = ()) -> Parallel:
        """The loop that threads share in place of the original, with further private variables."""
        parallel, facts, added = self.parallel, self.parallel.facts, tuple(own)
        nest = replace(facts.nest, body=(loop,), private=facts.nest.private.union(added))
        return replace(
            parallel,
            facts=Facts(nest, self.region.function.name, budget=facts.budget),
            dimensions=(loop,),
            private=(*parallel.private, *added),
            uses=tuple(self._uses(uses_in((loop,)))),
            source=parallel,
            scheme=None,
        )

    def code(self, body: Body) -> Code:
        """Statements for the calling thread, in a block that declares their variables."""
        names, macros = self._names(), self.region.file.program.names().macros
        inside = sorted(variables(*all_roots(body)) & self.parallel.nest.private, key=repr)
        local: dict[Expr, Variable] = {v: replace(v, name=names.of(v, v.name)) for v in inside}
        self.conditions += [*fixed_lengths(inside), *same_kinds(body, macros)]

        def rename(node: Expr) -> Expr:
            if isinstance(node, Counter):
                return writer.counters[node]
            return local.get(node) or map_children(node, rename)

        writer = BodyWriter(names, rename)
        code = writer.code(body)
        declared = declarations(writer.counters.values(), local, body)
        return [Block([*declared, *code])] if declared else code

    def _uses(self, found: Sequence[Use]) -> Iterator[Use]:
        """Those of the new arrays, and those of the original's that the new loop may make."""
        bases = {use.place.address.base for use in found}
        written = {use.place for use in found if use.writes}
        for use in self.parallel.uses:
            if use.place in written or (not use.writes and use.place.address.base in bases):
                yield use
        yield from (use for use in found if use.place.address.base in self._made)

    def _names(self) -> Names:
        file, used = self.region.file, variables(*all_roots(self.parallel.nest.body))
        taken = {*file.project_identifiers, *file.program.names().macros, *KEYWORDS}
        return Names({*taken, *(each.name for each in used | self._made)})


def iteration_cost(body: Body, is_strict: bool) -> int:
    """Its operations. If it `is_strict`, a function that is one instruction counts as one."""

    def as_operator(node: Expr) -> Expr:
        if is_strict and isinstance(node, Call) and _ONE_INSTRUCTION.fullmatch(node.name):
            return Op("call", node.args, node.type)
        return node

    plain = map_body(body, lambda root: rewrite(root, as_operator))
    return estimated_work(plain, known_value, _USUAL_TRIPS)


def varies_in_length(loop: Loop) -> bool:
    """Whether its iterations differ much in length, as a triangle's rows do."""
    return any(
        not is_counted(each) or (loop.counter in counters(each.trips) and is_affine(each.trips))
        for each in loops_in(loop.body)
    )
