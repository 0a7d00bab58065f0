"""Products with a triangle or with operands that are expressions, and eliminations."""

from dataclasses import dataclass
from random import Random

from tests.differential.batches import Batch
from tests.differential.statements import _Statements
from tests.differential.tree import node
from tests.differential.variables import COLUMNS

_EDGES = ("j = 0; j <= i; j++", "j = 0; j < i; j++", "j = i; j < n; j++", "j = i + 1; j < n; j++")
_ODD_EDGES = ("j = i; j >= 0; j--", "j = 0; j <= i + 1; j++", "j = 1; j <= i; j++")


@dataclass(frozen=True)
class DenseBatch(Batch):
    def functions(self):
        seeds = (Random(f"{self.name} {n}") for n in range(self.count))
        return [_Dense(seed, self.setting).function() for seed in seeds]


class _Dense(_Statements):
    def _surrounded(self, scope):
        if self.declarations:  # a second nest would read rounded results
            return node("")
        self.size = "int"
        self.bound("n"), self.bound("m")
        kinds = {self._triangle: 3, self._formed: 3, self._softmax: 1, self._elimination: 4}
        kind = self.pick(kinds)
        return node(kind(), feature=kind.__name__[1:], marks=("sums", "divides"))

    def _near(self, usual, *misses):
        return self.one_of(*misses) if self.rarely(0.08) else usual

    def _matrix(self, name, role="INPUT", type=None):
        """What gives an element for one subscript or two, in either layout."""
        type = type or self.real
        memory = f'({type} *)array_input("{name}", KIND({type}), 1, {role}, 1)'
        self.declare(name, parameter=f"{type} *{name}", argument=memory)
        order = self.one_of(1, 1, -1)
        return lambda *at: f"{name}[{f' * {COLUMNS} + '.join(f'({i})' for i in at[::order])}]"

    def _summed(self, loops, target, term, inner):
        """The loops in any legal order, or with an accumulator around the inner one."""
        factor = self.parameter(True)
        scaled = self.one_of("{}", "{}", f"{{}} * {factor}", f"{factor} * ({{}})")
        if self.chance(0.5) or f"({inner[0]}" in target:
            listed = [*loops, inner] if "i" in inner[4:] or self.chance(0.5) else [inner, *loops]
            heads = " ".join(f"for (int {each})" for each in listed)
            return f"{heads} {target} {self.one_of('+=', '-=')} «{scaled.format(term)}»;"
        heads = " ".join(f"for (int {each})" for each in loops)
        total = f"{self.real} sum = 0;\nfor (int {inner}) sum += «{term}»;"
        return f"{heads} {{\n{total}\n{target} = «{scaled.format('sum')}»;\n}}"

    def _triangle(self):
        c, a, b = self._matrix("yc", "OUTPUT"), self._matrix("xa"), self._matrix("xb")
        edge, rows = self._near(self.one_of(*_EDGES), *_ODD_EDGES), "i = 0; i < n; i++"
        batch = ["h = 0; h < 2; h++"] * self.chance(0.5)
        depth, k = "k = 0; k < m && k < 8; k++", "k + h * 8" if batch else "k"
        if self.chance(0.4) and not batch:
            return self._summed([rows, edge], c("i", "j"), f"{a('i', 'k')} * {b('j', 'k')}", depth)
        if self.chance(0.5):
            term = f"{a('i', 'j')} * {b(self._near('j', 'i'), k)}"
            return self._summed([*batch, rows, depth], c("i", k), term, edge)
        return self._summed([rows, *batch, edge], c("j", k), f"{a('i', 'j')} * {b('i', k)}", depth)

    def _formed(self):
        c, x, mean = self._matrix("yc", "OUTPUT"), self._matrix("xa"), self._matrix("xb")

        def operand(i):
            near = self._near(i, "i", "j", "k")
            forms = f"({x('k', i)} - {mean(near)})", f"({mean('k')} * {x('k', i)})", x("k", i)
            return self.one_of(*forms, f"({x(i, 'k')} > 0 ? {x(i, 'k')} : {near})")

        loops = ["i = 0; i < n; i++", self.one_of("j = 0; j < n; j++", self.one_of(*_EDGES))]
        term = f"{operand('i')} * {operand('j')}"
        return self._summed(loops, c("i", "j"), term, "k = 0; k < m; k++")

    def _softmax(self):
        y, p, d = self._matrix("yc", "OUTPUT"), self._matrix("xa"), self._matrix("xb")
        target, other = self.one_of("ij", "ji")
        entry = f"{p('i')} * ((i == j ? {self._near(1, 2)} : 0) - {p(self._near('j', 'i'))})"
        loops = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
        return f"{loops} {y(target)} += «{entry} * {d(self._near(other, target))}»;"

    def _elimination(self):
        self.real = "double"
        a, b = self._matrix("ya", "OUTPUT"), self._matrix("yb", "OUTPUT")
        order, steps = self._matrix("q", "OUTPUT", "int"), self.result(False, 0, "int").name
        wins, column = self.one_of(">", ">="), self._near("k", "0")
        found, top = f"fabs({a('i', column)})", self._near("k", "k + 1")
        search = self.one_of(
            f"for (int i = k + 1; i < n; i++) if ({found} {wins} fabs({a('p', column)})) p = i;",
            f"double best = {self._near(0, 1)};\nfor (int i = {top}; i < n; i++)"
            f" if ({found} {wins} best) {{ best = {found}; p = i; }}",
        )
        tested = self._near(a("p", "k"), a("k", "k"), a("n - 1", "k"))
        check = f"if (fabs({tested}) {self.one_of('== 0', '< 1e-9', '<= 0.75')}) break;"
        swap = f"double t = {a('k', 'j')}; {a('k', 'j')} = {a('p', 'j')}; {a('p', 'j')} = t;"
        first = self._near(self.one_of("0", "k"), "k + 1")
        exchange = f"for (int j = {first}; j < n; j++) {{ {swap} }}"
        exchange += f"\ndouble u = {b('k')}; {b('k')} = {b('p')}; {b('p')} = u;"
        when = self._near(self.one_of("", "if (p != k) "), "if (p > k + 1) ")
        start = self._near(self.one_of("k + 1", "k + 1", "k"), "k + 2")
        kept = self._near(self.one_of("", f"{a('i', 'k')} = «f»;"), f"{a('i', 'n - 1')} += 1;")
        return f"""for (int k = 0; k < n; k++) {{
int p = k;
{search}
{check}
{order("k")} = p;
{when}{{
{exchange}
}}
{steps}++;
for (int i = k + 1; i < n; i++) {{
double f = {a("i", "k")} / {a("k", "k")};
for (int j = {start}; j < n; j++) {a("i", "j")} -= «f * {a("k", "j")}»;
{b("i")} -= «f * {b("k")}»;
{kept}
}}
}}"""
