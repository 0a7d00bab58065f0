"""A function body taken as far as counted loops, and a nest as one line of text."""

from recognizer import frontend
from recognizer.analysis.liveness import Liveness
from recognizer.ir import nest as ir
from recognizer.ir import statements as source
from recognizer.ir.printing import describe
from recognizer.normalize.induction.conditions import hoist_conditions
from recognizer.normalize.induction.counted import count_loops
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.jumps import remove_jumps
from recognizer.normalize.prepare.objects import split_declared
from recognizer.normalize.prepare.side_effects import separate_effects

PARAMETERS = "int m, int n, double *x, double *y, double *z, double s, double t"


def program(body, before="", name="input.c"):
    text = f"{before}\ndouble f({PARAMETERS}) {{ {body} return s; }}"
    return frontend.load(name, text.encode(), [])


def separated(body, before="", name="input.c", first=lambda function: function):
    loaded = program(body, before, name)
    function = first(loaded.functions[-1])
    loop = next(source.outermost_loops(function.body))
    inliner = Inliner(function, loaded.definition)
    block = split_declared(separate_effects((loop,), inliner), inliner.temporary)
    return block, Liveness(function).after(loop)


def unhoisted(body, *arguments, **keywords):
    block, live = separated(body, *arguments, **keywords)
    return count_loops(remove_jumps(block), block[0].span, live)


def versions(body, *arguments, **keywords):
    return [hoist_conditions(nest) for nest in unhoisted(body, *arguments, **keywords)]


def counted(body, *arguments, **keywords):
    (only,) = versions(body, *arguments, **keywords)
    return only


def text(body):
    parts = []
    for node in body.body if isinstance(body, ir.Nest) else body:
        match node:
            case ir.Loop():
                parts.append(
                    f"t{node.counter.loop} < {describe(node.trips)}: {{{text(node.body)}}}"
                )
            case ir.Branch():
                parts.append(
                    f"if {describe(node.test)} {{{text(node.then)}}} {{{text(node.otherwise)}}}"
                )
            case ir.Assign():
                parts.append(f"{describe(node.target)} = {describe(node.value)}")
            case ir.Exit():
                parts.append("break")
            case ir.Opaque():
                parts.append(node.code)
    return "; ".join(parts)


def conditions(nest):
    return [describe(condition.test) for condition in nest.conditions]


def in_function(body, *arguments):
    """The counted nest, with the loop, function and inliner that some passes also take."""
    loaded = program(body, *arguments)
    function = loaded.functions[-1]
    loop, inliner = (
        next(source.outermost_loops(function.body)),
        Inliner(function, loaded.definition),
    )
    block = remove_jumps(separate_effects((loop,), inliner))
    (nest,) = count_loops(block, loop.span, Liveness(function).after(loop))
    return hoist_conditions(nest), loop, function, inliner
