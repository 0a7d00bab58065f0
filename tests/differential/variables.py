"""The state of one function's generation: its random choices, and its variables of every kind."""

from dataclasses import dataclass, replace

from tests.differential.tree import Declaration, Node, node

INTEGERS = ("int", "unsigned", "long", "unsigned long", "short", "unsigned char", "signed char")
_ROLES = {"x": "INPUT", "y": "OUTPUT", "p": "INPUT", "q": "OUTPUT"}
COLUMNS = 16


@dataclass(frozen=True)
class Counter:
    name: str
    # It is below this and not negative.
    bound: str
    start: int = 0


@dataclass(frozen=True)
class Scope:
    counters: tuple[Counter, ...] = ()
    reals: tuple[Node, ...] = ()
    integers: tuple[Node, ...] = ()
    # In a helper, only the parameters and globals can be named.
    in_helper: bool = False
    repeated: bool = False

    def seeing(self, value, real):
        if real:
            return replace(self, reals=(*self.reals, value))
        return replace(self, integers=(*self.integers, value))


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    # With `$0` for the subscript; a table has the row in `$1`.
    access: str


@dataclass(frozen=True)
class Place:
    """Something to assign to."""

    name: str
    type: str
    at: Node
    counters: tuple[Counter, ...] = ()

    @property
    def real(self):
        return is_real(self.type)

    @property
    def value(self):
        return node("$0", self.at, marks=(f"reads {self.name}",) * self.real)


def is_real(type):
    return type in ("double", "float", "long double", "real_t", "REAL")


class Variables:
    def __init__(self, random, setting):
        self.random, self.setting, self.cxx = random, setting, setting.language == "cpp"
        self.declarations, self._arrays, self._numbered = {}, {}, 0
        # Libraries take only sums of products, so their targets get mostly those.
        self.algebraic = self.chance(0.9 if setting.calls_only else 0.25)
        self.oddness = random.choice([0.5, 1, 1, 2])
        typedefs = 3 if setting.build_flags else 0.3
        self.real = self.pick({"double": 5, "float": 3, "real_t": typedefs, "REAL": typedefs / 3})
        self.integer = self.pick({"int": 5, random.choice(INTEGERS): 4, "count_t": typedefs})
        self.size = self.pick({"int": 8, "long": 1, "size_t": 2, "unsigned": 1, "count_t": 0.5})

    def chance(self, probability):
        return self.random.random() < probability

    def rarely(self, probability):
        return self.chance(probability * self.oddness)

    def pick(self, weights):
        return self.random.choices([*weights], [*weights.values()])[0]

    def one_of(self, *options):
        return self.random.choice(options)

    def fresh(self, stem):
        self._numbered += 1
        return f"{stem}{self._numbered}"

    def declare(self, name, feature="", above="", **parts):
        above = Node(above) if isinstance(above, str) else above
        self.declarations.setdefault(name, Declaration(name, feature, above, **parts))
        return name

    def type_of(self, real):
        if real and self.rarely(0.08):
            return self.one_of("double", "float", "real_t")
        if not real and self.rarely(0.25):
            return self.one_of(*INTEGERS, "count_t")
        return self.real if real else self.integer

    def bound(self, name):
        argument = f'size_input("{name}", SIGNED)'
        if self.size in ("size_t", "unsigned"):
            argument = f'size_input("{name}", 0)'
        return self.declare(name, parameter=f"{self.size} {name}", argument=argument)

    def small(self, name, low, high):
        argument = f'small_input("{name}", {low}, {high})'
        return self.declare(name, parameter=f"int {name}", argument=argument)

    @staticmethod
    def _input(name, type, role):
        if is_real(type):
            return f'({type})real_input("{name}", KIND({type}), {role})'
        return f'({type})integer_input("{name}", KIND({type}))'

    def parameter(self, real, role="FACTOR"):
        name = "d" if role == "DIVISOR" else self.one_of(*("ab" if real else "ce"))
        type = self.one_of("double", *[self.type_of(real)] * 4) if real else self.type_of(real)
        argument = self._input(name, type, role)
        return self.declare(name, parameter=f"{type} {name}", argument=argument)

    def global_scalar(self, type, role="FACTOR"):
        name = self.fresh("g")
        storage = self.pick({"static ": 6, "": 2, "static __thread ": 1, "static volatile ": 0.3})
        return self.declare(
            f"{name}@",
            "thread-local" if "thread" in storage else "global",
            f"{storage}{type} {name}@;",
            before_call=f"{name}@ = {self._input(name, type, role)};",
            after_call=f"KEEP({name}@);",
        )

    def indirect_scalar(self, type, role):
        """One that is reached through a pointer or a reference, and may lie in an array."""
        name = self.fresh("v")
        address = f'({type} *)array_input("{name}", KIND({type}), 1, {role}, 1) + 2'
        if self.cxx and self.chance(0.6):
            parameter = f"{'const ' * (role == 'FACTOR')}{type} &{name}"
            return self.declare(name, "reference", parameter=parameter, argument=f"*({address})")
        self.declare(name, "scalar by pointer", parameter=f"{type} *{name}", argument=address)
        return f"(*{name})"

    def result(self, real, start=None, type=None):
        """A new scalar whose last value is compared."""
        type = type or self.type_of(real)
        if self.rarely(0.12):
            name = self.indirect_scalar(type, "OUTPUT")
        elif self.rarely(0.08):
            name = self.global_scalar(type, "OUTPUT")
        else:
            name, start = self.fresh("s"), self.one_of(0, 0, 1, 3) if start is None else start
            self.declare(name, local=f"{type} {name} = {start};", at_end=f"KEEP({name});")
        return Place(name, type, node(name))

    def array(self, real, written):
        stem = ("y" if written else "x") if real else ("q" if written else "p")
        name = stem + self.one_of("", "a", "b")
        if name not in self._arrays:
            self._arrays[name] = self._new_array(name, self.type_of(real), _ROLES[stem])
        return self._arrays[name]

    def _new_array(self, name, type, role):
        const = "const " * (role == "INPUT" and self.chance(0.7))
        others = ["restrict", "global array", "table", "array of structs", "struct of pointers"]
        others += ["vector", "checked vector", "accessor"] * 2 * self.cxx
        form = self.one_of(*others) if self.rarely(0.25) else ""
        members, shared = 1 + (form == "array of structs"), int(form != "restrict")
        memory = f'array_input("{name}", KIND({type}), {members}, {role}, {shared})'
        pointer, access = f"({type} *){memory}", f"{name}[$0]"

        def filled(address, length="LENGTH"):
            return f'fill_array("{name}", {address}, KIND({type}), {length}, {role});'

        if form == "global array":
            name, access = f"{name}@", f"{name}@[$0]"
            above = f"static {type} {name}[LENGTH];"
            parts = {"above": above, "before_call": filled(name).replace('@"', '"')}
        elif form == "table":
            access = f"{name}[$1][$0]"
            parameter = f"{type} {name}[][{COLUMNS}]"
            parts = {"parameter": parameter, "argument": f"({type} (*)[{COLUMNS}]){memory}"}
        elif form == "array of structs":
            pair, access = self.pair(type), f"{name}[$0].{self.one_of('u', 'w')}"
            parts = {"parameter": f"{const}{pair} *{name}", "argument": f"({pair} *){memory}"}
        elif form in ("struct of pointers", "accessor"):
            view, getter = f"View_{name}@", self.one_of(f"{type} ", f"const {type} &")
            getter = f"{type} &" if role == "OUTPUT" else getter
            method = f"{getter}get(long i) const {{ return data[i]; }} " * (form == "accessor")
            self.declare(view, above=f"struct {view} {{ {type} *data; {method}}};")
            access = f"{name}->get($0)" if method else f"{name}->data[$0]"
            before = f"struct {view} {name} = {{{pointer}}};"
            parameter = f"struct {view} *{name}"
            parts = {"parameter": parameter, "argument": f"&{name}", "before_call": before}
        elif "vector" in form:
            length = "LENGTH"
            if form == "checked vector":
                access, length = f"{name}.at($0)", f'small_input("{name}", 0, 5) ? LENGTH : 5'
            before = f"std::vector<{type}> {name}({length});\n"
            before += filled(f"{name}.data()", f"{name}.size()")
            parameter = f"{const}std::vector<{type}> &{name}"
            parts = {"parameter": parameter, "argument": name, "before_call": before}
        else:
            parameter = f"{const}{type} *{'__restrict ' * (not shared)}{name}"
            parts = {"parameter": parameter, "argument": pointer}
        return Array(self.declare(name, form, **parts), type, access)

    def pair(self, type):
        name = f"Pair_{type.replace(' ', '_')}@"
        return self.declare(name, above=f"typedef struct {{ {type} u, w; }} {name};")

    def element(self, real, counters, written=False):
        """An element that moves with the last two of these counters."""
        array, counters = self.array(real, written), tuple(counters[-2:])
        if "$1" in array.access:
            column, row = [*(self._near(each) for each in reversed(counters)), "2", "1"][:2]
            at = node(array.access, column, row)
        else:
            at = node(array.access, self.subscript(counters))
        return Place(array.name, array.type, at, counters)

    def _near(self, counter):
        if not self.rarely(0.1):
            return node(counter.name)
        forms = ["$0 + 1", "$0 + 2", f"{counter.bound} - 1 - $0", *["$0 - 1"] * counter.start]
        shifted = f"({self.one_of(*forms)})"
        return node(shifted, counter.name, feature="shifted subscript", simpler=("$0",))

    def subscript(self, counters):
        if not counters:
            return node(self.one_of("0", "3"))
        if len(counters) == 2:
            row, column = counters[::-1] if self.chance(0.25) else counters
            width = self.one_of(column.bound, column.bound, COLUMNS, self.small("ld", 6, COLUMNS))
            return node(f"$0 * {width} + $1", self._near(row), self._near(column))
        if self.rarely(0.08):
            stride = self.one_of("2", "3", self.small("step", 0, 3))
            return node(f"{stride} * $0", counters[0].name, feature="stride", simpler=("$0",))
        if self.rarely(0.03):
            key = self.element(False, counters).at
            return node("$1 & 15", counters[0].name, key, feature="indirection", simpler=("$0",))
        return self._near(counters[0])
