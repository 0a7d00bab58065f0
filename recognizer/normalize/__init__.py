"""Many spellings to one form. Each pass has a file; this one gives their order."""

from dataclasses import replace

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import Liveness
from recognizer.ir.expressions import Element, Variable
from recognizer.ir.frozen import memoized
from recognizer.ir.nest import Nest, all_roots
from recognizer.ir.program import Candidates, Program
from recognizer.ir.statements import Block, Function, LoopStmt, statements
from recognizer.ir.statements import mentioned as mentioned
from recognizer.ir.traversal import counters, walk
from recognizer.ir.types import one_for_each_name
from recognizer.normalize.arrays.accessors import use_public_methods
from recognizer.normalize.arrays.expansion import expand_scratch
from recognizer.normalize.arrays.padding import pad_images
from recognizer.normalize.arrays.ragged_rows import even_out_rows
from recognizer.normalize.arrays.scratch import block_at_clears, with_scratch
from recognizer.normalize.assumptions import with_assumptions
from recognizer.normalize.induction.conditions import (
    are_testable,
    gather_conditions,
    order_conditions,
)
from recognizer.normalize.induction.counted import count_loops
from recognizer.normalize.induction.loaded_bounds import check_loaded_bounds
from recognizer.normalize.loops.clipping import clip_loops
from recognizer.normalize.loops.diagonals import split_at_diagonals
from recognizer.normalize.loops.first_iteration import peel_first_iterations
from recognizer.normalize.loops.fission import split_scratch_loops
from recognizer.normalize.loops.flattening import unflatten
from recognizer.normalize.loops.folding import fold_loops
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.jumps import structure as structure
from recognizer.normalize.prepare.obstacles import obstacle
from recognizer.normalize.prepare.side_effects import separate_effects as separate_effects
from recognizer.normalize.prepare.small_arrays import split_small_arrays
from recognizer.normalize.prepare.start import plain_statements, read_afterwards
from recognizer.normalize.reductions.accumulators import forward_accumulators
from recognizer.normalize.reductions.end_terms import peel_known_terms, peel_own_terms
from recognizer.normalize.reductions.fused_sums import unfuse_sums
from recognizer.normalize.reductions.load_forwarding import use_held_elements
from recognizer.normalize.reductions.partial_sums import merge_partial_sums
from recognizer.normalize.reductions.repeated_stores import copy_repeated_stores
from recognizer.normalize.reductions.staging import stage_sums
from recognizer.normalize.reductions.temporaries import substitute_temporaries
from recognizer.normalize.reductions.terms import split_terms
from recognizer.normalize.reductions.zero_skips import drop_zero_skips, require_first_terms

_MOST_LOOPS = 20
_EARLY_PASSES = (
    unfuse_sums,
    unflatten,
    check_loaded_bounds,
    gather_conditions,
    even_out_rows,
    split_at_diagonals,
    pad_images,
    clip_loops,
    require_first_terms,
)
"""These put their conditions in an order in which each is safe to test."""
_LATE_PASSES = (
    peel_first_iterations,
    substitute_temporaries,
    unfuse_sums,
    copy_repeated_stores,
    split_scratch_loops,
    peel_own_terms,
    forward_accumulators,
    stage_sums,
    use_held_elements,
    peel_known_terms,
    split_terms,
    drop_zero_skips,
    fold_loops,
    expand_scratch,
    block_at_clears,
)


def prepare(program: Program) -> Program:
    """The passes that work on whole functions."""

    def definition(key: int) -> Function | None:
        function = program.definition(key)
        return function and _prepared(function)

    def with_loops(candidates: Candidates) -> tuple[Function, ...]:
        return tuple(map(_prepared, program.with_loops(candidates)))

    return replace(program, with_loops=with_loops, definition=definition)


@memoized
def _prepared(function: Function) -> Function:
    return merge_partial_sums(split_small_arrays(function))


def normalize(
    loop: LoopStmt, function: Function, liveness: Liveness, program: Program
) -> list[Nest]:
    """The normal forms of a loop: one for each way that its invariant tests can go."""
    for with_loops in (True, False):  # other functions' loops are costly, so they must be of use
        inliner = Inliner(function, program.definition, with_loops)
        block = plain_statements(loop.unwrapped, inliner)
        if not inliner.has_inlined_a_loop or _is_promising(block):
            break
    nests = count_loops(block, loop.span, read_afterwards(loop, block, liveness))
    nests = with_scratch([*map(_with_floating_types, nests)], loop, function)
    nests = [use_public_methods(_reshaped(nest), function, inliner) for nest in nests]
    return [with_assumptions(nest, function, inliner.inlined) for nest in nests]


def _reshaped(nest: Nest) -> Nest:
    for change in _EARLY_PASSES:
        nest = change(nest)
    in_order = len(nest.conditions)
    for change in _LATE_PASSES:
        changed = change(nest)
        nest = changed if are_testable(changed.conditions[len(nest.conditions) :], nest) else nest
    return order_conditions(nest, in_order)


def _is_promising(block: Block) -> bool:
    inside = statements(block)
    is_small = sum(isinstance(each, LoopStmt) for each in inside) <= _MOST_LOOPS
    return is_small and not any(map(obstacle, inside))


def _with_floating_types(nest: Nest) -> Nest:
    """Note the types that sums pass through, before the temporaries that have them disappear."""
    written = AccessSet(nest.body).stored
    places = (node for node in walk(*all_roots(nest.body)) if isinstance(node, Element | Variable))
    used = [p for p in places if p.type.is_floating and (p in written or counters(p))]
    # A standard algorithm walks an array without knowing what its numbers are called.
    bases = (p.address.base for p in used if isinstance(p, Element) and not p.type.alias)
    named = (base.type.leaf for base in bases if base and base.type.leaf.alias)
    types = (*(place.type for place in used), *(type for type in named if type.is_floating))
    return replace(nest, floating_types=one_for_each_name(types))
