:- module(scaling, [scaling/5, started/5, alpha/4]).

/** <module> Folding the factors of a product, and the statement before it, into alpha and beta */

:- use_module(rules(vocabulary)).
:- use_module(precision).

%!  scaling(+Update, +Inputs, +Result, -Statements, -Arguments) is nondet.
%
%   Arguments give `alpha`, `beta` and `overwrite` for Update. Result is the list of the loops that
%   scan its target, or `within(Bounds, View, Indices)`. Inputs are the two operands as `X-Y`, or
%   else all the other factors as `times(Sign-Factors)`.
%   First comes the plan that also does the work of a statement that clears or scales the target.

scaling(Update, Inputs, Result, [Start, Update], Arguments) :-
    starts(Start, Update, Result),
    assign_r(Start, _, Value),
    addends(Value, Addends),
    started(Update, Inputs, Start, Addends, Arguments).
scaling(Update, Inputs, _, [Update], [alpha = Alpha, beta = scale(1, []), overwrite = false]) :-
    factor(Inputs, Update, Alpha).

factor(X-Y, Update, Alpha) :-
    alpha(Update, X, Y, Alpha).
factor(times(Sign-Factors), _, product(Sign, [], Factors)).

%!  alpha(+Update, +X, +Y, -Alpha) is det.
%
%   Alpha is all that Update multiplies X and Y by.

alpha(Update, X, Y, product(Sign, [], Factors)) :-
    once(scaled_by(Update, X, Y, Sign-Factors)).

%!  started(+Update, +Inputs, +Start, +Addends, -Arguments) is semidet.
%
%   Arguments are as for scaling/5, where Start has set the target to the sum of Addends.

started(Update, Inputs, Start, Addends, [alpha = product(Sign, Outer, Inner)|Beta]) :-
    factor(Inputs, Update, product(Sign, [], Factors)),
    assign_r(Start, Element, _),
    empty_sum(Addends, Outer, Rest),
    foldl(selectchk, Outer, Factors, Inner),
    beta(Rest, Start, Element, Beta).

%   Start writes each element of Update's target once.

starts(Start, Update, Result) :-
    assign_r(Update, Target, _),
    distinct(Start, data_dep(output, Start:Element, Update:Target, _, _)),
    Start \== Update,
    once(covers(Result, Target, Start, Element)).

covers(within(Bounds, View, Indices), _, Start, Element) :-
    ranges_over(Start, Bounds, Frame),
    element(Frame, Element, View, Indices).
covers(Loops, Target, Start, Element) :-
    is_list(Loops),
    loops_around(Start, Around),
    foldl(alike(Start), Loops, Bindings, Around, []),
    element_at(Target, Bindings, Element).

alike(Start, Loop, count(Loop) = count(Own), Around, Others) :-
    select(Own, Around, Others),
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

beta([], _, _, [beta = scale(1, []), overwrite = true]).
beta([Addend], Start, Element, [beta = scale(Sign, Factors), overwrite = false]) :-
    expr_type(Element, real(_)),
    factors(Addend, Sign, All),
    selectchk(Element, All, Factors),
    constant_factors(Start, Factors),
    \+ ( member(Factor, Factors), too_precise(Factor, Element) ).
