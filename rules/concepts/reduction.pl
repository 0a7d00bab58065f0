:- module(reduction, [reduction/3]).

/** <module> Reduction

    for (i = 0; i < n; i++)                    for (i = 0; i < n; i++)
        sum += f(x[i]);                            product *= x[i];
*/

:- use_module('../vocabulary').
:- use_module([count_loop, elem_update]).

vocabulary:concept(reduction, reduction_r, [statement, loop, result]).

%!  reduction(?Update, ?Loop, ?Result) is nondet.
%
%   Each iteration of Loop adds a value of its own to Result, or multiplies Result by it.

reduction(Update, Loop, Result) :-
    elem_update(Update, Result),
    inside(Loop, Update),
    count_loop(Loop),
    fixed(Loop, Result),
    assign_r(Update, Result, Value),
    once(( part(Value, Part), \+ invariant(Loop, Part), \+ part(Part, Result) )),
    combines(Loop, Update).

combines(Loop, Update) :-
    once(adds(Update, _, _)),
    only_accumulates(Loop, Update).
combines(Loop, Update) :-
    multiplies(Update, _, _),
    only_multiplies(Loop, Update).
