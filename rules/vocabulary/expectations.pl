:- module(expectations, [expects/2, picked/3, always_before/2, follows/2]).

/** <module> What a factorization expects of its pivots */

:- use_module('../facts').
:- use_module([arithmetic, choices, loops, order]).

%!  expects(?Check, -Needs) is nondet.
%
%   Check passes if all of Needs hold, and they are `[unknown]` if there is no telling. A need is
%   `sound(X)`: X is finite and not zero. Or it is `above(X, Limit)`, for a Limit that no loop changes.

expects(Check, Needs) :-
    check_r(Check, Expectation),
    operator(Expectation, expect, [Test]),
    (   phrase(needs(holds, Test), Found),
        forall(member(above(_, Limit), Found), constant_factors(Check, [Limit]))
    ->  Needs = Found
    ;   Needs = [unknown]
    ).

needs(Way, Test) -->
    { operator(Test, !, [Opposite]), select(Way, [holds, fails], [Other]) },
    needs(Other, Opposite).
needs(Way, Test) -->
    { operator(Test, Operator, [Left, Right]), memberchk(Way-Operator, [holds-(&&), fails-'||']) },
    needs(Way, Left),
    needs(Way, Right).
needs(Way, Test) -->
    { operator(Test, cast, [Inner]), expr_type(Test, integer(Bits)), expr_type(Inner, Type) },
    { Bits = 1 ; Type = integer(1) },
    needs(Way, Inner).
needs(Way, Test) -->
    { Outcome =.. [Way, Test], exceeds(Outcome, X, Limit, _) },
    [above(X, Limit)].
needs(Way, Test) -->
    { is_sound(Way, Test, Converted), plain(Converted, X) },
    [sound(X)].

is_sound(holds, X, X) :-
    expr_type(X, real(_)).
is_sound(Way, Test, X) :-
    operator(Test, Operator, Operands),
    memberchk(Way-Operator, [holds-'!=', fails-(==)]),
    permutation(Operands, [X, Zero]),
    zero(Zero).
is_sound(Way, Test, X) :-
    operator(Test, call(Name), [X]),
    member(Way-Class, [holds-isfinite, fails-isnan, fails-isinf]),
    sub_atom(Name, _, _, _, Class).

%!  picked(+Statement, ?Variable, -Value) is semidet.
%
%   Statement runs only where the integer Variable equals the polynomial Value.

picked(Statement, Variable, Value) :-
    inside(Loop, Statement),
    picks(Loop, Variable, Value).

picks(Loop, Variable, Value) :-
    control_dep(Check, Loop, loop),
    check_r(Check, Test),
    operator(Test, picks, [Variable, Row]),
    index_inst(Row, Value).

%!  always_before(+One, +Other) is semidet.
%
%   Whenever Other runs, One has run just once in the same iteration of the loops around it.

always_before(One, Other) :-
    precedes(One, Other),
    forall(inside(Parent, One), ( inside(Parent, Other), for_r(Parent, _, _) ; picks(Parent, _, _) )).

%!  follows(+Statement, +Earlier) is semidet.
%
%   In an iteration of the outermost loop, Statement starts only when Earlier has run for the last time.

follows(Statement, Earlier) :-
    precedes(Earlier, Statement),
    \+ ( inside(Loop, Earlier),
         inside(Loop, Statement),
         for_r(Loop, _, _),
         control_dep(Loop, _, _),
         \+ picks(Loop, _, _)
       ).
