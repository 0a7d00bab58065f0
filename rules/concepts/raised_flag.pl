:- module(raised_flag, [raised_flag/3]).

/** <module> Flag that any iteration may raise

    for (i = 0; i < n; i++)
        if (x[i] != y[i])
            changed = 1;
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).

vocabulary:concept(raised_flag, raised_flag_r, [loop, flag, value]).
vocabulary:as_written(raised_flag).

%!  raised_flag(?Loop, ?Flag, ?Value) is nondet.
%
%   Some iterations of Loop store the constant Value in the integer Flag, and none reads it.

raised_flag(Loop, Flag, Value) :-
    assign_r(Raises, Flag, Value),
    expr_type(Flag, integer(_)),
    forall(part(Value, Part), ( val_inst(Part, _) ; operator(Part, _, [_|_]) )),
    inside(Loop, Raises),
    for_r(Loop, _, _),
    fixed(Loop, Flag),
    variable(Flag, Variable),
    forall(touches(Loop, Variable, Statement:_, _),
           ( assign_r(Statement, Flag, Value), \+ repeats(Loop, Statement) )).
