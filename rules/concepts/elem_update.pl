:- module(elem_update, [elem_update/2]).

/** <module> Element update

    y[i] = 2 * y[i] + 1;
*/

:- use_module('../vocabulary').

vocabulary:concept(elem_update, elem_update_r, [statement, element]).

%!  elem_update(?Statement, ?Element) is nondet.
%
%   Statement gives Element, which may be a scalar, a new value that depends on its old one.

elem_update(Statement, Element) :-
    assign_r(Statement, Element, Value),
    once(part(Value, Element)).
