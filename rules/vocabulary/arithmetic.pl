:- module(arithmetic,
          [ part/2, depends_on/2, plain/2, zero/1, equals/2, addends/2, factors/3, adds/3,
            adds_term/3, multiplies/3, scaled_by/4, same_scale/2, unconjugated/3, divides/3,
            takes_root/2, magnitude/2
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

%!  depends_on(+Expression, +Access) is semidet.
%
%   Expression reads Access, which the nest writes, as an operand or in any other way.

depends_on(Expression, Access) :-
    once(( part(Expression, Part),
           ( Part = Access ; hidden_read(Part, Access) )
         )).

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
%
%   Expression is the number zero.

zero(Expression) :-
    equals(0, Expression).

%!  equals(+Integer, +Expression) is semidet.
%
%   Expression is that number, in any type.

equals(Integer, Expression) :-
    (   operator(Expression, cast, [Inner])
    ->  equals(Integer, Inner)
    ;   val_inst(Expression, Number),
        number(Number),
        Number =:= Integer
    ).

%!  addends(+Expression, -Addends) is det.
%
%   Expression is the sum of Addends.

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
%   Addend is Sign times the product of Factors. A part that is the same throughout the nest stays
%   whole, so that it is rounded as before.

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
changing(Part) :-
    assign_r(_, Part, _).

%!  adds(?Update, ?Sum, -Addends) is nondet.
%
%   Update adds Addends to Sum, and does nothing else.

adds(Update, Sum, Addends) :-
    assign_r(Update, Sum, Value),
    addends(Value, All),
    select(1-Old, All, Addends),
    plain(Old, Sum),
    \+ ( member(_-Addend, Addends), depends_on(Addend, Sum) ).

%!  adds_term(?Update, -Sign, -Factors) is nondet.
%
%   Update adds one product to its target, and does nothing else.

adds_term(Update, Sign, Factors) :-
    adds(Update, _, [Addend]),
    factors(Addend, Sign, Factors).

%!  multiplies(?Update, ?Target, -Scale) is nondet.
%
%   Update multiplies Target by Scale, which is `Sign-Factors`, and does nothing else.

multiplies(Update, Target, Sign-Factors) :-
    assign_r(Update, Target, Value),
    factors(1-Value, Sign, All),
    selectchk(Target, All, Factors),
    \+ ( member(Factor, Factors),
         ( Factor = over(Used) -> true ; Used = Factor ),
         depends_on(Used, Target)
       ).

%!  scaled_by(?Update, ?X, ?Y, -Scale) is nondet.
%
%   Update adds the product of X, Y and Scale, which is `Sign-Factors`. X and Y may be conjugated.

scaled_by(Update, X, Y, Sign-Others) :-
    adds_term(Update, Sign, Factors),
    select(First, Factors, Rest),
    unconjugated(First, X, _),
    select(Second, Rest, Others),
    unconjugated(Second, Y, _).

%!  same_scale(+Product, +Other) is semidet.
%
%   Each is `Update:X*Y`, and both multiply their X and Y by the same.

same_scale(Update:X*Y, Other:U*V) :-
    once(( scaled_by(Update, X, Y, Sign-Factors),
           scaled_by(Other, U, V, Sign-Same),
           permutation(Factors, Same)
         )).

%!  unconjugated(+Factor, ?Access, -Conjugated) is semidet.
%
%   Factor is Access or its conjugate. Conjugated is `true` for the latter, and else `false`.

unconjugated(Factor, Access, Conjugated) :-
    atom(Factor),
    (   operator(Factor, conj, [Inner])
    ->  plain(Inner, Access),
        Conjugated = true
    ;   Access = Factor,
        Conjugated = false
    ).

%!  divides(?Statement, ?Element, ?Divisor) is nondet.
%
%   Statement divides Element by Divisor, or multiplies it by the reciprocal.

divides(Statement, Element, Divisor) :-
    multiplies(Statement, Element, 1-Factors),
    exclude(equals(1), Factors, [over(Converted)]),
    plain(Converted, Divisor).

%!  takes_root(?Statement, ?Element) is nondet.
%
%   Statement replaces Element by its square root.

takes_root(Statement, Element) :-
    assign_r(Statement, Element, Value),
    plain(Value, Root),
    operator(Root, call(Name), [Operand]),
    memberchk(Name, [sqrt, sqrtf, sqrtl]),
    plain(Operand, Element).

%!  magnitude(+Expression, ?Operand) is semidet.
%
%   Expression is the absolute value of Operand.

magnitude(Expression, Operand) :-
    plain(Expression, Plain),
    (   operator(Plain, call(Name), [Converted])
    ->  memberchk(Name, [abs, fabs, fabsf, fabsl, labs]),
        plain(Converted, Operand)
    ;   operator(Plain, ?:, [Test, Then, Else]),
        operator(Test, Operator, [Tested, Zero]),
        zero(Zero),
        plain(Tested, Operand),
        memberchk(Operator-Kept-Negated, [(>)-Then-Else, (>=)-Then-Else, (<)-Else-Then, (<=)-Else-Then]),
        plain(Kept, Operand),
        operator(Negated, neg, [Operand])
    ).
