"""A grammar of the loops that get vector lanes inside a parallel nest, with near misses.

The grid has `n` rows of `w` elements, where `w` lies on either side of the length that lanes need.
"""

import re
from random import Random

from tests.differential.batches import Batch
from tests.differential.tree import Function, node
from tests.differential.variables import Variables

_ROWS, _COLUMNS = "for (int i = 0; i < n; i++)", "for (int j = 0; j < w; j++)"
_SEARCHES = (
    "if (V > s) s = V;",
    "if (s >= V) s = V;",
    "s = V < s ? V : s;",
    "s = s > V ? s : V;",
    "s = fmax(s, V);",
    "if (V > s) { s = V; at = j; }",
    "if (V > s) s = -V;",
)
_BORDERS = (
    "V < 0 ? 0 : V >= N ? N - 1 : V",
    "V < 1 ? 0 : V > N - 2 ? N - 1 : V",
    "V >= N ? V - N : V < 0 ? V + N : V",
    "(V + N) % N",
    "(V + 2 * N) % N",
    "V < 0 || V == N || V > N ? 0 : V",
    "V <= 3 ? 0 : N <= V ? 0 : V",
)


class SimdBatch(Batch):
    def functions(self):
        randoms = (Random(f"{self.name} {number}") for number in range(self.count))
        return [_Simd(random, self.setting).function() for random in randoms]


class _Simd(Variables):
    def function(self):
        self.size, self.marks = "int", ()
        self.bound("n"), self.bound("m")
        self.declare("w", local=f"int w = m + {self.one_of(8, 8, 7, 0)};")
        for name, role in (("x", "INPUT"), ("y", "OUTPUT"), ("z", "OUTPUT")):
            argument = f'({self.real} *)array_input("{name}", KIND({self.real}), 1, {role}, 1)'
            self.declare(name, parameter=f"{self.real} *{name}", argument=argument)
        self.declare("total", local=f"{self.real} total = 1;", at_end="KEEP(total);")
        kinds = {self._row_sums: 3, self._row_search: 3, self._columns: 5, self._nearest: 2}
        kind = self.pick(kinds | {self._border: 6})
        text = kind()
        body = node(text, feature=kind.__name__.strip("_").replace("_", " "), marks=self.marks)
        return Function(body, (*self.declarations.values(),), self.random.getrandbits(24), False)

    def _miss(self, right, *wrong):
        return self.one_of(*wrong) if self.rarely(0.15) else right

    def _term(self, text):
        """Of a sum whose order may change."""
        self.marks = ("sums", "writes y")
        return f"«{text}»"

    def _row_sums(self):
        total = self.one_of("s", "s", "z[i]", "total")
        first = self.one_of("0", "0", "1", "i")
        store = self.one_of("", "", "y[i * w + j] = t;", "y[i * w + j] = x[j];")
        store = self._miss(store, "y[i * w + j + 1] = y[i * w + j];", "y[i * w] = t;", "z[i] *= 2;")
        add = f"{total} {self.one_of('+=', '-=')} {self._term('t * x[j]')};"
        inner = f"for (int j = {first}; j < w; j++) {{\nt = x[i * w + j];\n{add}\n{store}\n}}"
        end = self._miss("z[i] = s;", "z[i] = t;") if total == "s" else ""
        self.marks += ("repeats",) * ("*=" in store)
        return f"{_ROWS} {{\n{self.real} s = 0, t = 0;\n{inner}\n{end}\n}}"

    def _row_search(self):
        value = self.one_of("x[i * w + j]", "(x[i * w + j] * 0)", "(x[i * w + j] - x[j])")
        search = self.one_of(*_SEARCHES).replace("V", value)
        store = self._miss("", "y[i * w + j] += 1;", "y[i * w + j] = s;")
        start = f"{self.real} s = {self.one_of('x[i]', '0', '-9')};\nint at = 0;"
        return f"{_ROWS} {{\n{start}\n{_COLUMNS} {{ {search} {store} }}\nz[i] = s + at;\n}}"

    def _columns(self):
        """Blocks keep each sum's order. After a near miss, threads may share the sums instead."""
        steps = [
            "s += «x[i * w + j]»;",
            "y[i * w + j] = s;",
            "y[i * w + j] -= t;",
            "t = s; s = x[i * w + j] - t;",
            "if (x[i * w + j] > t) { t = x[i * w + j]; at = i; }",
            "z[j] += «y[i * w + j]»;",
            self._miss("t = x[i];", "y[i * w + j + 1] = s;", "z[i] = s;", "if (s > 2) break;"),
        ]
        rows = self._miss(_ROWS, "for (int i = 0; i < n && i < j; i++)")
        first, second = (" ".join(self.random.sample(steps, self.one_of(1, 2, 3))) for _ in "12")
        passes = f"{rows} {{ {first} }}\n" + f"t += 1;\n{rows} {{ {second} }}\n" * self.chance(0.4)
        end = self._miss("z[j] = s - t + at;", "z[j + 1] = z[j] + s;", "z[0] = s;")
        nest = f"{_COLUMNS} {{\n{self.real} s = 0, t = x[j];\nint at = 0;\n{passes}{end}\n}}"
        is_plain = not re.search(r"\+ 1\] =|z\[[0i]\]", nest)
        self.marks = () if is_plain else ("sums", "repeats")
        again = f"for (int h = 0; h < 2; h++) {{\n{nest.replace('z[', 'z[h * 40 + ')}\n}}"
        return nest if "y[" in nest or self.chance(0.5) else again.replace("h < 2", "h < m / 3")

    def _nearest(self):
        distance = "for (int d = 0; d < 3; d++) t += x[3 * j + d] * x[100 + 3 * i + d];"
        test = f"if (t {self.one_of('<', '<=')} s) {{ s = t; at = i; }}"
        inner = f"{_ROWS} {{\n{self.real} t = 0;\n{distance}\n{test}\n}}"
        return f"{_COLUMNS} {{\n{self.real} s = 5;\nint at = -1;\n{inner}\nz[j] = at;\n}}"

    def _border(self):
        reach = self.one_of("1", "2", self.small("reach", 0, 3))
        column = self.one_of(*_BORDERS).replace("V", "(j + k)").replace("N", "w")
        row = self.one_of("i", "(i < 1 ? 0 : i - 1)", "(i + k < 0 ? 0 : i + k < n ? i + k : i)")
        source = self._miss("x", "y")
        at_c = f"s += {source}[i * w + c];"
        add = self.one_of(
            f"s += {source}[{row} * w + ({column})];",
            f"s += {source}[{row} * w + j];",
            f"if (j + k >= 0 && j + k {self._miss('<', '<=')} w) s += {source}[i * w + j + k];",
            f"{{ int c = j + k; if (c < 0) c = 0; if (c >= w) c = w - 1; {at_c} }}",
            f"{{ int c = j + k; if (j < 3 || j == w - 1 || k > 1) c = j; {at_c} }}",
        )
        window = f"for (int k = -{reach}; k <= {reach}; k++) {add}"
        body = f"{{\n{self.real} s = 0;\n{window}\ny[i * w + j] = s;\n}}"
        return f"if (w > 3) {_ROWS} {_COLUMNS} {body}"
