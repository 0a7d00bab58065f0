:- module(rearranged_plans, [rearranged/1]).

/** <module> Plans for loops that are parallel once they are rearranged

Each has the arguments of a parallel loop, and those that say how to rearrange it:

- `copies` are `Element-Operator`, for the arrays of which each thread needs its own. The operator of
  a scratch array is `none`. `searches` are `search(Branch, Keeps, Rule)`, as for search_key/4.
- `pivot` is the count of the iteration that must run between those before it and those after it.
- `sequential` statements run after the rest of their iterations, in order.
*/

:- use_module([rules(vocabulary), rules(vocabulary/updates), loops]).
:- use_module([ rules(concepts/array_reduction), rules(concepts/closure_step),
                rules(concepts/parallel_loop), rules(concepts/record_search),
                rules(concepts/scratch_array), rules(concepts/split_loop)
              ]).

%!  rearranged(?Concept) is nondet.
%
%   These plans implement Concept. The best comes first.

rearranged(Concept) :-
    member(Concept, [privatized_loop, closure_step, prefix_sum, split_loop]).

engine:plan(Unit, Match, step(Unit, '', [Loop], [dimensions = [Loop], staged = []|Arguments])) :-
    memberchk(Unit, [pragma, kernel]),
    once(arguments(Match, Loop, Arguments)),
    \+ vouched(Loop),
    \+ inner_loops_do_better(Unit, Loop, Arguments).

arguments(privatized_loop(Loop), Loop, [copies = Copies, searches = Searches|Arguments]) :-
    \+ floating_product(Loop),
    findall(Search, search(Loop, Search), Searches),
    findall(Variable, ( member(search(Branch, _, _), Searches), kept_by(Branch, Variable) ), Kept),
    findall(Element-Operator, copy(Loop, Kept, Element, Operator), Copies),
    own_variables(Loop, Kept, Arguments).
arguments(closure_step(Loop), Loop, [pivot = Pivot|Arguments]) :-
    \+ floating_product(Loop),
    pivot(Loop, Pivot),
    own_variables(Loop, [], Arguments).
arguments(prefix_sum(Loop, _, _), Loop, Arguments) :-
    split_loop(Loop),
    arguments(split_loop(Loop), Loop, Arguments).
arguments(split_loop(Loop), Loop, [sequential = Statements|Arguments]) :-
    sequential_part(Loop, Statements),
    findall(Variable, reduced(Loop, Variable, _), Totals),
    own_variables(Loop, Totals, Arguments).

%   A plain maximum or a flag is a reduction, which needs no record.

search(Loop, search(Branch, Keeps, Rule)) :-
    record_search(Loop, Branch),
    once(( kept_by(Branch, Variable), \+ reduced(Loop, Variable, _) )),
    once(( search_key(Loop, Branch, Keeps, Rule) ; Keeps-Rule = none-none )).

copy(Loop, Kept, Element, Operator) :-
    (   array_reduction(Loop, Element),
        variable(Element, Array),
        once(array_operator(Loop, Array, Operator))
    ;   scratch_array(Loop, Element),
        variable(Element, Array),
        Operator = none
    ),
    \+ memberchk(Array, Kept).

%   Threads should rather share a grid than each copy it. A device also has enough threads for a row.

inner_loops_do_better(Unit, Loop, Arguments) :-
    memberchk(copies = Copies, Arguments),
    member(Element-_, Copies),
    same_array(Element, Access),
    stride(Access, Inner, _),
    control_dep(Inner, Loop, loop),
    parallel_loop(Inner),
    (   stride(Access, Innermost, _),
        inside(Inner, Innermost)
    ;   Unit = kernel,
        forall(( control_dep(Other, Loop, loop), inside(Other, _) ), parallel_loop(Other))
    ).
