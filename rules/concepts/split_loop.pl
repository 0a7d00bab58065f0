:- module(split_loop, [split_loop/1, sequential_part/2]).

/** <module> Loop with a costly parallel part, and a sequential part that follows it

    for (i = 0; i < n; i++) {
        t = f(x[i]);
        y[i] = state = state / 2 + t;
    }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module([count_loop, parallel_loop]).

vocabulary:concept(split_loop, split_loop_r, [loop]).
vocabulary:as_written(split_loop).

%!  split_loop(?Loop) is nondet.
%
%   Loop has a sequential part, and costly work that does not wait for it.

split_loop(Loop) :-
    count_loop(Loop),
    \+ opaque_within(Loop, _),
    sequential_part(Loop, [First|Others]),
    once(costly_work(Loop, [First|Others])).

%!  sequential_part(+Loop, -Statements) is det.
%
%   The statements that wait for an earlier iteration, and those that must stay after them. An inner
%   loop goes with all that it holds.

sequential_part(Loop, Statements) :-
    findall(Sink, waits(Loop, Sink), Sinks),
    findall(From-To, drags(Loop, From, To), Edges),
    sort(Sinks, Start),
    reachable(Start, Edges, Statements).

waits(Loop, Sink) :-
    data_dep(_, _, Sink:_, Variable, Loop),
    \+ ( private(Loop, Variable),
         ( touches(Loop, Variable, _, reads) ; scalar_var_def(Variable, _, other) )
       ).

drags(_, Source, Sink) :-
    data_dep(_, Source:_, Sink:_, _, none).
drags(Loop, Sink, Source) :-
    data_dep(_, Source:_, Sink:Access, Variable, none),
    private(Loop, Variable),
    array_elem_inst(Access, _, _).
drags(Loop, Outer, Statement) :-
    control_dep(Statement, Outer, _),
    inside(Loop, Outer).
drags(Loop, Statement, Inner) :-
    inside(Loop, Inner),
    \+ if_r(Inner, _),
    inside(Inner, Statement).

reachable(Known, Edges, All) :-
    findall(To, ( member(From-To, Edges), memberchk(From, Known) ), Next),
    append(Known, Next, Both),
    sort(Both, More),
    (   More == Known
    ->  All = Known
    ;   reachable(More, Edges, All)
    ).

costly_work(Loop, Sequential) :-
    ( for_r(Inner, _, _) ; while_r(Inner) ),
    inside(Loop, Inner),
    \+ memberchk(Inner, Sequential).
costly_work(Loop, Sequential) :-
    ( assign_r(Statement, _, Value) ; if_r(Statement, Value) ),
    inside(Loop, Statement),
    part(Value, Call),
    operator(Call, call(_), _),
    \+ ( member(Writer, Sequential), assign_r(Writer, Target, _),
         same_variable(Target, Read), depends_on(Call, Read)
       ).

same_variable(Access, Other) :-
    variable(Access, Variable),
    variable(Other, Variable).
