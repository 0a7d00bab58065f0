"""The loop nest for a spelling.

The loops outside k hold three parts: the start, the sum and the finish. Each part has its own
copy of the loops inside k. A point maps each counter to its value, and an operand to the cursor
or temporary that stands for it; an unrolled body is written for several points at once.
"""

from dataclasses import replace

from tests.property import loops, mutations
from tests.property.loops import block
from tests.property.operands import SIZES, Operand
from tests.property.spelling import Spelling


class Nest:
    def __init__(self, s: Spelling, element_type, helper_name):
        self.s, self.type, self.helper_name = s, element_type, helper_name
        self.a, self.b, self.c = (Operand(s, name, element_type) for name in "abc")
        self.outer, self.inner = s.axes.split("k")
        self.accumulator = s.accumulator or ("outer" if s.mutation == "no reset" else "")
        self.sum_type = "double" if self.accumulator.startswith("double") else element_type
        self.sum_extents = "[ROWS]" * len(self.inner)

    def lines(self):
        s, lines = self.s, []
        if s.start == "zero apart" or (s.start == "memset" and not self._clears_rows):
            lines += self._across(s.axes.replace("k", ""), [{"sum": "s"}], self._zero)
        if s.branch not in ("if around", "switch"):
            return lines + self._whole()
        usual = self._whole()
        self.a = replace(self.a, flipped=True)
        if s.branch == "if around":
            return [*lines, "if (mode) {", *self._whole(), "} else {", *usual, "}"]
        cases = [*block("case 0:", usual), "break;", *block("default:", self._whole())]
        return lines + block("switch (mode)", cases)

    def _whole(self):
        s, points = self.s, [{"sum": "s"}]
        if s.shape == "flattened":
            slow, fast = self.outer
            size = SIZES[fast]
            split = f"{s.index} {slow} = at / {size}, {fast} = at % {size};"
            body = self._parts([{"sum": "s", "i": "i", "j": "j"}])
            return block(f"for ({s.index} at = 0; at < m * n; at++)", [split, *body])
        lines = self._descend(self.outer, points, self._parts)
        for axis in reversed(s.axes):
            if self._is_tiled(axis):
                lines = loops.tiles(s, axis, SIZES[axis], lines)
        return lines

    def _is_tiled(self, axis):
        only_adds = self.s.start in ("keep", "zero apart") and self.s.epilogue != "activation"
        return self.s.shape == "tiled" and (axis != "k" or only_adds)

    def _range(self, axis, at):
        if self._is_tiled(axis):
            return f"{axis}0", f"{axis}1"
        if axis == "k":
            return "1" if self.s.start == "peeled" else "0", mutations.bound(self.s, at)
        return "0", SIZES[axis]

    def _copies(self, axis):
        if self.s.shape == "register tile":
            return 2 if axis in (self.outer or "k") else 1
        return 4 if self.s.shape.startswith("unrolled") and axis == self.s.axes[-1] else 1

    def _across(self, axes, points, statement):
        """Plain loops around a statement for each point."""
        if not axes:
            return [line for at in points for line in statement(at)]
        v, (low, high) = axes[0], self._range(axes[0], points[0])
        if statement == self._zero:
            low, high = "0", SIZES[v]
        body = self._across(axes[1:], [at | {v: v} for at in points], statement)
        return block(f"for ({self.s.index} {v} = {low}; {v} < {high}; {v}++)", body)

    def _descend(self, axes, points, innermost):
        """The spelled loops, with the cursors and temporaries that belong to each."""
        if not axes:
            return innermost(points)
        s, v = self.s, axes[0]
        low, high = self._range(v, points[0])
        if s.helper and v == s.axes[-1]:
            return self._call_helper(points[0], v, low, high)
        walkers = [x for x in (self.a, self.b, self.c) if x.walks(v)]
        walks = {x.name: x.walk(points[0] | {v: low}) for x in walkers}
        cursors = {name: cursor for name, (_, cursor, _) in walks.items()}

        def body(values):
            here = [at | cursors | {v: value} for at in points for value in values]
            if v in self.outer and len(here) > 1:
                here = [at | {"sum": f"s{number}"} for number, at in enumerate(here)]
            loads = self._load_temporaries(v, here)
            rest = self._descend(axes[1:], here, innermost)
            if s.zero_skip and v == self.a.last_axis and len(here) == 1:
                rest = block(f"if ({self.a.element(here[0])} != 0)", rest)
            return [*loads, *rest, *(advance for _, _, advance in walks.values())]

        if (copies := self._copies(v)) > 1:
            return loops.unrolled(s, v, low, high, copies, body, not s.shows_locals)
        loop = loops.counted(s, v, low, high, lambda value: body([value]), not s.shows_locals)
        return [*(declaration for declaration, _, _ in walks.values()), *loop]

    def _load_temporaries(self, axis, points):
        operand = {"a": self.a, "b": self.b}.get(self.s.temporary)
        if not operand or operand.last_axis != axis or "writes" in self.s.mutation:
            return []
        lines = []
        for number, at in enumerate(points):
            lines.append(f"const {self.type} t{number} = {operand.element(at)};")
            at[operand.name] = f"t{number}"
        return lines

    def _parts(self, points):
        s, lines = self.s, []
        for at in points if self.accumulator else ():
            if self.accumulator != "outer" or at["sum"] != "s":
                zeros = " = {0}" if s.mutation == "no reset" else ""
                lines.append(f"{self.sum_type} {at['sum']}{self.sum_extents}{zeros};")
        if s.start == "memset" and self._clears_rows:
            lines += self._across(self.inner[:-1], points, self._clear_row)
        for part in (
            self._across(self.inner, points, self._start) if self._start(points[0]) else [],
            self._descend("k" + self.inner, points, self._updates),
            self._across(self.inner, points, self._finish) if self._finish(points[0]) else [],
        ):
            lines += part
        return lines + mutations.after_sum(s, self.b.element(points[0]))

    @property
    def _clears_rows(self):
        return bool(self.inner) and self.s.shape != "tiled"

    def _clear_row(self, at):
        size = SIZES[self.inner[-1]]
        return [f"memset(&{self.c.element(at)}, 0, {size} * sizeof({self.type}));"]

    def _zero(self, at):
        return [f"{self.c.element(at)} = 0;"]

    def _total(self, at):
        """Where the terms are added up."""
        if not self.accumulator:
            return self.c.element(at)
        return at["sum"] + "".join(f"[{at.get(axis)}]" for axis in self.inner)

    def _start(self, at):
        s, total = self.s, self._total(at)
        value = {
            "zero": "0",
            "beta": "0" if self.accumulator else f"beta * {total}",
            "bias": f"bias[{at.get('i', '0')}]",
            "peeled": self._term(at | {"k": "0"}, self.a),
        }.get(s.start, "0" if self.accumulator else None)
        return [f"{total} = {value};"] if value and s.mutation != "no reset" else []

    def _finish(self, at):
        s, c, total = self.s, self.c.element(at), self._total(at)
        value = f"alpha * {total}" if s.epilogue == "scale" else total
        if self.accumulator and s.start == "beta":
            value += f" + beta * {c}"
        adds = self.accumulator and s.start in ("keep", "zero apart", "memset")
        lines = [] if value == c else [f"{c} {'+=' if adds else '='} {value};"]
        return lines + [f"{c} = {c} > 0 ? {c} : 0;"] * (s.epilogue == "activation")

    def _factors(self, at, a):
        left = a.element(mutations.subscripts(self.s, "a", at))
        if self.s.branch == "?:":
            left = f"(mode ? {replace(a, flipped=True).element(at)} : {left})"
        if self.accumulator == "double products":
            left = f"(double){left}"
        if self.s.epilogue == "alpha inside":
            left = f"alpha * {left}"
        return left, self.b.element(mutations.subscripts(self.s, "b", at))

    def _term(self, at, a):
        return " * ".join(self._factors(at, a))

    def _add(self, total, left, right):
        if self.s.mutation == "assignment":
            return [f"{total} = {left} * {right};"]
        if self.s.temporary == "product":
            return block("", [f"{self.sum_type} t = {left} * {right};", f"{total} += t;"])
        fma = "fmaf" if self.s.precision == "float" and self.sum_type != "double" else "fma"
        return [
            {
                "spelled out": f"{total} = {total} + {left} * {right};",
                "commuted": f"{total} = {right} * ({left}) + {total};",
                "fma": f"{total} = {fma}({left}, {right}, {total});",
            }.get(self.s.update, f"{total} {self.s.update} {left} * {right};")
        ]

    def _updates(self, points):
        s = self.s
        if s.shape == "unrolled in one sum" and not self.inner and not s.mutation:
            terms = " + ".join(self._term(at, self.a) for at in points)
            return [*self._reset(points[0]), f"{self._total(points[0])} += {terms};"]
        return [line for at in points for line in self._update(at)]

    def _reset(self, at):
        return [f"if ({at['k']} == 0) {self._total(at)} = 0;"] * (self.s.start == "k == 0")

    def _update(self, at):
        total = self._total(mutations.subscripts(self.s, "c", at))
        lines = self._add(total, *self._factors(at, self.a))
        if self.s.branch == "if":
            other = self._add(total, *self._factors(at, replace(self.a, flipped=True)))
            lines = ["if (mode) {", *other, "} else {", *lines, "}"]
        extra = mutations.after_update(self.s, self.a.element(at), total)
        return [*self._reset(at), *lines, *extra]

    def _call_helper(self, at, v, low, high):
        first, count = at | {v: low}, high if low == "0" else f"{high} - {low}"
        scale = "alpha * " * (self.s.epilogue == "alpha inside")

        def scan(operand):
            return f"&{operand.element(first)}, {operand.stride(v)}"

        if v == "k":
            call = f"{self.helper_name}({count}, {scan(self.a)}, {scan(self.b)})"
            return [f"{self._total(at)} += {scale}{call};"]
        fixed, moving = (self.a, self.b) if v == "j" else (self.b, self.a)
        total = f"&{self._total(first)}, 1" if self.accumulator else scan(self.c)
        return [
            f"{self.helper_name}({count}, {scale}{fixed.element(at)}, {scan(moving)}, {total});"
        ]

    def helper(self):
        """The function that holds the innermost loop: a dot product or an axpy."""
        s, v, size = self.s, self.s.axes[-1], self.s.size_type
        x = f"const {self.type} *x, {size} dx"
        if v == "k":
            head = f"{self.sum_type} {self.helper_name}({size} n, {x}, const {self.type} *y"
        else:
            head = f"void {self.helper_name}({size} n, {self.type} t, {x}, {self.sum_type} *y"

        def body(at):
            x, y = f"x[{at} * dx]", f"y[{at} * dy]"
            wide = "(double)" * (self.accumulator == "double products")
            return self._add("s", wide + x, y) if v == "k" else self._add(y, wide + "t", x)

        lines = loops.counted(s, v, "0", "n", body, declare=True)
        if getattr(s, f"loop_{v}") == "shifted":
            lines = ["const int shift = 2;", *lines]
        if v == "k":
            lines = [f"{self.sum_type} s = 0;", *lines, "return s;"]
        return block(f"static {head}, {size} dy)", lines)
