"""A grammar of loops whose subscripts are clamped, wrapped, tested or loaded, with near misses.

It also has compressed rows, tables of rows, a skipped pivot, and rows that come from the row above.
Some arrays end just where the loop stops using them, so that a sanitizer sees a copy of too much.
"""

import re
from random import Random

from tests.differential.batches import Batch
from tests.differential.tree import Function, node
from tests.differential.variables import Variables

_GRID = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)"
_BORDERS = (
    "V < 0 ? 0 : V >= N ? N - 1 : V",
    "MIN@(MAX@(V, 0), N - 1)",
    "within@(V, N)",
    "(V + 2 * N) % N",
    "(V % N + N) % N",
    "V < 0 ? V + N : V >= N ? V - N : V",
    "V < 0 ? -V : V > N - 1 ? 2 * N - 2 - V : V",
    "V < 0 ? 0 : V > N ? N : V",
    "V & (N - 1)",
)
_FIXES = (
    "if (V < 0) V = 0;\nif (V >= N) V = N - 1;",
    "if (V < 0) V += N; else if (V > N - 1) V -= N;",
    "if (V < 0 || V >= N) continue;",
    "if (V < 1) V = 0;\nif (V > N) V = 1;",
    "while (V < 0) V += N;\nif (V >= N) continue;",
)
_HELPERS = {
    "MIN@": "#define MIN@(a, b) ((a) < (b) ? (a) : (b))",
    "MAX@": "#define MAX@(a, b) ((a) > (b) ? (a) : (b))",
    "within@": "static int within@(int v, int n) { if (v < 0) v = 0; return v < n ? v : n - 1; }",
}


class SubscriptsBatch(Batch):
    def functions(self):
        randoms = (Random(f"{self.name} {number}") for number in range(self.count))
        return [Subscripts(random, self.setting).function() for random in randoms]


class Subscripts(Variables):
    def function(self):
        self.data, self.size = self.one_of("double", "float", "int", "int"), "int"
        self.bound("n"), self.bound("m")
        for name, text in _HELPERS.items():
            self.declare(name, above=text)
        kinds = {self._border: 5, self._lookup: 4, self._sparse: 5, self._pivot: 2}
        kinds |= {self._row_above: 3, self._blocks: 2, self._unsigned: 2}
        kinds |= {self._tables: 4} if self.setting.target == "openmp" else {}
        kind = self.pick(kinds)
        text = kind()
        marks = ("sums", "writes y", "reads y") * (self.data != "int" and "«" in text)
        body = node(text, feature=kind.__name__.strip("_").replace("_", " "), marks=marks)
        return Function(body, (*self.declarations.values(),), self.random.getrandbits(24), False)

    def _array(self, name, used="", type=None, filled=""):
        """`used` is how many elements the loop needs, and `filled` the value of the kth."""
        type, role = type or self.data, "OUTPUT" if name == "y" else "INPUT"
        sizes = 'size_input("n", 0)', 'size_input("m", 0)'
        used, filled = (x.replace("N", sizes[0]).replace("M", sizes[1]) for x in (used, filled))
        skipped = f"LENGTH - ({used})" if used and self.chance(0.4) else self.one_of("0", "0", "20")
        memory = f'({type} *)array_input("{name}", KIND({type}), 1, {role}, 1)'
        before = f"{type} *{name} = {memory} + {skipped};"
        if filled:
            before += f"\nfor (int k = 0; k < {used}; k++) {name}[k] = {filled};"
        return self.declare(name, parameter=f"{type} *{name}", argument=name, before_call=before)

    def _miss(self, right, *wrong):
        return self.one_of(*wrong) if self.rarely(0.15) else right

    def _inside(self, name, value, size):
        """Statements that declare a subscript, and keep it within a size."""
        if self.chance(0.5):
            text = f"int {name} = " + self.one_of(*_BORDERS).replace("V", f"({value})") + ";"
        else:
            text = f"int {name} = {value};\n" + self.one_of(*_FIXES).replace("V", name)
        return re.sub(r"\bN\b", size, text)

    def _window(self, element):
        radius = self.one_of("1", "2", self.small("r", 0, 2))
        step = self.one_of("", "", "2 * ")
        return f"""\
{self.data} s = 0;
for (int p = -{radius}; p <= {radius}; p++) for (int q = -1; q <= {self.one_of(0, 1)}; q++) {{
{self._inside("u", f"i {self.one_of('+', '-')} p", "n")}
{self._inside("v", f"{step}j + q", "m")}
s += «{element}»;
}}"""

    def _border(self):
        self._array("x", "N * M"), self._array("y", "N * M")
        window = self._window(f"{self._miss('x', 'y')}[u * m + v]")
        return f"{_GRID} {{\n{window}\ny[i * m + j] = s;\n}}"

    def _unsigned(self):
        self._array("x", "N * M"), self._array("y", "N * M")
        type = self.one_of("unsigned", "size_t")
        up = self.one_of(
            "i ? i - 1 : h - 1", "i > 0 ? i - 1 : 0", "(i + h - 1) % h", "i - 1 < h ? i - 1 : i"
        )
        on = self.one_of("j + 1 < w ? j + 1 : 0", "j == w - 1 ? j : j + 1", "j != 1 ? j : j - 1")
        return f"""\
{type} h = n > 0 ? n : 0, w = m;
for ({type} i = 0; i < h; i++) for ({type} j = 0; j < w; j++) {{
{type} u = {up}, v = {on};
y[i * w + j] = x[u * w + j] - x[i * w + v];
}}"""

    def _lookup(self):
        type = self.one_of(
            "unsigned char", "signed char", "short", "int", "int", "unsigned", "long"
        )
        self._array("x", "M + 1"), self._array("y", "N"), self._array("w", "N")
        self._array("at", "N", type, self.one_of("k * 5 % (M + 1)", "k % 3 ? k % (M + 1) : -1"))
        value = self.one_of(
            *("x[at[i]]", "x[at[n - 1 - i]]", "x[at[i] & 7]", "x[m - at[i]]", "x[at[at[i] & 1]]"),
            *("at[i] >= 0 ? x[at[i]] : 1", "at[i] <= m && at[i] > 0 ? x[at[i] - 1] : 0"),
            *("i % 3 ? x[at[i]] : 0", "x[(at[i] * 2654435761u) >> 29]", "x[at[i] % (m + 1)]"),
            *("x[2 * at[i] + 1]", "m > 3 ? x[at[i]] : 2", "w[i] > 0 ? x[at[i]] : 0"),
            "x[(int)fmin(fmax(w[i], 0), 3)]",
        )
        return f"for (int i = 0; i < n; i++) y[i] = w[i] + ({value});"

    def _sparse(self):
        starts, columns = (self.one_of("int", "int", "int", "unsigned", "size_t") for _ in range(2))
        ascending = self.one_of("k * M / 2", "3 + k / 2 * 5", "0")
        self._array("start", "N + 1", starts, self._miss(ascending, "k * 7 % 11", "20 - k"))
        self._array("length", "N", "int", "k % 4 - 1")
        self._array("at", "100", columns, "k * 3 % (M + 1)")
        self._array("x", "M + 1"), self._array("y"), self._array("w")
        counter, end = self.one_of(starts, "int"), self._miss("start[i + 1]", "start[i] + 2")
        header, k = self.one_of(
            *[(f"{counter} k = start[i]; k < {end}; k++", "k")] * 3,
            ("int k = 0; k < length[i]; k++", self.one_of("start[i] + k", "4 * i + k")),
        )
        term = self.one_of(*[f"w[{k}] * x[at[{k}]]"] * 3, f"(int)at[{k}] != i ? x[at[{k}]] : 0")
        if self.chance(0.25):
            target = self._miss(f"y[{k}]", f"y[{k} + 1]", f"y[at[{k}]]", "y[i]")
            return f"for (int i = 0; i < n; i++) for ({header}) {target} = y[{k}] - ({term});"
        return f"""\
for (int i = 0; i < n; i++) {{
{self.data} s = 0;
for ({header}) s += «{term}»;
y[i] = s;
}}"""

    def _table(self, name, depth):
        """Its rows of 14 elements may be shuffled or repeated. A plane has 3 rows."""
        type, row = self.data, self._miss(self.one_of("k", "k * 5 % 18"), "k / 2", "k % 4")
        self._array(name)
        before = f"{type} *{name}2[18], **{name}3[6];\n"
        before += (
            f"for (int k = 0; k < 18; k++) {name}2[k] = {name} + ({row}) * {self._miss(14, 5)};\n"
        )
        before += f"for (int k = 0; k < 6; k++) {name}3[k] = {name}2 + {self._miss(3, 2)} * k;"
        table = f"{name}{depth}"
        return self.declare(
            table, parameter=f"{type} {'*' * depth}{table}", argument=table, before_call=before
        )

    def _tables(self):
        if self.chance(0.3):
            x, y = self._table("x", 2), self._table("y", 2)
            return f"{_GRID} {{\n{self._window(f'{self._miss(x, y)}[u][v]')}\n{y}[i][j] = s;\n}}"
        if self.chance(0.3):
            return self._pivot(self._table("y", 2) + "[{}][{}]")
        x, y = self._table("x", 3), self._table("y", 3)
        plane = self.one_of("i", "i + 1", "(i + 1) % n", "i ? i - 1 : 0", "2")
        value = f"{self._miss(x, y, y)}[{plane}][{self.one_of('j', '2 - j')}][k + 1]"
        test = self.one_of("", "", "if (i != 1) ", "if (k > 0) ", "if (j < m) ")
        return f"""\
for (int i = 0; i < (n < 5 ? n : 5); i++) for (int j = 0; j < 3; j++) for (int k = 0; k < m; k++)
{test}{y}[i][j][k] -= {value};"""

    def _pivot(self, element="y[{} * (n + 1) + {}]"):
        self._array("y", "N * (N + 1)"), self.small("p", 0, 3)
        others = "i != p", "p != i", "i < p || i > p", "i - p != 0", "!(i == p)", "i > p"
        test = self._miss(self.one_of(*others), "i != p + 1", "i >= p", "i != p || m > 2", "i != m")
        at = element.format
        return f"""\
for (int i = 0; i < n; i++) {{
if (!({test})) continue;
{self.data} f = {at("i", "p")};
for (int j = 0; j < n; j++) {at("i", "j")} = {at("i", "j")} - f + {at("p", "j")};
}}"""

    def _row_above(self):
        width = self.one_of("m", "(m + 2)", self.small("ld", 3, 16))
        self._array("y")
        above = self._miss(self.one_of("(i - 1)", "(i + 1)", "(i & 1 ? 0 : 1)"), "i", "(i / 2 * 2)")
        column = self.one_of("j - 1", "j + 1", "MAX@(j - 2, 0)", "MIN@(j + 1, m - 1)", "m - 1 - j")
        return f"""\
for (int i = 1; i < n; i++) {{
int o = {above};
for (int j = 1; j < m; j++)
y[i * {width} + j] = y[{self.one_of("o", above)} * {width} + {column}] - y[o * {width} + j];
}}"""

    def _blocks(self):
        self._array("y", "N * M"), self._array("at", "N * M", "int", "k * 5 % (M + 2) - 1")
        test = self._miss("b >= 0 && b < m", "b >= 0 && b <= m", "b < m")
        body = self.one_of(
            f"int b = at[i * m + j];\nif ({test}) y[i * m + b] = y[i * m + b] / 2 + j;",
            f"{self._inside('b', 'j + 1', 'm')}\ny[i * m + b] = y[i * m + j] + 1;",
            "y[i * m + at[j] + 1] = j - i;",
        )
        return f"{_GRID} {{\n{body}\n}}"
