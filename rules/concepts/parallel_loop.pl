:- module(parallel_loop, [parallel_loop/1, reduced/3, total/2]).

/** <module> Parallel loop

    for (i = 0; i < n; i++) {
        t = f(x[i]);
        y[i] = t * t;
        sum += t;
    }
*/

:- use_module('../vocabulary').
:- use_module(count_loop).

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
    opaque_r(Statement, Code),
    ( inside(Loop, Statement) ; \+ control_dep(Statement, _, _) ),
    \+ ( vouched(Loop), Code == 'unknown-call' ).
hindrance(Loop, dependence(Source, Sink)) :-
    member(Certainty, [certain, possible]),
    member(Kind, [true, anti, output]),
    data_dep(Kind, Source, Sink, Variable, Loop),
    certainty(Source, Sink, Loop, Certainty),
    \+ ( Certainty = possible, vouched(Loop), array_var_definition(Variable, _, _) ),
    \+ private(Loop, Variable),
    \+ reduced(Loop, Variable, _).

certainty(Source, Sink, Loop, Certainty) :-
    (   certain_dep(Source, Sink, Loop)
    ->  Certainty = certain
    ;   Certainty = possible
    ).

%!  reduced(+Loop, ?Variable, -Operator) is nondet.
%
%   Loop only combines values into Variable, a scalar or one element, with `+`, `*`, `max` or `min`.

reduced(Loop, Variable, Operator) :-
    total(Variable, Total),
    \+ private(Loop, Variable),
    setof(User, user(Loop, Total, User), Users),
    member(Operator, [+, *, max, min]),
    forall(member(User, Users), combines(User, Total, Operator)).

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

combines(Statement, Total, +) :-
    adds(Statement, Total, _).
combines(Statement, Total, *) :-
    multiplies(Statement, Total, _-Factors),
    \+ memberchk(over(_), Factors).
combines(Statement, Total, Operator) :-
    stores_if(Keeps, choice(Chooser, Outcome), Total, Value),
    memberchk(Statement, [Keeps, Chooser]),
    forall(inside(Chooser, Other), Other == Keeps),
    member(Operator-Larger-Smaller, [max-Value-Total, min-Total-Value]),
    exceeds(Outcome, Larger, Smaller, Ties),
    expr_type(Total, Type),
    expr_type(Value, Type),
    ( Ties \= unordered(_) ; Type = integer(_) ),
    \+ depends_on(Value, Total),
    \+ ( decides(Chooser, Test), part(Test, Part), narrower(Part, Type, Value) ).

decides(Chooser, Test) :-
    ( if_r(Chooser, Test) ; assign_r(Chooser, _, Test) ).

narrower(Part, real(Bits), Value) :-
    \+ part(Value, Part),
    expr_type(Part, real(Fewer)),
    Fewer < Bits.
