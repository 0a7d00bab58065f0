:- module(count_loop, [count_loop/1]).

/** <module> Counted loop

    for (i = first; i < last; i++)
*/

:- use_module('../vocabulary').

vocabulary:concept(count_loop, count_loop_r, [loop]).

%!  count_loop(?Loop) is nondet.
%
%   Loop's number of trips is known as it starts.

count_loop(Loop) :-
    for_r(Loop, _, _).
