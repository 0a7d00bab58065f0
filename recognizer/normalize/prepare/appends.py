"""Results that a nest appends to a vector, by themselves or in rows that it makes.

    vector<double> row(n);  ... row[j] += ...;  result.push_back(row);

Here `row` becomes a scratch array, and the last statement a loop that copies it to `NEW_ROW`,
which is then appended. So `result` never holds a part of a row, even if memory runs out.
Each statement that changes `result` is an *append*: an assignment to one stand-in element, which
it also reads. So dependences keep the appends in their order, and only their values are printed.
"""

from collections.abc import Callable
from dataclasses import replace

from recognizer.analysis.liveness import Live
from recognizer.ir.expressions import (
    APPEND,
    NEW_ROW,
    Call,
    Expr,
    Literal,
    Op,
    Unknown,
    Variable,
    address_of,
    cast,
    deref,
)
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    Function,
    Jump,
    LoopStmt,
    Span,
    Statement,
    assignment,
    declared,
    expressions,
    map_blocks,
    map_expressions,
    mentioned,
    statements,
)
from recognizer.ir.traversal import any_effect, has_effect, substitution, variables
from recognizer.ir.types import INT, LONG, OTHER, SIZE, VOID, Type, pointer_to
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.library_loops import Temporary, counted_loop
from recognizer.normalize.prepare.parts import is_load, item_of

_PUSH_ROW = "{1}.push_back(" + NEW_ROW + ")"


def model_appends(
    block: Block, loop: LoopStmt, function: Function, live: Live, inliner: Inliner
) -> Block:
    every = statements(block)
    pushes = [(each, found) for each in every if (found := _pushed(each))]
    own = declared(block) if pushes else set()
    outer = [(each, found) for each, found in pushes if not variables(found[0]) & own]
    if len(outer) != 1 or any(isinstance(each, Jump) for each in every):
        return block
    ((push, (result, value)),) = outer
    others = _others_like(result, _replaced(block, push, (Evaluate(value, push.span),)))
    assigned = {n.args[0] for n in expressions(block) if isinstance(n, Op) and has_effect(n)}
    if others is None or not assigned.isdisjoint(variables(result)):
        return block
    tests = [_check(_differ(address_of(result), each), push.span) for each in others]
    if result.type.pointee.is_floating and value.type.is_scalar:
        number = cast(value, result.type.pointee)
        return _replaced(
            block, push, (*tests, _append(result, "{1}.push_back({2})", push.span, number))
        )
    if not isinstance(value, Variable) or value.type != result.type.pointee:
        return block

    def change(body: Block) -> Block:
        if not any(each is push for each in body):
            return tuple(map_blocks(each, change) for each in body)
        start = next((i for i, s in enumerate(body) if s == Declare(value, s.span)), len(body))
        end = next(i for i, each in enumerate(body) if each is push)
        if start >= end or value in mentioned(body[end + 1 :]):
            return body
        made = _row(result, value, body[start + 1 : end], push.span, inliner.temporary)
        return body if made is None else (*body[:start], *tests, *made, *body[end + 1 :])

    return change(block)


def _method(statement: Statement, *names: str) -> tuple[Expr, tuple[Expr, ...]] | None:
    """The container and the arguments, if the statement calls one of its standard methods."""
    match statement:
        case Evaluate(
            Call(name, (this, *args), callee=None)
            | Op("deref", (Call(name, (this, *args), callee=None),))
        ):
            container = deref(this)
            if name.rpartition("::")[2] in names and _is_resizable(container.type):
                return None if any_effect(container) else (container, tuple(args))
    return None


def _is_resizable(type: Type) -> bool:
    """With an allocator of the user's, allocating might have effects."""
    is_standard = type.template in ("vector", "valarray") and "," not in type.name
    return is_standard and type.leaf.is_floating


def _pushed(statement: Statement) -> tuple[Expr, Expr] | None:
    """The vector and the value, if the statement appends one to the other."""
    match _method(statement, "push_back", "emplace_back"):
        case container, (Call("std::move", (address,)) | address,) if not any_effect(address):
            return container, deref(address)
    return None


def _replaced(block: Block, old: Statement, new: Block) -> Block:
    return tuple(
        part
        for each in block
        for part in (new if each is old else (map_blocks(each, lambda b: _replaced(b, old, new)),))
    )


def _others_like(result: Expr, block: Block) -> list[Expr] | None:
    """The addresses of what may be the same vector; None if the nest may reach its elements."""
    own, others = declared(block), dict[Expr, None]()
    for node in expressions(block):
        is_given = is_load(node) or (isinstance(node, Variable) and not node.reference)
        is_view = node.type.template == "span" or node.type.is_smart_pointer
        leads_in = node.type.pointee.element == result.type.pointee and node not in own
        if node == result or (leads_in and (is_view or (is_given and node.type.kind == "pointer"))):
            return None
        if node.type == result.type and node not in own and not _is_apart(result, node):
            others[node] = None
    return list(map(address_of, others))


def _is_apart(result: Expr, other: Expr) -> bool:
    """Only a pointer or a reference that the function has made can lead to its own variable."""
    match other:
        case Op("deref", (Variable(storage="parameter", reference=True),)):
            return isinstance(result, Variable) and result.storage != "global"
        case Variable() | Op("deref", (Op("+", (Op("data"), _)),)):
            return isinstance(result, Variable)
    return False


def _differ(*addresses: Expr) -> Expr:
    """In another build they may point to different types, which cannot be compared."""
    untyped = pointer_to(replace(VOID, alias="const void"))
    return Op("!=", tuple(Op("cast", (each,), untyped) for each in addresses), INT)


def _check(test: Expr, span: Span) -> Statement:
    return Evaluate(Op("check", (test,), OTHER), span)


def _append(result: Expr, form: str, span: Span, *values: Expr) -> Statement:
    """In the form, `{1}` stands for the vector and the next numbers for the values."""
    stand_in = deref(Op("cast", (address_of(result),), pointer_to(result.type.leaf)))
    call = Call(APPEND, (stand_in, result, *values), stand_in.type, pure=True, form=form)
    return assignment(stand_in, call, span)


def _row(
    result: Expr, row: Variable, life: Block, span: Span, temporary: Temporary
) -> Block | None:
    """What replaces a row's life: the statements after its declaration, up to its append."""
    match life:
        case (Evaluate(Op("=", (made, Call("std::vector" | "std::valarray", args)))), *rest) if (
            made == row and row.type.pointee.is_floating
        ):
            life = tuple(rest)
        case _:
            return None
    if row.type.template == "valarray":
        args = args[::-1]
    if not args and life and (resized := _method(life[0], "resize")) and resized[0] == row:
        count, *given = resized[1]  # `valarray` has a default for the value, which is zero
        filler = [each for each in given if each != Unknown("a default argument", (), each.type)]
        args, life = (
            (count, *(deref(e) if e.type.kind == "pointer" else e for e in filler)),
            life[1:],
        )
    if any(map(any_effect, args)) or row in variables(*args):
        return None
    if args:
        return _sized_row(result, row, args, life, span, temporary)
    return _growing_row(result, row, life, span)


def _growing_row(result: Expr, row: Variable, life: Block, span: Span) -> Block | None:
    """One that only has numbers appended to it needs no scratch array."""
    start: Block = (_append(result, NEW_ROW + ".clear()", span),)
    if life and (reserved := _method(life[0], "reserve")) and reserved[0] == row:
        (count,), life = reserved[1], life[1:]
        if any_effect(count):
            return None
        start += (_is_positive(count, span),)
        start += (_append(result, NEW_ROW + ".reserve({2})", span, count),)
    match [(s, found) for s in statements(life) if (found := _pushed(s)) and found[0] == row]:
        case [(push, (_, value))] if value.type.is_scalar:
            number = cast(value, row.type.pointee)
            new = _append(result, NEW_ROW + ".push_back({2})", push.span, number)
            life = (*start, *_replaced(life, push, (new,)), _append(result, _PUSH_ROW, span))
            return None if row in mentioned(life) else life
    return None


def _is_positive(count: Expr, span: Span) -> Statement:
    """A negative count would throw."""
    return _check(Op(">", (cast(count, LONG), Literal(0, LONG)), INT), span)


def _sized_row(
    result: Expr,
    row: Variable,
    args: tuple[Expr, ...],
    life: Block,
    span: Span,
    temporary: Temporary,
) -> Block | None:
    """`args` are its length, and any value that it is filled with."""
    element = row.type.pointee
    array, length = temporary(row.name, Type("array", target=element)), temporary("length", SIZE)
    uses: dict[Expr, Expr] = {
        Op("data", (row,), pointer_to(element)): Op("decay", (array,), pointer_to(element)),
        Op("size", (row,), SIZE): length,
    }
    life = map_expressions(life, substitution(uses))
    if row in mentioned(life):
        return None

    def for_each(statement: Callable[[Expr], Statement]) -> Statement:
        counter = temporary("j", LONG)
        return counted_loop(counter, length, (statement(counter),), span)

    filler = cast(args[1], element) if args[1:] else Literal(0, element)
    return (
        *(Declare(length, span), assignment(length, cast(args[0], SIZE), span)),
        *(_is_positive(length, span), Declare(array, span)),
        for_each(lambda j: assignment(item_of(array, j), filler, span)),
        *life,
        _append(result, NEW_ROW + ".resize({2})", span, length),
        for_each(lambda j: _append(result, NEW_ROW + "[{2}] = {3}", span, j, item_of(array, j))),
        _append(result, _PUSH_ROW, span),
    )
