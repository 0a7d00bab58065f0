"""A grammar of loops that are parallel only once they are rearranged, with near misses.

It has array reductions, searches, flags, scratch arrays, closures and loops with a sequential part.
"""

from random import Random

from tests.differential.batches import Batch
from tests.differential.subscripts import Subscripts
from tests.differential.tree import Function, node

_ORDERS = ("<", "<=", ">", ">=")


class ReductionsBatch(Batch):
    def functions(self):
        randoms = (Random(f"{self.name} {number}") for number in range(self.count))
        return [_Reductions(random, self.setting).function() for random in randoms]


class _Reductions(Subscripts):
    def function(self):
        self.data, self.size = self.one_of("double", "double", "float", "int"), "int"
        self.bound("n"), self.bound("m")
        steps = (
            f"for (int k = 0; k < 3; k++) v = v / 2 + k;\nreturn v{' & 63' * (self.data == 'int')};"
        )
        self.declare("slow@", above=f"static {self.data} slow@({self.data} v) {{\n{steps}\n}}")
        kinds = {self._histogram: 5, self._pairs: 3, self._search: 6, self._flags: 3}
        kinds |= {self._scratch: 5, self._closure: 3, self._sequential_part: 5}
        kind = self.pick(kinds)
        text = kind()
        marks = ("sums", "writes y") * (self.data != "int" and "«" in text)
        body = node(text, feature=kind.__name__.strip("_").replace("_", " "), marks=marks)
        return Function(body, (*self.declarations.values(),), self.random.getrandbits(24), False)

    def _kept(self, name, type, start):
        return self.declare(name, local=f"{type} {name} = {start};", at_end=f"KEEP({name});")

    def _over(self, count="n * m"):
        return self.one_of(
            *[f"for (int i = 0; i < {count}; i++)"] * 3,
            f"for (long i = {count} - 1; i >= 0; i--)",
            f"for (int i = 1; i < {count}; i += 2)",
        )

    def _histogram(self):
        keys = self.one_of("unsigned char", "int", "short")
        self._array("at", "N * M", keys, self.one_of("k * 5 % (M + 1)", "k % 2"))
        self._array("x", "N * M"), self._array("y", "M + 1"), self._array("w", "N * M")
        type = self.one_of("int", "int", "long", "unsigned", "unsigned char", "short")
        counts = self._array("q", "M + 1", type)
        if self.chance(0.3):
            kept = "for (int k = 0; k < 16; k++) KEEP(own[k]);"
            counts = self.declare("own", local=f"{type} own[16] = {{0}};", at_end=kept)
        bin = self.one_of(
            *["int b = at[i];"] * 2,
            "int b = at[i] & 1;",
            "int b = (int)(at[i] * 0.75);",
            "int b = at[i] - 1;\nif (b < 0 || b >= m) continue;",
            "int b = 0;\nfor (int k = 1; k < m; k++) if (w[k] < w[b] + x[i]) b = k;",
        )
        value = self.one_of("i", "at[i]", "-3", "(i & 3) - 2")
        counting = self.one_of(
            *("C[b]++;", "C[b]++;", "C[b] += V;", "C[b] -= V;", "C[b] |= V;", "C[b] &= V;"),
            *("C[b] ^= V;", "if (V > C[b]) C[b] = V;", "C[b] = C[b] < V ? C[b] : V;"),
        )
        counting = self._miss(counting, "C[b] = V;", "C[b] += C[0] & 1;", "C[b]++; C[0] |= 4;")
        counting = counting.replace("C", counts).replace("V", f"({value})")
        adding = self.one_of("y[b] += «x[i]»;", "y[b] -= «x[i] * w[i]»;", "y[b] += «slow@(x[i])»;")
        adding = self._miss(adding, "y[b] = x[i];", "y[b] = x[i] - y[b];")
        body = self.one_of(counting, counting, adding, f"{counting}\n{adding}")
        return f"{self._over()} {{\n{bin}\n{body}\n}}"

    def _pairs(self):
        self._array("x", "2 * N"), self._array("y", "2 * N")
        inner = self.one_of("int j = i + 1; j < n; j++", "int j = 0; j < i; j++")
        force, place = self.one_of(("y[{}]", "x[{}]"), ("y[2 * {} + 1]", "x[2 * {}]"))
        if self.chance(0.3):
            pair = self.pair(self.data)
            self.declare("p", parameter=f"{pair} *p", argument=f"({pair} *)y", local="(void)y;")
            force, place = "p[{}].w", "p[{}].u"
        skip = self.one_of("", "", "if (d > 1) continue;\n")
        total = self.one_of("", f"{self._kept('s', self.data, 1)} += «d»;\n")
        other = self._miss(f"{force.format('j')} -= «d»;", f"{force.format('j')} = d;")
        return f"""\
for (int i = 0; i < n; i++) for ({inner}) {{
{self.data} d = {place.format("i")} - {place.format("j")};
{skip}{total}{force.format("i")} += «d»;
{other}
}}"""

    def _search(self):
        self._array("x", "N * M"), self._array("w", "N * M"), self._array("q", "2", "int")
        self._kept("best", self.data, self.one_of(0, 1, -1, 3)), self._kept("at", "int", 0)
        self._kept("other", self.data, 7), self._kept("found", "int", 0)
        order, value = self.one_of(*_ORDERS), self.one_of("x[i]", "x[i] * w[i]", "slow@(x[i])")
        size = "abs" if self.data == "int" else "fabs"
        self.declare("abs", above="#include <stdlib.h>")
        test, key = self.one_of(
            *[(f"d {order} best", "best = d;")] * 3,
            (f"best {order} d", "best = d;"),
            (f"{size}(d) {order} {size}(best)", "best = d;"),
            (f"x[i] {order} x[at]", "at = i;"),
            (f"d {order} 1", "best = d;"),
        )
        test = self.one_of(test, test, f"w[i] > 0 && {test}", f"{test} && i % 3")
        test = self._miss(test, f"!({test})", f"!found || ({test})", f"({test}) && i > at + 1")
        options = ["at = i;" * ("at" not in key), "other = w[i];", "found = 1;", "q[1] = i;"]
        stores = [key, *self.random.sample(options, self.one_of(1, 2, 3))]
        stores += [self._miss("", "found++;", "other = best;", "q[i & 1] = 1;")]
        self.random.shuffle(stores)
        loops = self.one_of(
            *[self._over() + " {"] * 2,
            "for (int r = 0; r < n; r++) for (int c = r; c < m; c++) {\nint i = r * m + c;",
        )
        return f"{loops}\n{self.data} d = {value};\nif ({test}) {{\n{' '.join(stores)}\n}}\n}}"

    def _flags(self):
        self._array("x", "N * M"), self._array("at", "N * M", "int")
        types = "int", "int", "long", "unsigned", "unsigned char", "bool" if self.cxx else "_Bool"
        statements = []
        for name in ("s", "t")[: self.one_of(1, 2)]:
            self._kept(name, self.one_of(*types), self.one_of(0, 0, 1, 5, -1))
            test = self.one_of("x[i] > 2", "at[i] == 3", "x[i] != 99", "at[i] > 99")
            form = self.one_of(
                *("if (T) F = 1;", "if (T) F = 0;", "if (T) F = -1;", "F |= T;", "F &= T;"),
                *("F ^= at[i];", "F |= at[i] & 6;", "F &= at[i] | 9;", "F += T;", "if (T) F++;"),
                *("F = T || F;", "F = T && F;", "F = F || i == 5;", "if (i > 50) F = F && i < 60;"),
            )
            form = self._miss(form, "if (T) F = !F;", "if (T) F = 1; else if (i == 7) F = 2;")
            if self.chance(0.25):
                name = self._array("q", "2", "int") + self.one_of("[0]", "[1]")
            statements.append(form.replace("F", name).replace("T", f"({test})"))
        return f"{self._over()} {{\n" + "\n".join(statements) + "\n}"

    def _scratch(self):
        self._array("x", "N * M"), self._array("y", "N * M")
        inside = [f"{self.data} *t = ({self.data} *)calloc(m + 1, sizeof *t);\nBODY\nfree(t);"]
        inside += [f"std::vector<{self.data}> t(m + 1, 2);\nBODY"] * 2 * self.cxx
        frame = self.one_of(*inside) if self.chance(0.25) else "BODY"
        self.declare("calloc", above="#include <stdlib.h>")
        if frame == "BODY":
            self._array("t", "M + 1")
        row, every = "x[i * m + j]", self._miss("j = 0; j < m", "j = 1; j < m", "j = 0; j < m - 1")
        otherwise = self._miss("else t[j] = 1;", "")
        fill = self.one_of(
            f"for (int {every}; j++) t[j] = {row};",
            f"for (int {every}; j++) if ({row} > 0) t[j] = {row}; {otherwise}",
            f"t[0] = i;\nfor (int {every}; j++) t[j + 1] = t[j] / 2 + {row};",
            f"for (int {every}; j++) t[j] = j ? t[j - 1] / 2 : {row};\nif (i & 1) t[0] = 3;",
        )
        use = self._miss(self.one_of("m - 1 - j", "j", "0"), "j + 1", "m")
        skip = self.one_of("", "", "", "if (i % 3 == 1) continue;\n" * (frame == "BODY"))
        body = f"{skip}{fill}\nfor (int j = 0; j < m; j++) y[i * m + j] = t[{use}];"
        return f"{self._over('n')} {{\n{frame.replace('BODY', body)}\n}}"

    def _closure(self):
        self._array("y", "N * N"), self._kept("changed", "int", 0)
        element = "y[{} * n + {}]"
        if self.setting.target == "openmp" and self.chance(0.3):
            element = self._table("y", 2) + "[{}][{}]"
        own, first, second = (element.format(*each) for each in ("ij", "ik", "kj"))
        second = self._miss(second, element.format("j", "k"), element.format("(i / 2)", "j"))
        step = self.one_of(
            f"if ({first} + {second} < {own}) {own} = {first} / 2 + {second} / 2;",
            f"{own} = {own} < {first} - {second} ? {own} : ({first} - {second}) / 2;",
            f"if ({first} > 0 && {second} > 1) {own} = 2;",
            f"if (held + {second} < {own}) {own} = {second}, changed = 1;",
        )
        return f"""\
for (int k = 0; k < n; k++) {self._over("n")} {{
{self.data} held = {first};
for (int j = 0; j < n; j++) {step}
(void)held;
}}"""

    def _sequential_part(self):
        self._array("x", "N * M"), self._array("y", "N * M + 1"), self._array("w", "N * M")
        self._kept("s", self.data, 1)
        costly = self.one_of(
            f"{self.data} d = slow@(x[i]);",
            f"{self.data} d = 0;\nfor (int k = 0; k < m; k++) d = d / 2 + (x[i] < x[k]);",
            f"{self.data} d = 1;\nif (x[i] > 0) d = slow@(w[i]);",
            f"{self.data} d = w[i] = slow@(w[i]);",
        )
        costly = self._miss(costly, f"{self.data} d = slow@(s);", f"{self.data} d = slow@(y[i]);")
        sequential = self.one_of(
            *("y[i + 1] = y[i] + d;", "y[i] = s;\ns += d;", "y[i] = s = s / 2 + d;"),
            *("y[i + 1] = y[i] - slow@(d) * slow@(x[i]);", "if (d > s) s = d / 2; else y[i] = s;"),
            *("if (w[i] > 0) {\nd = slow@(d);\ns = d - s;\n}", "s = x[i] > 0 ? slow@(d) : s / 2;"),
            "d -= s;\ns = d / 2;\ny[i] = slow@(d);",
        )
        return f"{self._over()} {{\n{costly}\n{sequential}\n}}"
