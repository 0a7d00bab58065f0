:- module(arithmetic,
          [ part/2, plain/2, zero/1, addends/2, factors/3, adds/3, scaled_by/4,
            unconjugated/3, divides/4
          ]).

/** <module> Values as sums and products

An _addend_ is `Sign-Expression`, with a sign of 1 or -1. A _factor_ is an expression, or
`over(Expression)` for a divisor.
*/

:- use_module('../facts').

%!  part(+Expression, ?Part) is nondet.
%
%   Part is Expression or anything in it, short of subscripts.

part(Expression, Expression).
part(Expression, Part) :-
    operator(Expression, _, Operands),
    member(Operand, Operands),
    part(Operand, Part).

%!  plain(+Expression, ?Plain) is semidet.
%
%   Plain is Expression without the changes of floating-point precision around it.

plain(Expression, Plain) :-
    (   operator(Expression, cast, [Inner]),
        expr_type(Expression, To),
        expr_type(Inner, From),
        keeps_value(From, To)
    ->  plain(Inner, Plain)
    ;   Plain = Expression
    ).

keeps_value(real(_), real(_)).
keeps_value(real(_), complex(_)).
keeps_value(complex(_), complex(_)).

%!  zero(+Expression) is semidet.

zero(Expression) :-
    (   operator(Expression, cast, [Inner])
    ->  zero(Inner)
    ;   val_inst(Expression, Number),
        number(Number),
        Number =:= 0
    ).

%!  addends(+Expression, -Addends) is det.

addends(Expression, Addends) :-
    phrase(addends(1, Expression), Addends).

addends(Sign, Expression) -->
    { plain(Expression, Plain),
      Opposite is -Sign
    },
    (   { operator(Plain, +, [Left, Right]) }
    ->  addends(Sign, Left), addends(Sign, Right)
    ;   { operator(Plain, -, [Left, Right]) }
    ->  addends(Sign, Left), addends(Opposite, Right)
    ;   { operator(Plain, neg, [Inner]) }
    ->  addends(Opposite, Inner)
    ;   [Sign-Expression]
    ).

%!  factors(+Addend, -Sign, -Factors) is det.
%
%   A part that is the same throughout the nest stays whole, so that it is rounded as before.

factors(Outer-Expression, Sign, Factors) :-
    phrase(multiplied(Expression), Parts),
    partition(==(minus), Parts, Minuses, Factors),
    length(Minuses, Count),
    Sign is Outer * (-1)**Count.

multiplied(Expression) -->
    { plain(Expression, Plain) },
    (   { \+ ( part(Plain, Part), changing(Part) ) }
    ->  [Expression]
    ;   { operator(Plain, *, [Left, Right]) }
    ->  multiplied(Left), multiplied(Right)
    ;   { operator(Plain, /, [Left, Right]), \+ expr_type(Plain, integer(_)) }
    ->  multiplied(Left), [over(Right)]
    ;   { operator(Plain, neg, [Inner]) }
    ->  [minus], multiplied(Inner)
    ;   [Plain]
    ).

changing(Part) :-
    moves(Part, _).
changing(Part) :-
    zero(Part).

%!  adds(?Update, ?Sum, -Addends) is nondet.
%
%   Update adds Addends to Sum, and does nothing else.

adds(Update, Sum, Addends) :-
    assign_r(Update, Sum, Value),
    addends(Value, All),
    select(1-Old, All, Addends),
    plain(Old, Sum),
    \+ ( member(_-Addend, Addends), part(Addend, Sum) ).

%!  scaled_by(?Update, ?X, ?Y, -Scale) is nondet.
%
%   Update adds the product of X, Y and Scale, which is `Sign-Factors`. X and Y may be conjugated.

scaled_by(Update, X, Y, Sign-Others) :-
    adds(Update, _, [Addend]),
    factors(Addend, Sign, Factors),
    select(First, Factors, Rest),
    unconjugated(First, X, _),
    select(Second, Rest, Others),
    unconjugated(Second, Y, _).

%!  unconjugated(+Factor, ?Access, -Conjugated) is semidet.

unconjugated(Factor, Access, Conjugated) :-
    atom(Factor),
    (   operator(Factor, conj, [Inner])
    ->  plain(Inner, Access),
        Conjugated = true
    ;   Access = Factor,
        Conjugated = false
    ).

%!  divides(?Statement, ?Element, ?Divisor, ?Addends) is nondet.
%
%   Statement stores in Element the sum of Addends, divided by Divisor.

divides(Statement, Element, Divisor, Addends) :-
    assign_r(Statement, Element, Value),
    plain(Value, Quotient),
    operator(Quotient, /, [Dividend, Converted]),
    plain(Converted, Divisor),
    addends(Dividend, Addends).
