"""Products with a formed vector, bilinear forms, and sums that are never stored as they are."""

from dataclasses import dataclass
from random import Random

from tests.differential.batches import Batch
from tests.differential.dense import _EDGES, _ODD_EDGES, _Dense
from tests.differential.tree import node

_ROWS = ("i = 0; i < m; i++", "i = m - 1; i >= 0; i--", "i = 1; i < m; i++")
_COLUMNS = ("k = 0; k < n; k++", "k = n - 1; k >= 0; k--")


@dataclass(frozen=True)
class VectorFormsBatch(Batch):
    def functions(self):
        seeds = (Random(f"{self.name} {n}") for n in range(self.count))
        return [_VectorForms(seed, self.setting).function() for seed in seeds]


class _VectorForms(_Dense):
    def _surrounded(self, scope):
        if self.declarations:  # a second nest would read rounded results
            return node("")
        self.size = "int"
        self.bound("n"), self.bound("m")
        kind = self.one_of(self._formed_vector, self._unstored, self._bilinear, self._both_halves)
        return node(kind(), feature=kind.__name__[1:], marks=("sums",))

    def _loops(self):
        return self.one_of(*_ROWS), self._near(self.one_of(*_COLUMNS), "k = 0; k < i; k++")

    def _term(self, may_be_plain=False):
        a, x, counts = self._matrix("xa"), self._matrix("xb"), self._matrix("p", type="int")
        other = x(self._near("k + 1", "i"))
        forms = [f"({x('k')} - {other})", counts("k"), f"({x('k')} > 0 ? {other} : k)"]
        factors = [a("i", "k"), self.one_of(*forms, *[x("k")] * 3 * may_be_plain)]
        return " * ".join(factors[:: self.one_of(1, -1)])

    def _formed_vector(self):
        y, (rows, columns) = self._matrix("yc", "OUTPUT"), self._loops()
        return self._summed([rows], y(self._near("i", "i / 2")), self._term(), columns)

    def _unstored(self):
        y, (rows, columns) = self._matrix("yc", "OUTPUT"), self._loops()
        total = self.result(True, 0).name
        use = self.one_of(
            f"{total} += «t * {y('i')}»;",
            f"{y('i')} += t; {y('i + 1')} -= t;",
            f"{total} += t; {y('i')} = {total};",
        )
        start = self._near("0", total)
        body = f"{self.real} t = {start};\nfor (int {columns}) t += «{self._term(True)}»;\n{use}"
        return f"for (int {rows}) {{\n{body}\n}}"

    def _bilinear(self):
        a, x = self._matrix("xa"), self._matrix("xb")
        total = self.one_of(self.result(True, 0).name, self._matrix("yc", "OUTPUT")("0"))
        factors = [x("i"), a("i", "k"), x(self._near("k", "i", "i + k"))]
        factors += [self.parameter(True)] * self.chance(0.3)
        self.random.shuffle(factors)
        heads = " ".join(f"for (int {each})" for each in self._loops())
        return f"{heads} {total} {self.one_of('+=', '-=')} «{' * '.join(factors)}»;"

    def _both_halves(self):
        c, a, weight = self._matrix("yc", "OUTPUT"), self._matrix("xa"), self._matrix("xb")
        edge = self._near(self.one_of(*_EDGES), *_ODD_EDGES)
        term = f"{self.one_of('', weight('k') + ' * ')}{a('i', 'k')} * {a('j', 'k')}"
        total = f"{self.real} t = 0;\nfor (int k = 0; k < m; k++) t += «{term}»;"
        uses = f"{c('i', 'j')} += t;\n{c('j', 'i')} {self.one_of('+=', '-=')} t;"
        return f"for (int i = 0; i < n; i++) for (int {edge}) {{\n{total}\n{uses}\n}}"
