:- module(precision, [variant/4, real_variant/3, integer_variant/2, too_precise/2, widens/1]).

/** <module> Which routine keeps a sum's precision */

:- use_module(rules(vocabulary)).

%!  variant(+Update, +X, +Y, -Variant) is semidet.
%
%   X and Y have one floating-point type, and Update keeps the precision of its target. Variant sums
%   their products as precisely. If Update rounds a product to less than its target holds, no
%   routine agrees with it.

variant(Update, X, Y, Variant) :-
    assign_r(Update, Target, Value),
    expr_type(X, Input),
    expr_type(Y, Input),
    expr_type(Target, Output),
    (   sum_type(Update, Sum)
    ->  true
    ;   needs_double(Update, Target)
    ->  Sum = real(64)
    ;   Sum = Output
    ),
    \+ rounds_early(Value, Output),
    routine(Input, Sum, Output, Fixed),
    named(Fixed, Variant).

needs_double(Update, Target) :-
    expr_type(Target, real(32)),
    \+ generic_precision(_),
    adds_term(Update, _, Factors),
    member(Factor, Factors),
    too_precise(Factor, Target).

%!  too_precise(+Factor, +Element) is semidet.
%
%   Factor has a wider type than Element, and is no number that a float holds exactly.

too_precise(over(Divisor), Element) :-
    too_precise(Divisor, Element).
too_precise(Factor, Element) :-
    atom(Factor),
    plain(Factor, Plain),
    expr_type(Plain, real(Bits)),
    expr_type(Element, real(Held)),
    Bits > Held,
    \+ is_float(Plain).

is_float(Expression) :-
    operator(Expression, Operator, [Operand]),
    memberchk(Operator, [neg, cast]),
    is_float(Operand).
is_float(Expression) :-
    val_inst(Expression, Number),
    number(Number),
    Exact is rational(Number),
    max(abs(numerator(Exact)), denominator(Exact)) =< 2**24.

%!  widens(+Update) is semidet.
%
%   Update computes in a wider type than its target has, and rounds once. A routine would round the
%   product as well, which loses a small difference such as `a - (double)x * y`.

widens(Update) :-
    assign_r(Update, Target, Value),
    expr_type(Target, real(Held)),
    plain(Value, Sum),
    expr_type(Sum, real(Bits)),
    Bits > Held.

%!  real_variant(+Statements, +Accesses, -Variant) is semidet.
%
%   The type of Accesses is float or double throughout, with no wider sum or narrower rounding in
%   Statements. Any of those may be `none`.

real_variant(Statements, Accesses, Variant) :-
    maplist(expr_type, Accesses, Types),
    sort(Types, [Type]),
    Type = real(_),
    routine(Type, Type, Type, Fixed),
    \+ ( member(Statement, Statements), sum_type(Statement, _) ),
    \+ ( member(Statement, Statements),
         ( assign_r(Statement, _, Value) ; if_r(Statement, Value) ),
         rounds_early(Value, Type)
       ),
    named(Fixed, Variant).

%!  integer_variant(+Accesses, -Variant) is semidet.
%
%   Accesses are integers of one width, signed or not.

integer_variant(Accesses, Variant) :-
    maplist(expr_type, Accesses, Types),
    sort(Types, [integer(Bits)]),
    memberchk(Bits-Variant, [32-i32, 64-i64]).

named(Fixed, Variant) :-
    (   generic_precision(_)
    ->  memberchk(Fixed, [s, d]),
        Variant = real-Fixed
    ;   Variant = Fixed
    ).

routine(real(32), real(32), real(32), s).
routine(real(64), real(64), real(64), d).
routine(real(32), real(64), real(64), ds).
routine(real(32), real(64), real(32), sds).
routine(complex(32), complex(32), complex(32), c).
routine(complex(64), complex(64), complex(64), z).

rounds_early(Value, Output) :-
    part(Value, Part),
    operator(Part, Operator, _),
    Operator \== neg,
    once(( part(Part, Leaf), stride(Leaf, _, _) )),
    expr_type(Part, Type),
    Type \= integer(_),
    Type \== other,
    arg(1, Type, Bits),
    arg(1, Output, Needed),
    Bits < Needed.
