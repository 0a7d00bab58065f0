"""A grammar of loops over structs as values and over rows that are appended, with near misses."""

from tests.differential.tree import Function, node, sequence
from tests.differential.variables import Variables

_FIELDS = "uvw"


def generate(random, setting):
    return _Values(random, setting).function()


class _Values(Variables):
    def function(self):
        self.bound("n"), self.bound("m")
        self.real = self.pick({"double": 3, "float": 1, "real_t": 1})
        self._struct()
        for name, role in (("p", "OUTPUT"), ("q", "OUTPUT"), ("r", "INPUT")):
            argument = f'(V@ *)array_input("{name}", KIND({self.real}), 3, {role}, 1)'
            self.declare(name, parameter=f"V@ *{name}", argument=argument)
        if not self.setting.calls_only:
            body = self._loop()
        else:
            body = self._appending() if self.cxx and self.chance(0.6) else self._product()
        declarations = tuple(self.declarations.values())
        return Function(body, declarations, self.random.getrandbits(24), False)

    def _struct(self):
        """Three numbers, in one of the ways that a vector of space is written."""
        forms = [
            "members",
            "members",
            "array",
            "nested",
            *["class", "class", "standard"] * self.cxx,
        ]
        self.form, real = self.one_of(*forms), self.real
        inside = {
            "array": f"{real} e[3];",
            "nested": f"{real} u; struct {{ {real} v, w; }} rest;",
        }.get(self.form, f"{real} u, v, w;")
        text = f"typedef struct {{ {inside} }} V@;"
        if self.form == "standard":
            text = f"#include <array>\ntypedef std::array<{real}, 3> V@;"
        elif self.form == "class":
            starts = self.one_of(": u(a), v(b), w(c) {}", ": w(c), u(a) { v = b; }")
            starts = self.one_of(starts, starts, ": w(u), v(b), u(a + c) {}")
            copy = self.one_of("u(o.u), v(o.v)", "u(o.u), v(o.v)", "u(o.v), v(o.u)")
            text = f"""struct V@ {{ {inside}
                V@({real} a = 1, {real} b = 0, {real} c = 2) {starts}
                {f"V@(const V@ &o) : {copy}, w(o.w) {{}}" * self.chance(0.3)}
                V@ &operator+=(const V@ &o) {{ u += o.v; v += o.u; w += o.w; return *this; }} }};"""
        self.declare("V@", f"struct of {self.form}", text)

    def _part(self, whole, at=None):
        at = self.random.randrange(3) if at is None else at
        if self.form in ("array", "standard"):
            return f"{whole}{'.e' * (self.form == 'array')}[{at}]"
        return f"{whole}.{'rest.' * (self.form == 'nested' and at > 0)}{_FIELDS[at]}"

    def _listed(self, numbers):
        numbers = numbers[: self.one_of(3, 3, 3, 2)]
        if not self.cxx and self.form == "members" and self.chance(0.3):
            numbers = [f".{name} = {each}" for name, each in zip("vw", numbers, strict=False)]
        return f"{'V@' if self.cxx else '(V@)'}{{{', '.join(numbers)}}}"

    def _number(self, objects):
        one, other = (self._part(self.one_of(*objects)) for _ in range(2))
        return self.one_of(one, one, f"{one} + {other}", f"{one} * {other}", f"-{one}")

    def _helper(self):
        """A function of two structs that gives a third. It may change what it is given."""
        name = self.fresh("h") + "@"
        passing = [self.one_of("V@ ", *["const V@ &"] * self.cxx) for _ in "ab"]
        own = [each for each, way in zip("ab", passing, strict=True) if way == "V@ "]
        changed = self.one_of(*own, "") if own else ""
        first = f"{self._part(changed)} = {self._number('ab')};" if changed else ""
        made = self._listed([self._number("ab") for _ in range(3)])
        body = self.one_of(
            f"return {made};",
            f"V@ c = {made}; {self._part('c')} = {self._number('abc')}; return c;",
            f"if ({self._part('a')} > 0) return b; return {self.one_of('a', made)};",
        )
        head = f"static V@ {name}({passing[0]}a, {passing[1]}b)"
        return self.declare(name, above=f"{head} {{ {first} {body} }}")

    def _value(self, objects, depth=2):
        if not depth or self.chance(0.3):
            return self.one_of(*objects)
        one, other = (self._value(objects, depth - 1) for _ in range(2))
        form = self.pick({"call": 5, "list": 2, "choice": 1})
        if form == "call":
            return f"{self._helper()}({one}, {other})"
        if form == "list":
            return self._listed([self._number(objects) for _ in range(3)])
        return f"({self._number(objects)} > 0 ? {one} : {other})"

    def _statement(self, objects, targets):
        target, form = self.one_of(*targets), self.pick({"whole": 5, "part": 3, "other": 2})
        if form == "whole":
            return f"{target} = {self._value(objects)};"
        if form == "part":
            return f"{self._part(target)} = {self._number(objects)};"
        if self.form == "class":
            return f"{target} += {self._value(objects)};"
        if self.form in ("array", "standard"):
            source = self._part(self.one_of(*objects), "2 - k")
            return f"for (int k = 0; k < 3; k++) {self._part(target, 'k')} = {source};"
        store = f"{self._part('(*to)')} = {self._number(['from'])}; *to = from;"
        name = self.fresh("put") + "@"
        self.declare(name, above=f"static void {name}(V@ *to, V@ from) {{ {store} }}")
        return f"{name}(&{target}, {self._value(objects)});"

    def _loop(self):
        """`kept` is declared before the loop, which may read it before it sets it."""
        objects = ["p[i]", "r[i]", "r[i + 1]", self.one_of("q[i]", "q[i]", "q[i]", "q[i + 1]")]
        targets, first = ["p[i]", "q[i]"], []
        if self.chance(0.3):
            last = f'keep_real("kept", {self._part("kept")});' * self.chance(0.3)
            self.declare("kept", "outer struct", local="V@ kept = {1, 2, 3};", at_end=last)
            start = f"kept = {self._value(objects)};"
            first.append(self.one_of(start, start, f"{self._part('kept')} = 2;"))
            objects.append("kept"), targets.append("kept")
        if self.chance(0.6):
            is_reference = self.cxx and self.chance(0.3)
            first.append(f"{'const V@ &' if is_reference else 'V@ '}own = {self._value(objects)};")
            objects.append("own"), targets.extend(["own"] * (not is_reference))
        steps = [self._statement(objects, targets) for _ in range(self.one_of(1, 2, 3))]
        body = sequence([*steps, f"q[i] = {self._value(objects)};"])
        return node("for (int i = 0; i < n; i++) {\n" + "\n".join(first) + "\n$0\n}", body)

    def _product(self):
        """Members of arrays of structs as a product's operands."""
        output = self._part("p[i]", total := self.random.randrange(3))
        vector = self.one_of(*[self._part("q[j]")] * 3, self._part("p[j]", (total + 1) % 3))
        matrix = self._part(self.one_of("r[i * n + j]", "r[j * 16 + i]"))
        inner = f"for (int j = 0; j < n; j++) {output} += «{matrix} * {vector}»;"
        nest = f"for (int i = 0; i < m; i++) {{\n{self.one_of('', f'{output} = 0;')}\n{inner}\n}}"
        return node(nest, feature="members as operands", marks=("sums", "writes p"))

    def _appending(self):
        real, row = self.real, f"std::vector<{self.real}>"
        for name in "ab":
            argument = f'({real} *)array_input("{name}", KIND({real}), 1, INPUT, 1)'
            self.declare(name, parameter=f"const {real} *{name}", argument=argument)
        kept = (
            "for (auto &each : out) { long k = each.size(); KEEP(k); for (auto v : each) KEEP(v); }"
        )
        self.declare("out", local=f"std::vector<{row}> out(1, {row}(3, 1));", at_end=kept)
        term = "«a[i * 16 + k] * b[k * 16 + j]»"
        over_k, over_j = "for (int k = 0; k < m; k++)", "for (int j = 0; j < n; j++)"
        length = self.one_of(*["n > 0 ? n : 0", "16"] * 2, "n > 0 ? n + 1 : 1")
        push = self.one_of(*["row.push_back(s);"] * 4, "if (s > 0) row.push_back(s);")
        fill = self.one_of(
            f"{row} row({length}{self.one_of('', ', 2')});\n{over_j} {over_k} row[j] += {term};",
            f"{row} row(n);\n{over_k} {over_j} row[j] += {term};",
            f"{row} row;\n{over_j} {{\n{real} s = 0;\n{over_k} s += {term};\n{push}\n}}",
        )
        append = self.one_of("push_back(row)", "emplace_back(row)", "push_back(std::move(row))")
        skip = self.one_of(*[""] * 5, "if (i != 1) ", "row.push_back(out.size()); ")
        nest = f"if (n >= 0) for (int i = 0; i < m; i++) {{\n{fill}\n{skip}out.{append};\n}}"
        marks = ("sums", "writes out", *["reads out"] * ("s > 0" in fill))
        return node(nest, feature="appended rows", marks=marks)
