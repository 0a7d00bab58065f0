"""The grammar of statements, loops and whole functions."""

from dataclasses import replace

from tests.differential.expressions import Expressions
from tests.differential.tree import Function, names_in, node, sequence
from tests.differential.variables import COLUMNS, Counter, Place, Scope


def generate(random, setting):
    return _Statements(random, setting).function()


class _Statements(Expressions):
    def function(self):
        nests, scope = [], Scope()
        for _ in range(self.pick({1: 9, 2: 1})):
            nests.append(self._surrounded(scope))
        declarations = tuple(self.declarations.values())
        return Function(
            sequence(nests), declarations, self.random.getrandbits(24), self.chance(0.3)
        )

    def _surrounded(self, scope):
        """A nest, perhaps in something that changes its meaning."""
        if self.setting.environment and self.chance(0.7):
            return self._in_environment(self.loop(scope))
        if not self.rarely(0.2):
            return self.loop(scope)
        forms = [self._time_loop, self._through_scratch, self._shadowing, self._branch]
        return self.one_of(*forms, *[self._in_lambda] * self.cxx)(scope, self.loop)

    def _in_environment(self, nest):
        flags, mode = "FE_OVERFLOW | FE_DIVBYZERO", self.one_of("FE_UPWARD", "FE_DOWNWARD")
        feature = self.setting.environment
        before, after = {
            "errno": ("errno = 0;", 'keep_integer("errno", errno);'),
            "floating-point flags": (
                f"feclearexcept({flags});",
                f'keep_integer("flags", fetestexcept({flags}));',
            ),
            "rounding mode": (
                f"if ({self.small('flag', -1, 1)}) fesetround({mode});",
                "fesetround(FE_TONEAREST);",
            ),
        }[feature]
        return node(f"{before}\n$0\n{after}", nest, feature=feature, simpler=("$0",))

    def _time_loop(self, scope, inner):
        inside = replace(scope, repeated=True)
        body = sequence([inner(inside), inner(inside)])
        template = "for (int time = 0; time < 2; time++) {\n$0\n}"
        return node(template, body, feature="time loop", marks=("repeats",), simpler=("$0",))

    def _in_lambda(self, scope, inner):
        template = "[&] {\n$0\n}();"
        body = self._shadowing(scope, inner) if self.chance(0.5) else inner(scope)
        if self.chance(0.5) and (hidden := self._hideable(body)):
            template = f"{{\ndouble {hidden} = 2;\n{template}\n}}"
        return node(template, body, feature="in a lambda", simpler=("$0",))

    def _hideable(self, body):
        """A global that only the helpers name, or else a factor: a local may take its name."""
        direct = names_in(body.text)
        helpers = [each for each in self.declarations.values() if each.name in direct]
        indirect = {name for each in helpers for name in names_in(each.above.text)} - direct
        names = sorted(name for name in indirect if name[0] == "g" and name[1:-1].isdigit())
        names = names or sorted(direct & {"a", "b"})
        return self.one_of(*names) if names else None

    def _shadowing(self, scope, inner):
        body = inner(scope)
        if not (hidden := self._hideable(body)):
            return body
        value = self.element(True, scope.counters).at
        template = f"{{\n{self.real} {hidden} = $1;\n$0\n}}"
        return node(template, body, value, feature="shadowed name", simpler=("$0",))

    def _branch(self, scope, inner):
        parts, short = (inner(scope), inner(scope), self.condition(scope)), "if ($2) {\n$0\n}"
        template = short + " else {\n$1\n}" * self.chance(0.4)
        return node(template, *parts, feature="branch", simpler=("$0", "$1", short))

    def _through_scratch(self, scope, inner):
        """One loop fills a local array, and the next reads it, perhaps beyond what was filled."""
        name, type = self.fresh("w"), self.real
        declaration = f"{type} {name}[{COLUMNS}] = {{0}};"
        if self.cxx and self.chance(0.6):
            declaration = f"std::vector<{type}> {name}({COLUMNS});"
        bound, shift = self.bound(self.one_of("n", "m")), self.one_of("", "", "", " + 1")

        def fill(inside):
            at = node(f"{name}[{inside.counters[-1].name}]")
            return self._assignment(inside, Place(name, type, at, inside.counters))

        def use(inside):
            at = node(f"{name}[{inside.counters[-1].name}{shift}]")
            return self._simple(inside.seeing(Place(name, type, at).value, True))

        loops = sequence([self.loop(scope, each, bound) for each in (fill, use)])
        if self.chance(0.5):
            self.declare(name, "local array", local=declaration)
            return loops
        details = {"feature": "local array", "simpler": ("$0",), "declares": name}
        return node(f"{{\n{declaration}\n$0\n}}", loops, **details)

    def loop(self, scope, body=None, bound=None):
        name = "ijkl"[len(scope.counters)]
        counter = Counter(name, bound or self._bound(scope), int(self.rarely(0.12)))
        inside = replace(scope, counters=(*scope.counters, counter))
        if walks := self.rarely(0.05):
            memory = f'array_input("from", KIND({self.real}), 1, INPUT, 1)'
            parameter, argument = f"const {self.real} *from", f"({self.real} *){memory}"
            self.declare("from", parameter=parameter, argument=argument)
            inside = inside.seeing(node(f"(*walker_{name})"), True)
        statements = (body or self._body)(inside)
        jumps = sequence([self._jump(inside)] if self.rarely(0.12) else [])
        contents = self.one_of("$1\n$0", "$1\n$0", "$0\n$1") + f"\nwalker_{name}++;" * walks
        plain = f"for (int {name} = {counter.start}; {name} < {counter.bound}; {name}++)"
        template, details = f"{plain} {{\n{contents}\n}}", {"declares": name, "simpler": ()}
        if self.size in ("size_t", "unsigned") and self.chance(0.7):
            template = template.replace("(int", f"({self.size}", 1)
        elif self.rarely(0.3):
            feature, unusual = self._header(counter, contents, "continue" in jumps.text)
            details |= {"feature": feature, "simpler": (template,)}
            details |= {"marks": ("needs a size",) * (feature in ("counter's type", "test by !="))}
            template = unusual
        # Without its loop, a jump would not compile.
        details["simpler"] = ("$0", *details["simpler"])
        made = node(template, statements, jumps, **details)
        if not walks:
            return made
        walker = f"walker_{name}"
        template = f"{{\nconst {self.real} *{walker} = from;\n$0\n}}"
        return node(template, made, feature="walked pointer", simpler=("$0",), declares=walker)

    def _bound(self, scope):
        if not self.rarely(0.2):
            return self.bound("nmn"[len(scope.counters) % 3] if self.chance(0.8) else "m")
        n, m = self.bound("n"), self.bound("m")
        outer = [each.name for each in scope.counters[-1:]] * 4
        return self.one_of("WIDTH", "12", "('m' - 'a')", f"({n} < {m} ? {n} : {m})", *outer)

    def _header(self, counter, contents, continues):
        i, start, bound = counter.name, counter.start, counter.bound
        type = self.one_of("long", "unsigned", "size_t", "short", "unsigned char", "count_t")
        block, kept = f" {{\n{contents}\n}}", self.fresh("last")
        self.declare(kept, local=f"int {kept} = 0;", at_end=f"KEEP({kept});")
        each = self.declare("EACH@", above="#define EACH@(i, s, n) for (int i = s; i < n; i++)")
        forms = {
            "counter's type": f"for ({type} {i} = {start}; {i} < {bound}; ++{i}){block}",
            "downward loop": f"for (int {i} = (int){bound} - 1; {i} >= {start}; {i}--){block}",
            "step of two": f"for (int {i} = {start}; {i} < {bound}; {i} += 2){block}",
            "test by <=": f"for (int {i} = {start}; {i} <= (int){bound} - 1; {i}++){block}",
            "loop in a macro": f"{each}({i}, {start}, {bound}){block}",
            "counter read afterwards": f"{{\nint {i};\n"
            f"for ({i} = {start}; {i} < {bound}; {i}++){block}\n{kept} = {i};\n}}",
        }
        if not start:
            forms["test by !="] = f"for (int {i} = 0; {i} != {bound}; {i}++){block}"
        if not continues:
            loop = f"while ({i} < {bound}) {{\n{contents}\n{i}++;\n}}"
            forms["while"] = f"{{\nint {i} = {start};\n{loop}\n}}"
        return self.one_of(*forms.items())

    def _jump(self, scope):
        jump, test = self.one_of("break", "break", "continue"), self.condition(scope)
        if self.chance(0.6):
            relation = self.one_of("==", "==", ">=", ">")
            test = f"{scope.counters[-1].name} {relation} {self.small('stop', -1, 6)}"
        return node(f"if ($0) {jump};", test, feature=jump)

    def _body(self, scope):
        count = self.pick({1: 8, 2: 1 if self.algebraic else 3, 3: 0.3})
        statements = [self._statement(scope) for _ in range(count)]
        if self.chance(0.3 if "NDEBUG" in " ".join(self.setting.flags) else 0.01):
            test = self.one_of(node("$0 < 3", self.element(True, scope.counters).at), None)
            test = test or f"++{self.global_scalar('unsigned')} || 1"
            statements.insert(0, node("assert($0);", test, feature="assert"))
        return sequence(statements)

    def _statement(self, scope):
        depth = len(scope.counters)
        if depth < 3 and self.chance(0.35 if depth == 1 else 0.25):
            form = self.pick({self._inner_sum: 5, self.loop: 4, None: self.oddness / 2})
            return form(scope) if form else self._through_scratch(scope, None)
        if self.rarely(0.1 if self.algebraic else 0.2):
            inner = self._statement if self.chance(0.3) else self._simple
            return self.one_of(self._temporary, self._branch, self._shadowing)(scope, inner)
        return self._simple(scope)

    def _simple(self, scope):
        if self.rarely(0.12 if self.algebraic else 0.3):
            forms = [self._extremum, self._last_value, self._procedure, self._pair_by_value]
            return self.one_of(*forms, self._fold, self._exchange)(scope)
        real = self.chance(0.95 if self.algebraic else 0.55)
        if self.chance(0.4 if len(scope.counters) == 1 else 0.12):
            return self._accumulation(scope, self.result(real))
        place = self._output(scope, real)
        if self.chance(0.7 if self.algebraic else 0.25):
            return self._accumulation(scope, place)
        return self._assignment(scope, place)

    def _output(self, scope, real):
        counters = scope.counters[:2]
        if len(counters) > 1 and self.chance(0.25):
            counters = [self.one_of(*counters)]
        return self.element(real, counters, written=True)

    @staticmethod
    def _writes(place, *more):
        return (f"writes {place.name}", *more) * place.real

    def _sums(self, scope, place):
        """Whether several iterations may add to the same place."""
        subscripts = [each.feature for _, each in place.at.walk()]
        moves = len(place.counters) == len(scope.counters) == 1 and not any(subscripts)
        return () if moves and not scope.repeated else ("sums",)

    def _accumulation(self, scope, place):
        if self.rarely(0.06):
            scope = scope.seeing(place.value, place.real)
        template = self.pick({"$0 += $1;": 6, "$0 -= $1;": 1, "$0 = $0 + $1;": 1.5})
        feature = "" if place.counters else "reduction"
        marks = self._writes(place, *self._sums(scope, place))
        return node(template, place.at, self.term(scope, place), feature=feature, marks=marks)

    def _assignment(self, scope, place):
        term = self.term(scope, place)
        if not place.real or self.chance(0.6):
            return node("$0 = $1;", place.at, term, marks=self._writes(place))
        marks = self._writes(place, f"scales {place.name}", *self._sums(scope, place))
        factor = self.invariant(scope, True)
        scaled = self.one_of(node("($1 * $0)", place.at, factor), self.quotient(scope, place.at))
        template = self.one_of("$0 = «$1»;", "$0 = «$1» + $2;")
        return node(template, place.at, scaled, term, marks=marks)

    def _inner_sum(self, scope):
        """A start, a loop that adds to it, and perhaps a use of the total."""
        output = self._output(scope, self.chance(0.95 if self.algebraic else 0.7))
        if self.chance(0.45):
            start = self.one_of("$0 = 0;", "$0 = 0;", "$0 = «($0 * $1)»;" if output.real else "")
            repeated = output.counters != scope.counters or scope.repeated
            marks = self._writes(output, *[f"scales {output.name}"] * repeated)
            first = node(start, output.at, self.parameter(True), marks=marks)
            return sequence([first, self.loop(scope, lambda s: self._accumulation(s, output))])
        name, type = self.fresh("t"), output.type if self.chance(0.8) else self.type_of(output.real)
        total = Place(name, type, node(name), output.counters)
        adding = self.loop(scope, lambda inside: self._accumulation(inside, total))
        if self.chance(0.6):
            value = "«$1»" if output.real else "$1"
            template = f"$0 {self.one_of('=', '+=')} {value};"
            marks = self._writes(output, "sums", *[f"reads {name}"] * (type != output.type))
            use = node(template, output.at, name, marks=marks)
        else:
            use = self._simple(scope.seeing(total.value, total.real))
        return self._declared(total, "0", sequence([adding, use]))

    def _declared(self, place, value, body):
        """A variable in the loop, or one outside it that each iteration sets."""
        name, parts = place.name, (body, value)
        if self.chance(0.65):
            template = f"{{\n{place.type} {name} = $1;\n$0\n}}"
            return node(template, *parts, simpler=("$0",), declares=name)
        kept = f"KEEP({name});" * self.chance(0.5)
        self.declare(
            name, "last value" * bool(kept), local=f"{place.type} {name} = 1;", at_end=kept
        )
        return node(f"{name} = $1;\n$0", *parts, simpler=("$0",), declares=name)

    def _temporary(self, scope, inner):
        name, real = self.fresh("t"), self.chance(0.7)
        place = Place(name, self.type_of(real), node(name))
        body = inner(scope.seeing(place.at, real))
        return self._declared(place, self.value(scope, real, 1), body)

    def _exchange(self, scope):
        """An element is named, then overwritten, and then the name is used."""
        name, element = self.fresh("old"), self._output(scope, self.chance(0.8))
        forms = [f"{element.type} {name} = $1;"]
        if self.cxx:
            copy = self._helper(element.type, f"{element.type} v", "return v;")
            forms += [f"const auto &{name} = {each};" for each in ("$1", f"{copy}($1)", "+$1")]
            forms += [f"const double &{name} = $1;"] * element.real
        seen = scope.seeing(replace(element, at=node(name)).value, element.real)
        body = sequence([self._assignment(scope, element), self._simple(seen)])
        declaration = self.one_of(*forms)
        details = {"feature": "reference" * ("&" in declaration), "declares": name}
        return node(f"{{\n{declaration}\n$0\n}}", body, element.at, simpler=("$0",), **details)

    def _extremum(self, scope):
        real, relation = self.chance(0.6), self.one_of("<", ">", ">=")
        best = self.result(real, self.one_of(0, 1, "-INFINITY" if real else -1))
        forms = [f"if (($1) {relation} $0) $0 = $1;", f"$0 = ($1) {relation} $0 ? ($1) : $0;"]
        forms += [f"$0 = $0 {relation} ($1) ? $0 : ($1);", *["$0 = fmax($0, $1);"] * real]
        forms += [f"if (($1) {relation} $0) {{ $0 = $1; $2 = {scope.counters[-1].name}; }}"]
        parts = best.at, self.value(scope, real, 1), self.result(False, type="int").at
        return node(self.one_of(*forms), *parts, feature="extremum", marks=self._writes(best))

    def _last_value(self, scope):
        place = self.result(self.chance(0.6))
        parts = place.at, self.value(scope, place.real, 1)
        made = node("$0 = $1;", *parts, feature="last value", marks=self._writes(place))
        if len(scope.counters) > 2 or self.chance(0.6):
            return made
        parts = made, self.loop(scope, lambda _: made), self.condition(scope)
        return node("if ($2) {\n$1\n} else {\n$0\n}", *parts, simpler=("$0", "$1"))

    def _fold(self, scope):
        """A reduction other than a sum."""
        if self.chance(0.4):
            place, factor = self.result(True, 1), self.element(True, scope.counters).at
            marks = self._writes(place, "sums")
            return node("$0 *= «$1»;", place.at, factor, feature="product", marks=marks)
        template = self.one_of(
            *("$0 *= $1;", "$0 ^= $1;", "$0 |= $1;", "$0 = 31u * $0 + ($1);"),
            *("if ($2) $0++;", "$0 += ($1) - $0 / 8;", "$0 = $0 && ($2);"),
        )
        parts = self.result(False, 1).at, self.value(scope, False, 1), self.condition(scope)
        return node(template, *parts, feature="reduction")

    def _procedure(self, scope):
        """A helper that stores through its parameter, or through a global pointer that it moves."""
        output = self._output(scope, self.chance(0.7))
        type, marks = output.type, self._writes(output, "sums")
        if self.chance(0.6):
            by_reference = self.cxx and self.chance(0.6)
            target, to, argument = ("&", "to", "$0") if by_reference else ("*", "*to", "&$0")
            body = f"{to} {self.one_of('=', '+=')} v;"
            name = self._helper("void", f"{type} {target}to, {type} v", body)
            parts = output.at, self.term(scope, output)
            return node(f"{name}({argument}, $1);", *parts, feature="procedure", marks=marks)
        cursor = self.fresh("cursor")
        memory = f'({type} *)array_input("{cursor}", KIND({type}), 9, OUTPUT, 0)'
        self.declare(
            f"{cursor}@",
            above=f"static {type} *{cursor}@;",
            before_call=f"{type} *{cursor} = {cursor}@ = {memory};",
            after_call=f'keep_integer("{cursor}", {cursor}@ - {cursor});',
        )
        name = self._helper("void", f"{type} v", f"*{cursor}@++ = v;")
        return node(f"{name}($0);", self.term(scope, output), feature="helper with an effect")

    def _pair_by_value(self, scope):
        """A helper gets a copy of a struct, and changes the copy or the struct."""
        type, name = self.type_of(real := self.chance(0.7)), self.fresh("pairs")
        pair = self.pair(type)
        argument = f'({pair} *)array_input("{name}", KIND({type}), 2, OUTPUT, 1)'
        self.declare(name, parameter=f"{pair} *{name}", argument=argument)
        steps = [
            node(f"{to} = $0;", self._formula(real, *self.random.sample(["v.u", "v.w"], 2)))
            for to in (self.one_of("*u", "*u", "v.u"), "*w")
        ]
        helper = self._helper("void", f"{pair} v, {type} *u, {type} *w", "$0 $1", *steps)
        element = node(f"{name}[$0]", self.subscript(scope.counters[-2:]))
        marks = (f"writes {name}", f"reads {name}") * real
        template = f"{helper}($0, &$0.u, &$0.w);"
        return node(template, element, feature="aggregate by value", marks=marks)
