:- module(polynomials,
          [equal/2, simplified/2, constant/2, coefficient/4, free_of/2, substituted/3, ratio/3]).

/** <module> Arithmetic on polynomials */

%!  equal(+Polynomial, +Other) is semidet.
%
%   Polynomial equals Other, whatever their unknowns are.

equal(Polynomial, Other) :-
    expanded(Polynomial - Other, []).

%!  simplified(+Polynomial, ?Sum) is semidet.
%
%   Sum is `0 + Scale*Unknown*... + ...`, the one form that all equal polynomials have.

simplified(Polynomial, Sum) :-
    expanded(Polynomial, Terms),
    written(Terms, Sum).

%!  constant(+Polynomial, ?Integer) is semidet.
%
%   Polynomial always equals Integer.

constant(Polynomial, Integer) :-
    expanded(Polynomial, Terms),
    (   Terms == []
    ->  Integer = 0
    ;   Terms = [[]-Integer]
    ).

%!  coefficient(+Polynomial, +Unknown, -Slope, -Rest) is det.
%
%   Polynomial is Slope times Unknown, plus Rest.

coefficient(Polynomial, Unknown, Slope, Rest) :-
    expanded(Polynomial, Terms),
    findall(Others-Scale,
            ( member(Unknowns-Scale, Terms), selectchk(Unknown, Unknowns, Others) ),
            Divided),
    simplified_terms(Divided, Slope),
    simplified(Polynomial - Slope*Unknown, Rest).

simplified_terms(Terms, Sum) :-
    msort(Terms, Sorted),
    written(Sorted, Sum).

%!  ratio(+Polynomial, +Unit, -Ratio) is semidet.
%
%   Polynomial is Unit times Ratio, which is an integer or a single unknown.

ratio(Polynomial, Unit, Ratio) :-
    expanded(Polynomial, [Unknowns-Scale|_]),
    expanded(Unit, [_-UnitScale|_]),
    Times is Scale // UnitScale,
    member(Ratio, [Times|Unknowns]),
    equal(Polynomial, Unit*Ratio),
    !.

%!  free_of(+Pattern, +Term) is semidet.
%
%   Nothing in Term has the form of Pattern, such as `count(_)`.

free_of(Pattern, Term) :-
    \+ ( sub_term(Part, Term), subsumes_term(Pattern, Part) ).

%!  substituted(+Bindings, +Polynomial, -Result) is det.
%
%   Result is Polynomial with the values of Bindings, a list of `Unknown = Polynomial`.

substituted(Bindings, Term, Result) :-
    (   memberchk(Term = Value, Bindings)
    ->  Result = Value
    ;   compound(Term)
    ->  mapargs(substituted(Bindings), Term, Result)
    ;   Result = Term
    ).

%   A term is `Unknowns-Scale`. Terms are sorted, and no scale is zero.

expanded(Polynomial, Terms) :-
    findall(Unknowns-Scale, term(Polynomial, Unknowns, Scale), All),
    keysort(All, Sorted),
    gathered(Sorted, Terms).

term(Polynomial, Unknowns, Scale) :-
    (   integer(Polynomial)
    ->  Unknowns-Scale = []-Polynomial
    ;   Polynomial = A + B
    ->  ( term(A, Unknowns, Scale) ; term(B, Unknowns, Scale) )
    ;   Polynomial = A - B
    ->  ( term(A, Unknowns, Scale) ; term(B, Unknowns, Opposite), Scale is -Opposite )
    ;   Polynomial = A * B
    ->  term(A, Left, LeftScale),
        term(B, Right, RightScale),
        append(Left, Right, Unsorted),
        msort(Unsorted, Unknowns),
        Scale is LeftScale * RightScale
    ;   Unknowns-Scale = [Polynomial]-1
    ).

gathered([], []).
gathered([Unknowns-Scale|Rest], Terms) :-
    (   Rest = [Unknowns-Other|More]
    ->  Sum is Scale + Other,
        gathered([Unknowns-Sum|More], Terms)
    ;   Scale =:= 0
    ->  gathered(Rest, Terms)
    ;   Terms = [Unknowns-Scale|Others],
        gathered(Rest, Others)
    ).

written(Terms, Sum) :-
    foldl(plus_term, Terms, 0 + 0, Sum).

plus_term(Unknowns-Scale, Sum, Sum + Product) :-
    foldl(times, Unknowns, Scale, Product).

times(Unknown, Product, Product * Unknown).
