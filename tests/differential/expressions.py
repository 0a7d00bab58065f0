"""The grammar of expressions. Each is a primary expression, except a macro without parentheses."""

from tests.differential.tree import node
from tests.differential.variables import INTEGERS, Scope, Variables

_REAL_LITERALS = ("2", "0.5", "2.0f", "-1.5", "3u", "0.25f", "0.1", "0.1f", "1e-30", "1e30f")
_INTEGER_LITERALS = (
    *("1", "2", "3", "7", "-1", "3u", "5L", "1ul", "'a'", "255", "0x80000000", "2654435761u"),
    *("(unsigned)2654435761", "(unsigned char)200", "(long)1000000007", "(short)40000"),
    *("(unsigned)3", "(unsigned long)5", "sizeof(int)", "sizeof(count_t)", "WIDTH"),
)
_EXACT_FUNCTIONS = (
    *("fabs($0)", "floor($0)", "sqrt(fabs($0))", "fmax($0, $1)", "fmin($0, $1)", "nearbyint($0)"),
    *("fma($0, $1, 1)", "fabsf($0)", "trunc($0)", "(-($0))"),
)


class Expressions(Variables):
    def value(self, scope, real, depth=2):
        if depth <= 0 or self.chance(0.25):
            return self.leaf(scope, real)

        def operand(kind=real):
            return self.value(scope, kind, depth - 1)

        form = self.pick({"arithmetic": 6, "choice": 1, "conversion": 1.2, "other": 2.5})
        if form == "arithmetic":
            template = f"($0 {self.one_of('+', '-', '*', '*')} $1)"
            made = node(template, operand(), operand(), simpler=("$0", "$1"))
        elif form == "choice":
            parts = operand(), operand(), self.condition(scope)
            made = node("($2 ? $0 : $1)", *parts, feature="conditional", simpler=("$0", "$1"))
        elif form == "conversion":
            made = self._conversion(real, operand)
        elif not real:
            made = self._integer_operation(operand())
        elif self.chance(0.3):
            made = self.quotient(scope, operand())
        else:
            template = self.one_of(*_EXACT_FUNCTIONS)
            made = node(template, operand(), operand(), feature="math", simpler=("$0",))
        return self.disguised(made, real, scope)

    def _conversion(self, real, operand):
        type = self.one_of(*(("float", "double", "real_t", "REAL") if real else INTEGERS))
        if self.chance(0.5):
            return node(f"({type})($0)", operand(), feature="cast", simpler=("$0",))
        if real or self.chance(0.6):
            type = type if real else self.one_of("int", "long", "count_t")
            return node(f"({type})($0)", operand(not real), feature="cast", simpler=("1",))
        call = self.one_of(
            "log10(10 * fabs($0) + 10)", "cbrt(9.0 * ($0))", "exp(log(fabs($0) + 1))"
        )
        return node(f"(int){call}", operand(), feature="math to an integer", simpler=("$0",))

    def _integer_operation(self, operand):
        operator = self.one_of("/", "%", ">>", ">>", "<<", "&", "^", "|", "<")
        other = self.one_of(*(("1", "3", "20") if operator in (">>", "<<") else _INTEGER_LITERALS))
        template = f"($0 {operator} {other})"
        return node(template, operand, feature="integer arithmetic", simpler=("$0",))

    def quotient(self, scope, dividend):
        if not scope.in_helper and self.chance(0.7):
            # A power of two wherever the other inputs are short, so its reciprocal is exact.
            divisor = node(self.parameter(True, "DIVISOR"))
        elif not scope.in_helper and self.chance(0.4):
            divisor = node("$0", self.element(True, scope.counters[:-1]).at, marks=("divides",))
        else:
            divisor = node(self.one_of("3.0", "10", "4"), marks=("divides",))
        return node("($0 / $1)", dividend, divisor, feature="divisor", simpler=("$0",))

    def condition(self, scope):
        relation = self.one_of("<", ">", ">=", "==", "!=")
        if scope.counters and self.chance(0.3):
            other = self.one_of("3", self.small("stop", -1, 6), scope.counters[0].name)
            return node(f"{scope.counters[-1].name} {relation} {other}")
        if not scope.in_helper and self.chance(0.25):
            return node(f"{self.small('flag', -1, 1)} {relation} 0")
        real = self.chance(0.6)
        sides = self.value(scope, real, 1), self.leaf(scope, real) if self.chance(0.4) else "0"
        made = node(f"($0) {relation} ($1)", *sides)
        if self.rarely(0.15):
            template = f"($0 {self.one_of('&&', '||')} $1)"
            return node(template, made, self.condition(scope), simpler=("$0", "$1"))
        return made

    def leaf(self, scope, real):
        seen = scope.reals if real else scope.integers
        if seen and self.chance(0.75 if scope.in_helper else 0.5):
            return self.one_of(*seen)
        if scope.in_helper or self.chance(0.25):
            return self.invariant(scope, real)
        if scope.counters and self.chance(0.05 if real else 0.2):
            return node(self.one_of(*scope.counters).name)
        counters = scope.counters
        if len(counters) > 1 and self.chance(0.4):
            counters = [self.one_of(*counters)]
        return self.read(scope, real, counters)

    def read(self, scope, real, counters):
        element = self.element(real, counters, written=self.rarely(0.06))
        return self.disguised(element.value, real, scope)

    def invariant(self, scope, real):
        forms = {"literal": 3, "global": self.oddness}
        if not scope.in_helper:
            forms |= {"parameter": 6, "macro": 2 * self.oddness, "indirect": self.oddness / 2}
            forms |= {"guarded": self.oddness / 2}
        match self.pick(forms):
            case "literal" if real:
                return node(self.one_of(*_REAL_LITERALS[: 10 if self.rarely(0.3) else 6]))
            case "literal":
                return node(self.one_of(*_INTEGER_LITERALS), feature="literal", simpler=("1",))
            case "global":
                return node(self.global_scalar(self.type_of(real)), simpler=("2",))
            case "indirect":
                return node(self.indirect_scalar(self.type_of(real), "FACTOR"), simpler=("2",))
            case "macro":
                return self._constant_macro(real)
            case "guarded":
                return self._guarded()
        return node(self.parameter(real))

    def _constant_macro(self, real):
        flag, own = self.small("flag", -1, 1), self.parameter(real)
        text = self.one_of(f"{own} + 1", f"{own} - 2", f"2 * {own}", f"{flag} == 0", "1 + 2")
        bare = self.chance(0.6)
        name = self.fresh("BARE" if bare else "FACTOR") + "@"
        above = f"#define {name} {text if bare else f'({text})'}"
        self.declare(name, "macro without parentheses" if bare else "macro", above)
        return node(self.one_of(name, f"({name})"), simpler=("2",))

    def _guarded(self):
        """A value that no loop changes, and that traps unless its test has passed."""
        flag = self.small("flag", -1, 1)
        if self.chance(0.6):
            risky = f"({self.small('total', -9, 9)} / {flag})"
            test = flag
        else:
            argument = 'small_input("maybe", 0, 1) ? &present : 0'
            parts = {"parameter": "const int *maybe", "before_call": "int present = 3;"}
            test, risky = self.declare("maybe", argument=argument, **parts), "(*maybe)"
        if self.chance(0.5):
            name = self.fresh("RISKY") + "@"
            risky = self.declare(name, "macro", f"#define {name} {risky}")
        return node(f"({test} ? {risky} : 1)", feature="guarded trap", simpler=("2",))

    def disguised(self, value, real, scope):
        """Mostly the value itself; else the value passed through a helper, a macro or a cast."""
        if (scope.in_helper and self.chance(0.7)) or not self.rarely(0.12):
            return value
        forms = [self._pure_call, self._call_with_effect, self._macro_call, self._pair_call]
        forms += [self._cast, *[self._template_call] * self.cxx]
        forms += [self._lambda_call] * (self.cxx and not scope.in_helper)
        template, feature = self.one_of(*forms)(self.type_of(real), real)
        return node(template, value, feature=feature, simpler=("$0",))

    def _helper(self, type, parameters, body, *children):
        name = self.fresh(self.one_of("h", "value_at_the_face_of_cell_")) + "@"
        linkage = self.pick({"static ": 6, "static inline ": 2, "": 1})
        text = f"{linkage}{type} {name}({parameters}) {{ {body} }}"
        return self.declare(name, above=node(text, *children))

    def _formula(self, real, *names):
        """An expression in a helper's parameters."""
        if self.algebraic:
            factor = self.invariant(Scope(in_helper=True), real)
            return node(self.one_of("$0", "$1 * $0"), names[0], factor, simpler=("$0",))
        scope = Scope(in_helper=True)
        for name in names:
            scope = scope.seeing(node(name), real)
        return node("$1", names[0], self.value(scope, real), simpler=("$0",))

    def _pure_call(self, type, real):
        parameter = f"const {type} &v" if self.cxx and self.chance(0.4) else f"{type} v"
        name = self._helper(type, parameter, "return $0;", self._formula(real, "v"))
        return f"{name}($0)", "helper"

    def _call_with_effect(self, type, real):
        """Its state is its own, so the order of evaluation in an expression does not matter."""
        state = self.global_scalar("unsigned")
        effect = self.one_of(
            f"{state}++;", f"{state} = 31 * {state} + (v > 0);", f"if (v > 1) {state} += 2;"
        )
        result = self.one_of("v", "v", f"v + ({type})({state} & 3)")
        name = self._helper(type, f"{type} v", f"{effect} return {result};")
        return f"{name}($0)", "helper with an effect"

    def _pair_call(self, type, real):
        pair = self.pair(type)
        inner = self._helper(type, f"{pair} v", "v.u += 1; return $0;", self._formula(real, "v.u"))
        body = f"{pair} own = {{v, v}}; {type} got = {inner}(own); return got + own.u;"
        return f"{self._helper(type, f'{type} v', body)}($0)", "aggregate by value"

    def _macro_call(self, type, real):
        text = self.one_of("((v) * (v))", "(2 * (v))", "((v) > 0 ? (v) : 0)", "v * 2", "v + 1")
        bare = not text.startswith("(")
        name = self.fresh("BARE" if bare else "APPLY") + "@"
        self.declare(name, above=f"#define {name}(v) {text}")
        return f"{name}($0)", "macro without parentheses" if bare else "macro"

    def _cast(self, type, real):
        return f"({self.one_of(type, 'REAL' if real else 'count_t')})($0)", "cast"

    def _template_call(self, type, real):
        name = self.fresh("generic") + "@"
        above = f"template <class T> static T {name}(T v) {{ return $0; }}"
        self.declare(name, above=node(above, self._formula(real, "v")))
        return f"{name}($0)", "template"

    def _lambda_call(self, type, real):
        name, factor = self.fresh("lambda"), self.parameter(real)
        body = f"({type} v) {{ return {factor} * v; }}"
        self.declare(name, local=f"auto {name} = [{self.one_of('&', '=')}]{body};")
        return f"{name}($0)", "lambda"

    def product(self, scope, real, kept, summed):
        """A term as linear algebra has them: the factors share the counters that are summed."""
        if len(kept) + len(summed) < 3 and self.chance(0.3 if summed else 0.6):
            groups = [[*kept, *summed]]
        else:
            groups = [[*kept[:1], *summed], [*summed, *kept[1:]]]
        factors = [self.read(scope, real, each) for each in groups if each] or [node("2")]
        if len(factors) == 1 and summed and self.chance(0.5):
            lone = self.quotient(scope, factors[0]) if real and self.chance(0.4) else factors[0]
            square = self.one_of("($0 * $0)", "($0 * $0)", "fabs($0)" if real else "$0")
            factors = [node(square, lone, simpler=("$0",))]
        seen = scope.reals if real else scope.integers
        while len(factors) < 4 and self.chance(0.35 if summed or len(factors) > 1 else 0.8):
            factor = self.one_of(*seen) if seen and self.chance(0.6) else None
            factor = factor or self.invariant(scope, real)
            factors.insert(self.random.randint(0, len(factors)), factor)
        made = factors[0]
        for factor in factors[1:]:
            made = node("($0 * $1)", made, factor, simpler=("$0", "$1"))
        return self.quotient(scope, made) if real and self.rarely(0.12) else made

    def term(self, scope, place):
        """What is stored in or added to a place."""
        real = place.real != self.rarely(0.04)
        if self.algebraic != self.chance(0.1):
            summed = [each for each in scope.counters if each not in place.counters]
            made = self.product(scope, real, place.counters, summed[-2:])
        else:
            made = self.value(scope, real, self.one_of(1, 2, 2, 3))
        if not place.real:
            return made
        sets_errno = self.setting.environment and not self.setting.calls_only
        if self.chance(0.6 if sets_errno else 0 if self.algebraic else 0.1):
            # Only here, since a device's last bits would be magnified anywhere else.
            call = self.one_of("log", "sqrt", "exp", "tanh", "sin")
            details = {"feature": "math", "marks": ("approximates",), "simpler": ("$0",)}
            made = node(f"{call}((double)($0))", made, **details)
        return node("«$0»", made)
