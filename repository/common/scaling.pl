:- module(scaling, [scaling/5]).

/** <module> Folding the factors of a product, and the statement before it, into alpha and beta */

:- use_module(rules(vocabulary)).

%!  scaling(+Update, +Inputs, +Loops, -Statements, -Arguments) is nondet.
%
%   Arguments give `alpha`, `beta` and `overwrite` for Update, whose target is scanned by Loops.
%   First comes the plan that also does the work of a statement that clears or scales the target.

scaling(Update, X-Y, Loops, [Start, Update], [alpha = product(Sign, Outer, Inner)|Beta]) :-
    once(scaled_by(Update, X, Y, Sign-Factors)),
    starts(Start, Update, Loops),
    assign_r(Start, Element, Value),
    addends(Value, Addends),
    empty_sum(Addends, Outer, Rest),
    foldl(selectchk, Outer, Factors, Inner),
    beta(Rest, Start, Element, Beta).
scaling(Update, X-Y, _, [Update],
        [alpha = product(Sign, [], Factors), beta = product(1, [], []), overwrite = false]) :-
    once(scaled_by(Update, X, Y, Sign-Factors)).

%   Start writes each element of Update's target once, in loops like those that scan it.

starts(Start, Update, Loops) :-
    assign_r(Update, Target, _),
    distinct(Start, data_dep(output, Start:Element, Update:Target, _, _)),
    Start \== Update,
    loops_around(Start, Around),
    permutation(Around, Own),
    maplist(alike(Start), Loops, Own, Bindings),
    element_at(Target, Bindings, Element).

alike(Start, Loop, Own, count(Loop) = count(Own)) :-
    repeats(Own, Start),
    for_r(Loop, _, Trips),
    trips(Own, Trips).

%   A factor outside the sum also multiplies an empty one, where it may make a NaN of the zero.

empty_sum(Addends, Outer, Rest) :-
    (   select(Addend, Addends, Rest),
        factors(Addend, _, Factors),
        select(Zero, Factors, Outer),
        atom(Zero),
        zero(Zero)
    ->  true
    ;   Outer-Rest = []-Addends
    ).

beta([], _, _, [beta = product(1, [], []), overwrite = true]).
beta([Addend], Start, Element, [beta = product(Sign, Factors, []), overwrite = false]) :-
    expr_type(Element, real(_)),
    factors(Addend, Sign, All),
    selectchk(Element, All, Factors),
    forall(( inside(Loop, Start), member(Factor, Factors) ), invariant(Loop, Factor)).
