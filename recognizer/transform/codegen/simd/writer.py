"""Prints loops with their pragmas for the vectorizer."""

from recognizer.ir.nest import Node, Place
from recognizer.ir.printing import describe, print_type
from recognizer.ir.traversal import known_value
from recognizer.transform.codegen.loop_bodies import BodyWriter
from recognizer.transform.codegen.simd.forms import Simd, Unrolled
from recognizer.transform.codegen.tree import Block, Code, Directive


class SimdWriter(BodyWriter):
    def _node(self, node: Node) -> Code:
        code = super()._node(node)
        if isinstance(node, Unrolled):
            return [Directive(f"#pragma GCC unroll {known_value(node.trips)}"), *code]
        if not isinstance(node, Simd):
            return code
        private = ", ".join(map(self._name, node.private))
        clauses, declared = [f"private({private})"] * bool(private), {}
        for total, operator in node.totals.items():
            name = operator if operator == "+" else f"recognize_{operator}"
            clauses.append(f"reduction({name}: {self._name(total)})")
            if operator != "+":
                declared[name, total.type] = _declared(name, operator, print_type(total.type))
        code = [Directive(" ".join(["#pragma omp simd", *clauses])), *code]
        return [Block([*declared.values(), *code])] if declared else code

    def _name(self, place: Place) -> str:
        return describe(self._rename(place))


def _declared(name: str, operator: str, type: str) -> Directive:
    """OpenMP's own `max` may drop a NaN, and need not start from minus infinity."""
    choice = f"omp_in {'>' if operator == 'max' else '<'} omp_out ? omp_in : omp_out"
    parts = f"reduction({name}: {type}: omp_out = {choice}) initializer(omp_priv = omp_orig)"
    return Directive(f"#pragma omp declare {parts}")
