:- module(positions, [equal/2, trips/2, same_array/2, element_at/3]).

/** <module> Where accesses fall, by comparing polynomials */

:- use_module('../facts').

%!  equal(+Polynomial, +Other) is semidet.

equal(Polynomial, Other) :-
    findall(Atoms-Scale, term(Polynomial - Other, Atoms, Scale), Terms),
    forall(member(Atoms-_, Terms),
           ( findall(Scale, member(Atoms-Scale, Terms), Scales),
             sum_list(Scales, 0)
           )).

term(Polynomial, Atoms, Scale) :-
    (   integer(Polynomial)
    ->  Atoms-Scale = []-Polynomial
    ;   Polynomial = A + B
    ->  ( term(A, Atoms, Scale) ; term(B, Atoms, Scale) )
    ;   Polynomial = A - B
    ->  term(A + -1*B, Atoms, Scale)
    ;   Polynomial = A * B
    ->  term(A, Left, LeftScale),
        term(B, Right, RightScale),
        append(Left, Right, Unsorted),
        msort(Unsorted, Atoms),
        Scale is LeftScale * RightScale
    ;   Atoms-Scale = [Polynomial]-1
    ).

%!  trips(+Loop, +Polynomial) is semidet.
%
%   Loop runs Polynomial times.

trips(Loop, Polynomial) :-
    for_r(Loop, _, Trips),
    equal(Trips, Polynomial).

%!  same_array(+Access, ?Other) is nondet.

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
    bound(Bindings, Offset, Moved),
    equal(Moved, OtherOffset),
    row(Access, Row),
    row(Other, OtherRow),
    bound(Bindings, Row, MovedRow),
    equal(MovedRow, OtherRow).

row(Access, Row) :-
    findall(count(Loop), stride(Access, Loop, next_row), Rows),
    (   Rows = [Row|_]
    ->  true
    ;   Row = 0
    ).

bound(Bindings, Term, Result) :-
    (   memberchk(Term = Value, Bindings)
    ->  Result = Value
    ;   compound(Term)
    ->  mapargs(bound(Bindings), Term, Result)
    ;   Result = Term
    ).
