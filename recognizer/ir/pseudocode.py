"""Statements and nests as C-like text, for people to read. It is never compiled."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from recognizer.ir import intrinsics
from recognizer.ir import nest as ir
from recognizer.ir import statements as source
from recognizer.ir.expressions import ASSIGNMENTS, Call, Expr, Named, Op, Unknown, Variable, as_expr
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import POSTFIX, describe, print_c, print_type
from recognizer.ir.traversal import rewrite

_AS_CALLS = ("min", "max", "check", "ran", "entry", "lambda", "temporary")


def block_lines(block: source.Block) -> Iterator[str]:
    for statement in block:
        match statement:
            case source.Evaluate(value):
                yield f"{_text(value)};"
            case source.Declare(variable):
                yield f"{_declaration(variable)};"
            case source.If(test, then, otherwise):
                yield from _branch(test, block_lines(then), block_lines(otherwise))
            case source.LoopStmt(init) if statement.is_wrapper:
                yield from block_lines(init)
            case source.LoopStmt(init, test, body, step, _, prelude, tests_first):
                tested = f"{_clause(prelude)}{', ' * bool(prelude)}{_text(test)}"
                head = f"for ({_clause(init[-1:])}; {tested}; {_clause(step)})"
                head = head if init or step else f"while ({tested})"
                lines = _braced(head if tests_first else "do", block_lines(body))
                yield from block_lines(init[:-1])
                yield from lines if tests_first else [*lines[:-1], f"}} {head};"]
            case source.Switch(value, cases):
                labels = (f"case {_text(c.label)}:" if c.label else "default:" for c in cases)
                arms = map(_braced, labels, (block_lines(case.body) for case in cases))
                yield from _braced(f"switch ({_text(value)})", (s for arm in arms for s in arm))
            case source.Jump(keyword, result):
                yield f"{keyword} {_text(result)};" if result else f"{keyword};"
            case source.Other(what, _, body):
                yield from _braced(f"<{what}>", block_lines(body))


def nest_lines(nest: ir.Nest) -> Iterator[str]:
    """The conditions, the arrays that passes have marked or added, the body and the exit values."""
    yield from (_requirement(each.test, each.otherwise) for each in nest.conditions)
    yield from sorted(f"scratch {each.name};" for each in nest.scratch)
    if expansion := nest.expansion:
        yield f"new {expansion.array.name}[][{_text(expansion.width)}];  // for {expansion.name}"
    if padding := nest.padding:
        yield from (f"{size.name} = {_text(value)};" for size, value in padding.sizes)
        yield f"new {padding.array.name}[{' * '.join(s.name for s, _ in padding.sizes)}] = {{0}};"
        yield from _body(padding.copy)
    yield from _body(nest.body)
    yield from (f"{_text(name)} = {_text(last)};  // exit value" for name, last in nest.exit_values)


def _body(body: ir.Body) -> Iterator[str]:
    for node in body:
        match node:
            case ir.Assign(Variable() as variable, Op(ir.UNDEFINED)):
                yield f"{_declaration(variable)};"
            case ir.Assign(target, value):
                notes = [f"summed in {node.precision.name}"] if node.precision else []
                notes += [f"skipped if {_text(node.unless_zero)} is 0"] if node.unless_zero else []
                notes += ["a factor was moved into the sum"] * node.distributed
                yield f"{_text(target)} = {_text(value)};{'  // ' * bool(notes)}{'; '.join(notes)}"
            case ir.Loop(counter, trips, inside):
                name = _text(counter)
                test = "" if trips == ir.ENDLESS else f" {name} < {_text(trips)}"
                yield from _braced(f"for ({name} = 0;{test}; {name}++)", _body(inside))
            case ir.Branch(test, then, otherwise):
                yield from _branch(test, _body(then), _body(otherwise))
            case ir.Opaque(code, detail):
                yield f"<{code}: {detail}>"
            case ir.Require(test, reason):
                yield _requirement(test, reason)
            case ir.Exit(result):
                yield f"return {_text(result)};" if result else "break;"


def _braced(head: str, lines: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def _branch(test: Expr, then: Iterable[str], otherwise: Iterable[str]) -> list[str]:
    first, second = _braced(f"if ({_text(test)})", then), _braced("} else", otherwise)
    return first[:-1] + second if len(second) > 2 else first


def _clause(block: source.Block) -> str:
    return ", ".join(line.strip(" ;") for line in block_lines(block))


def _requirement(test: Expr, otherwise: str) -> str:
    return f"require({_text(test)});  // fails if {otherwise}"


def _declaration(variable: Variable) -> str:
    lengths = "".join(f"[{each or ''}]" for each in variable.type.dimensions)
    return f"{print_type(variable.type.element)} {_text(variable)}{lengths}".replace("* ", "*")


def _text(value: Expr | Poly) -> str:
    if isinstance(value, Op) and (value.op in ASSIGNMENTS or value.op == ","):
        return f" {value.op} ".join(map(_text, value.args)).replace(" , ", ", ")
    root = as_expr(value) if isinstance(value, Poly) else value
    return " ".join(describe(rewrite(root, _readable)).split())


def _readable(node: Expr) -> Expr:
    """A stand-in that prints well, for what generated C never holds or spells at length."""
    match node:
        case Variable(name, key=key) if key < 0:  # temporaries share their names
            return replace(node, name=f"{name}_{-key}")
        case Op(op, args) if op in _AS_CALLS or intrinsics.applied(node):
            return Call(op, args, node.type)
        case Op("deref", (Variable(text, reference=True),)):
            pass
        case Op("deref", (Op("+", (pointer, offset)),)):
            text = f"{print_c(pointer, POSTFIX)}[{print_c(offset)}]"
        case Op("post++" | "post--" as op, (place,)):
            text = print_c(place, POSTFIX) + op.removeprefix("post")
        case Unknown(what):
            text = f"<{what}>"
        case _:
            return node
    return Named(text, node, node.type)
