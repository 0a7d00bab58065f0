:- module(choices, [stores_if/4, exceeds/3, measure/3]).

/** <module> Assignments that depend on a comparison */

:- use_module('../facts').
:- use_module(arithmetic).

%!  stores_if(?Statement, ?Choice, ?Target, ?Value) is nondet.
%
%   Statement stores Value in Target or leaves it as it is. Choice is `choice(Chooser, Outcome)`:
%   the statement that decides, and the `holds(Test)`, `fails(Test)` or `call(Name, Operands)`
%   under which the store is made.

stores_if(Statement, choice(Branch, Outcome), Target, Value) :-
    assign_r(Statement, Target, Stored),
    plain(Stored, Value),
    control_dep(Statement, Branch, Way),
    if_r(Branch, Test),
    outcome(Way, Test, Outcome).
stores_if(Statement, choice(Statement, Outcome), Target, Value) :-
    assign_r(Statement, Target, Stored),
    plain(Stored, Chosen),
    operator(Chosen, ?:, [Test, Then, Else]),
    member(Way-New-Old, [then-Then-Else, else-Else-Then]),
    plain(Old, Target),
    plain(New, Value),
    outcome(Way, Test, Outcome).
stores_if(Statement, choice(Statement, call(Name, [Value, Target])), Target, Value) :-
    assign_r(Statement, Target, Stored),
    plain(Stored, Call),
    operator(Call, call(Name), Operands),
    maplist(plain, Operands, Plain),
    permutation(Plain, [Value, Target]).

outcome(then, Test, holds(Test)).
outcome(else, Test, fails(Test)).

%!  exceeds(+Outcome, ?Larger, ?Smaller) is nondet.
%
%   Outcome means that Larger is above Smaller, or at least not below it.

exceeds(holds(Test), Larger, Smaller) :-
    operator(Test, Operator, Operands),
    maplist(plain, Operands, [Left, Right]),
    ordering(Operator, Left-Right, Larger-Smaller).
exceeds(holds(Test), Larger, Smaller) :-
    operator(Test, !, [Opposite]),
    exceeds(fails(Opposite), Larger, Smaller).
exceeds(fails(Test), Larger, Smaller) :-
    exceeds(holds(Test), Smaller, Larger).
exceeds(call(Name, [Larger, Smaller]), Larger, Smaller) :-
    memberchk(Name, [fmax, fmaxf, fmaxl]).

ordering(>, Left-Right, Left-Right).
ordering(>=, Left-Right, Left-Right).
ordering(<, Left-Right, Right-Left).
ordering(<=, Left-Right, Right-Left).

%!  measure(+Expression, ?Access, ?How) is nondet.
%
%   Expression is the `value` or the `magnitude` of the array element Access.

measure(Access, Access, value) :-
    array_elem_inst(Access, _, _).
measure(Expression, Access, magnitude) :-
    operator(Expression, call(Name), [Operand]),
    memberchk(Name, [abs, fabs, fabsf, fabsl, labs]),
    plain(Operand, Access),
    array_elem_inst(Access, _, _).
