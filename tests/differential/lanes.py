"""A grammar of matrix-vector products as people tune and configure them, and their near misses.

It has SIMD intrinsics and vector types, unrolled loops with each kind of remainder, sums that are
cleared after their use, conditionals in the nest, and nests inside macros.
"""

from tests.differential.tree import Function, node
from tests.differential.variables import Variables

FLAGS = ("-mavx2", "-mfma")


def generate(random, setting):
    return _Lanes(random, setting).function()


class _Lanes(Variables):
    def function(self):
        self.real, self.size = self.one_of("float", "double"), self.size.replace("count_t", "int")
        self.width = self.one_of(16, 16, 32) // (4 if self.real == "float" else 8)
        for name, role in (("xa", "INPUT"), ("xb", "INPUT"), ("y", "OUTPUT")):
            argument = f'({self.real} *)array_input("{name}", KIND({self.real}), 1, {role}, 1)'
            self.declare(name, parameter=f"{self.real} *{name}", argument=argument)
        self.bound("n"), self.bound("m")
        kinds = {self._dots: 6, self._axpys: 4, self._cleared: 2, self._switched: 2, self._macro: 2}
        body = self.pick(kinds if self.setting.calls_only else dict([*kinds.items()][2:]))()
        # This loop only tells the comparison how large the terms are.
        terms = "(void)(«xa[r * n + c] * xb[c]»), (void)(«xa[r * n + c] * xb[r]»);"
        template = f"for (int r = 0; r < (int)m; r++) for (int c = 0; c < (int)n; c++) {terms}\n$0"
        whole = node(template, body, marks=("sums", "writes y"))
        return Function(
            whole, tuple(self.declarations.values()), self.random.getrandbits(24), False
        )

    def _miss(self, right, *wrong):
        return self.one_of(*wrong) if self.rarely(0.05) else right

    def _op(self, name, *args):
        """An intrinsic, or what stands for it among gcc's operators."""
        if name in ("add", "mul") and self.chance(0.3):
            return f"({args[0]} {'+' if name == 'add' else '*'} {args[1]})"
        return f"_mm{self._bits}_{name}_p{'s' if self.real == 'float' else 'd'}({', '.join(args)})"

    @property
    def _bits(self):
        return "256" * (self.width * (4 if self.real == "float" else 8) == 32)

    @property
    def _vector(self):
        return f"__m{self._bits or 128}{'d' * (self.real == 'double')}"

    def _multiply_add(self, a, b, c):
        if self.chance(0.4):
            return self._op(self._miss("fmadd", "fnmadd", "fmsub"), a, b, c)
        product = self._op("mul", *self.random.sample([a, b], 2))
        return self._op(self._miss("add", "sub"), *self.random.sample([product, c], 2))

    def _unrolled(self, step, body, term):
        """A loop over `i` in steps, and what finishes it. `term` has `{}` for the subscript."""
        low, bits = self._miss(step - 1, step, step // 2), step.bit_length() - 1
        whole = self.one_of(f"(n & ~{low})", f"n - n % {step}", f"n / {step} * {step}")
        whole = self.one_of(whole, whole, f"(n >> {bits} << {bits})")
        test = self.one_of(f"i < {whole}", f"i + {step} <= n", f"i + {low} < n")
        left = range(self._miss(step - 1, step - 2), 0, -1)

        def cases(subscript):
            arms = (f"case {k}: {term(subscript(k))} {self._miss('', 'break;')}" for k in left)
            return f"switch ({self.one_of('n - i', f'n % {step}')}) {{\n" + "\n".join(arms) + "\n}"

        tails = [
            f"for (; i < n; i++) {term('i')}",
            f"for (i = {whole}{self._miss('', ' + 1')}; i < n; i++) {term('i')}",
            cases(lambda k: f"i + {k - 1}"),
            cases(lambda k: f"n - {k}"),
            "\n".join(f"if (i < n) {{ {term('i')} {self._miss('i++;', '')} }}" for _ in left),
            "\n".join(f"if (n - i >= {k}) {term(f'i + {k - 1}')}" for k in left),
            "\n".join(
                f"if (n & {k}) {{ {' '.join(term(f'i + {j}') for j in range(k))} i += {k}; }}"
                for k in (1 << bit for bit in reversed(range(bits)))
            ),
        ]
        loop = f"{self.size} i;\nfor (i = 0; {test}; i += {step}) {{\n{body}\n}}"
        return loop, self._miss(self.one_of(*tails[: 7 if step <= 8 else 2]), "")

    def _horizontal(self, v):
        """Statements that add the lanes of a vector to `s`."""
        lanes = [self._miss(each, 0, self.width - 1) for each in range(self.width)]
        store = f"{self.real} t[{self.width}]; {self._op('storeu', 't', v)};"
        union = f"union {{ {self._vector} all; {self.real} t[{self.width}]; }} u; u.all = {v};"
        pairs = f"{v} = {self._op('hadd', v, v)};" * (1 + (self.real == "float"))
        half = self.width // 2
        return self.one_of(
            f"{store} s += {' + '.join(f't[{each}]' for each in lanes)};",
            f"{store} for (int l = {self._miss(0, 1)}; l < {self.width}; l++) s += t[l];",
            f"{union} s += {' + '.join(f'u.t[{each}]' for each in lanes)};",
            f"s += {' + '.join(f'(({self.real} *)&{v})[{each}]' for each in lanes)};",
            f"{pairs} s += {v}[0]{f' + {v}[{self._miss(half, 1)}]' * bool(self._bits)};",
        )

    def _dots(self):
        sums = [f"v{number}" for number in range(self.one_of(1, 1, 2))]
        steps = (
            f"{v} = {self._multiply_add(*(self._load(p, at) for p in 'pq'), v)};"
            for at, v in enumerate(sums)
        )
        step = self.width * len(sums)
        loop, tail = self._unrolled(step, "\n".join(steps), lambda i: f"s += p[{i}] * q[{i}];")
        first = self._miss(self._op("setzero"), self._op("set1", "1"))
        starts = "".join(f"{self._vector} {v} = {first};\n" for v in sums)
        ends = [tail, *(f"{{ {self._horizontal(v)} }}" for v in sums)]
        self.random.shuffle(ends)
        body = "\n".join([f"{self.real} s = 0;", starts + loop, *ends, "return s;"])
        self._helper(self.real, f"const {self.real} *p", body)
        store = f"y[r] {self.one_of('=', '+=')} helper@(xa + r * n, xb, n);"
        return node(f"for ({self.size} r = 0; r < m; r++) {store}", feature="vector dot")

    def _load(self, pointer, copy):
        return self._op("loadu", f"{pointer} + i + {copy * self.width + self._miss(0, 1)}")

    def _axpys(self):
        copies = range(self.one_of(1, 1, 2))
        factor = self._miss(self._op("set1", "f"), self._op("setr", *"f0" * (self.width // 2)))
        values = (
            self._multiply_add(factor, self._load("q", c), self._load("p", c)) for c in copies
        )
        steps = [f"{self._vector} v{c} = {value};" for c, value in enumerate(values)]
        steps += (self._op("storeu", f"p + i + {c * self.width}", f"v{c}") + ";" for c in copies)
        step = self.width * len(copies)
        parts = self._unrolled(step, "\n".join(steps), lambda i: f"p[{i}] += f * q[{i}];")
        self._helper("void", f"{self.real} f, {self.real} *p", "\n".join(parts))
        call = f"helper@(xb[r], y, {self._miss('xa + r * n', 'y', 'y + 1')}, n);"
        marks = ("reads y",) * ("xa" not in call)
        loop = f"for ({self.size} r = 0; r < m; r++) {call}"
        return node(loop, feature="vector axpy", marks=marks)

    def _helper(self, result, first, body):
        parameters = f"{first}, const {self.real} *q, {self.size} n"
        self.declare("helper@", above=f"static {result} helper@({parameters}) {{\n{body}\n}}")

    def _product(self, before, after, term="xa[r * n + c] * xb[c]"):
        inner = f"for ({self.size} c = 0; c < n; c++) s += {term};"
        return f"for ({self.size} r = 0; r < m; r++) {{\n{before}\n{inner}\n{after}\n}}"

    def _cleared(self):
        start = self.one_of("0", "0", "0", "1", self.small("start", 0, 1))
        self.declare("s", local=f"{self.real} s = {start};", at_end="KEEP(s);" * self.chance(0.5))
        reset = self.one_of(*["s = 0;"] * 5, "s = 1;", "if (r != 2) s = 0;", "s = 0; s += xb[r];")
        skip = self._miss("", "if (r == 1) continue;", "if (r == 3) break;")
        nest = self._product("", f"y[r] = s;\n{skip}\n{reset}")
        twice = f"for (int time = 0; time < 2; time++) {{\n{nest}\ns += {self.one_of(0, 1)};\n}}"
        return node(twice if self.chance(0.2) else nest, feature="sum cleared after its use")

    def _switched(self):
        """SINGLE and LARGE may be defined in the second build."""
        test = self.one_of("ifdef SINGLE", "ifndef LARGE", "if defined(SINGLE) || LARGE > 0")
        one, other = self.random.sample(["", "s += 1;", "s *= 2;", "if (r == 1) continue;"], 2)
        choice = f"\n#{test}\n$0\n#else\n$1\n#endif\n"
        first, term = f"{self.real} s = 0;", "xa[r * n + c] * xb[c]"
        if self.chance(0.3):
            one, other, nest = (
                "xb[c]",
                "xb[0]",
                self._product(first, "y[r] = s;", f"xa[c] *{choice}"),
            )
        elif self.chance(0.3):
            one, other = "#pragma omp simd reduction(+: s)", ""
            nest = self._product(first + choice, "y[r] = s;", term)
        else:
            nest = self._product(first, f"{choice}y[r] = s;", term)
        return node(nest, one, other, feature="conditional in a nest")

    def _macro(self):
        self.declare("uses", local="int uses = 0;", at_end="KEEP(uses);")
        others = ["", "", "uses++;", "uses += (int)m;", "y[14] = 2;", "if (n > 9) break;"]
        nest = self._product(f"{self.real} s = 0;", "to[r] = s;").replace("\n", " ")
        parts = f"{self.one_of(*others)} {nest} {self.one_of(*others)}"
        braces = "do { %s } while (0)" if "break" in parts or self.chance(0.6) else "{ %s }"
        text = self.one_of(braces, braces, braces if "break" in parts else "%s") % parts
        self.declare("PRODUCT@", above=f"#define PRODUCT@(to) {text}")
        uses = "%s", "%s", "if (m != 3) %s", "switch (m) { case 3: break; default: %s }"
        return node(self.one_of(*uses) % "PRODUCT@(y);", feature="nest in a macro")
