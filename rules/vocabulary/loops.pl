:- module(loops,
          [ inside/2, repeats/2, loops_around/2, rectangular/2, fixed/2, invariant/2, constant_factors/2,
            adds_product/4, carries_no_dependence/2, only_accumulates/2, only_multiplies/2, feeds/3
          ]).

/** <module> Loops, and the dependences that they carry */

:- use_module('../facts').
:- use_module(arithmetic).

%!  inside(?Outer, ?Statement) is nondet.
%
%   Statement is somewhere under the loop or branch Outer.

inside(Outer, Statement) :-
    control_dep(Statement, Parent, _),
    (   Outer = Parent
    ;   inside(Outer, Parent)
    ).

%!  repeats(?Loop, ?Statement) is nondet.
%
%   Statement is under Loop with no branch between them.

repeats(Loop, Statement) :-
    control_dep(Statement, Parent, loop),
    (   Loop = Parent
    ;   repeats(Loop, Parent)
    ).

%!  loops_around(+Statement, -Loops) is det.
%
%   Statement has no loops around it but Loops. They are listed innermost first.

loops_around(Statement, Loops) :-
    findall(Loop, (inside(Loop, Statement), for_r(Loop, _, _)), Loops).

%!  rectangular(+One, +Other) is semidet.
%
%   One and Other are two loops, and neither's number of trips depends on the other.

rectangular(One, Other) :-
    One \== Other,
    \+ bounded_by(One, Other),
    \+ bounded_by(Other, One).

bounded_by(Inner, Outer) :-
    for_r(Inner, _, Trips),
    sub_term(count(Outer), Trips).

%!  fixed(+Loop, +Access) is semidet.
%
%   Access is the same variable or element in every iteration of Loop.

fixed(Loop, Access) :-
    \+ moves(Access, Loop).

%!  invariant(+Loop, +Expression) is semidet.
%
%   Expression has the same value in every iteration of Loop. It may be a factor.

invariant(Loop, over(Divisor)) :-
    invariant(Loop, Divisor).
invariant(Loop, Expression) :-
    atom(Expression),
    forall(part(Expression, Part),
           ( fixed(Loop, Part),
             \+ ( data_dep(true, Writer:_, _:Part, _, _),
                  inside(Loop, Writer)
                )
           )).

%!  constant_factors(+Statement, +Factors) is semidet.
%
%   No loop around Statement changes any of Factors.

constant_factors(Statement, Factors) :-
    forall(inside(Loop, Statement), maplist(invariant(Loop), Factors)).

%!  adds_product(?Update, +Loop, ?X, ?Y) is nondet.
%
%   Update adds X times Y, times only what Loop does not change.

adds_product(Update, Loop, X, Y) :-
    scaled_by(Update, X, Y, _-Others),
    maplist(invariant(Loop), Others).

%!  carries_no_dependence(+Loop, +Statement) is semidet.
%
%   The iterations of Loop could run Statement in any order.

carries_no_dependence(Loop, Statement) :-
    \+ data_dep(_, Statement:_, Statement:_, _, Loop).

%!  only_accumulates(+Loop, +Update) is semidet.
%
%   From one iteration of Loop to the next, nothing uses Update's target but to add to it.

only_accumulates(Loop, Update) :-
    forall(shares_target(Loop, Update, Other:Access), adds(Other, Access, _)).

%!  only_multiplies(+Loop, +Update) is semidet.
%
%   From one iteration of Loop to the next, nothing uses Update's target but to multiply it.

only_multiplies(Loop, Update) :-
    forall(shares_target(Loop, Update, Other:Access), multiplies(Other, Access, _)).

shares_target(Loop, Update, Use) :-
    assign_r(Update, Target, _),
    (   data_dep(_, Update:Target, Use, _, Loop)
    ;   data_dep(_, Use, Update:Target, _, Loop)
    ).

%!  feeds(?Loop, ?Writer, ?Read) is nondet.
%
%   What the statement Writer stores, Read (a `Statement:Access`) uses in a later iteration of Loop.

feeds(Loop, Writer, Read) :-
    data_dep(true, Writer:_, Read, _, Loop).
