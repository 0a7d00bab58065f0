:- module(closure_step, [closure_step/1, pivot/2]).

/** <module> One step of a closure, as in Floyd-Warshall

    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
*/

:- use_module('../vocabulary').
:- use_module([count_loop, parallel_loop]).

vocabulary:concept(closure_step, closure_step_r, [loop]).
vocabulary:as_written(closure_step).

%!  closure_step(?Loop) is nondet.
%
%   The iterations of Loop depend on each other only through one of them, the pivot. So those
%   before it are independent, and so are those after it.

closure_step(Loop) :-
    count_loop(Loop),
    \+ opaque_within(Loop, _),
    once(pivot(Loop, _)).

%!  pivot(+Loop, -Pivot) is nondet.
%
%   Loop carries dependences, and each has one end in the iteration with the count Pivot.

pivot(Loop, Pivot) :-
    findall(Source-Sink,
            ( data_dep(_, Source, Sink, Variable, Loop), is_shared(Loop, Variable) ),
            [First-Second|Others]),
    pivot_dep(First, Second, Loop, Pivot),
    forall(member(Source-Sink, Others), pivot_dep(Source, Sink, Loop, Pivot)).
