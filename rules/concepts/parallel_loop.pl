:- module(parallel_loop, [parallel_loop/1, is_shared/2, opaque_within/2, reduced/3, total/2]).

/** <module> Parallel loop

    for (i = 0; i < n; i++) {
        t = f(x[i]);
        y[i] = t * t;
        sum += t;
    }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module([count_loop, raised_flag]).

vocabulary:concept(parallel_loop, parallel_loop_r, [loop]).
vocabulary:as_written(parallel_loop).

vocabulary:objection(parallel_loop(Loop), Why) :-
    hindrance(Loop, Why).

%!  parallel_loop(?Loop) is nondet.
%
%   The iterations of Loop may run in any order, given copies of its private variables, and with
%   its reductions combined afterwards.

parallel_loop(Loop) :-
    count_loop(Loop),
    \+ hindrance(Loop, _).

hindrance(Loop, statement(Statement)) :-
    opaque_within(Loop, Statement),
    opaque_r(Statement, Code),
    \+ ( vouched(Loop), Code == 'unknown-call' ).
hindrance(Loop, dependence(Source, Sink)) :-
    member(Certainty, [certain, possible]),
    member(Kind, [true, anti, output]),
    data_dep(Kind, Source, Sink, Variable, Loop),
    certainty(Source, Sink, Loop, Certainty),
    \+ ( Certainty = possible, vouched(Loop), array_var_definition(Variable, _, _) ),
    is_shared(Loop, Variable).

certainty(Source, Sink, Loop, Certainty) :-
    (   certain_dep(Source, Sink, Loop)
    ->  Certainty = certain
    ;   Certainty = possible
    ).

%!  opaque_within(+Loop, -Statement) is nondet.
%
%   Statement has no normal form, and is in Loop or in the nest's header.

opaque_within(Loop, Statement) :-
    opaque_r(Statement, _),
    ( inside(Loop, Statement) ; \+ control_dep(Statement, _, _) ).

%!  is_shared(+Loop, +Variable) is semidet.
%
%   Variable is neither private to the iterations of Loop, nor the total of a reduction.

is_shared(Loop, Variable) :-
    \+ private(Loop, Variable),
    \+ reduced(Loop, Variable, _).

%!  reduced(+Loop, ?Variable, -Operator) is nondet.
%
%   Loop only combines values into Variable, a scalar or one element, with an Operator of
%   combines/3, or as a `flag(Value)`.

reduced(Loop, Variable, Operator) :-
    total(Variable, Total),
    \+ private(Loop, Variable),
    setof(User, user(Loop, Total, User), Users),
    member(Operator, [+, *, max, min, '|', &, ^, '||', &&]),
    forall(member(User, Users), combines(User, Total, Operator)).
reduced(Loop, Variable, flag(Value)) :-
    total(Variable, Flag),
    once(raised_flag(Loop, Flag, Value)).

%!  total(?Variable, ?Total) is nondet.
%
%   Total is the only access to Variable, and no loop moves it.

total(Variable, Total) :-
    scalar_var_inst(Total, Variable).
total(Variable, Total) :-
    array_var_definition(Variable, _, _),
    findall(Access, array_elem_inst(Access, Variable, _), [Total]),
    \+ moves(Total, _).

user(Loop, Total, User) :-
    (   data_dep(_, User:Total, _, _, Loop)
    ;   data_dep(_, _, User:Total, _, Loop)
    ).
