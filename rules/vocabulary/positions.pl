:- module(positions, [trips/2, same_array/2, element_at/3, unit_stride/2]).

/** <module> Where accesses fall, by comparing polynomials */

:- use_module('../facts').
:- use_module(polynomials).

%!  trips(+Loop, +Polynomial) is semidet.
%
%   Loop runs Polynomial times.

trips(Loop, Polynomial) :-
    for_r(Loop, _, Trips),
    equal(Trips, Polynomial).

%!  same_array(+Access, ?Other) is nondet.
%
%   Access and Other are elements of one array.

same_array(Access, Other) :-
    array_elem_inst(Access, Array, _),
    array_elem_inst(Other, Array, _).

%!  element_at(+Access, +Bindings, ?Other) is nondet.
%
%   Other is the element that Access would be, given Bindings: a list of `Unknown = Polynomial`,
%   where an unknown is `count(Loop)` or an atom of a polynomial.

element_at(Access, Bindings, Other) :-
    array_elem_inst(Access, Array, Offset),
    array_elem_inst(Other, Array, OtherOffset),
    substituted(Bindings, Offset, Moved),
    equal(Moved, OtherOffset).

%!  unit_stride(?Loop, ?Access) is nondet.
%
%   Loop takes Access to a neighbouring element.

unit_stride(Loop, Access) :-
    stride(Access, Loop, Stride),
    memberchk(Stride, [1, -1]).
