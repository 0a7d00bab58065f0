:- module(array_reduction, [array_reduction/2, array_operator/3]).

/** <module> Array reduction

    for (i = 0; i < n; i++)                    for (i = 0; i < n; i++)
        count[key[i]]++;                           for (j = i + 1; j < n; j++) {
                                                       force[i] += f(i, j);
                                                       force[j] -= f(i, j);
                                                   }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module([count_loop, parallel_loop]).

vocabulary:concept(array_reduction, array_reduction_r, [loop, element]).
vocabulary:as_written(array_reduction).

%!  array_reduction(?Loop, ?Element) is nondet.
%
%   Iterations of Loop may meet in the array of Element, but they only combine values into it.

array_reduction(Loop, Element) :-
    count_loop(Loop),
    array_var_definition(Array, _, _),
    once(data_dep(_, _, _, Array, Loop)),
    is_shared(Loop, Array),
    once(( touches(Loop, Array, _:Element, _), moves_within(Loop, Element) )),
    once(array_operator(Loop, Array, _)).

moves_within(Loop, Element) :-
    moves(Element, Mover),
    ( Mover = Loop ; inside(Loop, Mover) ).

%!  array_operator(+Loop, +Array, ?Operator) is nondet.
%
%   Every use of Array in Loop combines a value into an element with Operator.

array_operator(Loop, Array, Operator) :-
    array_var_definition(Array, _, Type),
    (   Type = real(_),
        Operator = (+)
    ;   Type = integer(_),
        member(Operator, [+, '|', &, ^, max, min])
    ),
    forall(touches(Loop, Array, Statement:Element, _), combines(Statement, Element, Operator)).
