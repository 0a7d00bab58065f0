:- module(triangles, []).

/** <module> Plans for the routines that use one triangle of a matrix */

:- use_module(rules(vocabulary)).
:- use_module([ rules(concepts/cholesky), rules(concepts/lu), rules(concepts/symmetric_product),
                rules(concepts/symmetric_rank_k), rules(concepts/triangular_product),
                rules(concepts/triangular_solve), precision, scaling
              ]).

engine:plan(syrk, symmetric_rank_k(Update, Second, C, A, B), Step) :-
    plainest(Operands, rank_k_operands(Update, Second, C, A, B, Operands)),
    Operands = rank_k(Triangle, N, depth(K), Result, Left, Right),
    memberchk(Triangle-Part-Strict, [(j =< i)-lower-false, (j < i)-strict-true]),
    scaling(Update, A-B, within([Triangle, i < N], Result, [i, j]), Folded, Scaling),
    Arguments = [ n = size(N), k = size(K), strict = Strict,
                  a = input(A, Left, [N, K], whole), c = output(C, Result, [N, N], Part)
                | Scaling
                ],
    (   Second == none
    ->  Step = step(syrk, Variant, Folded, Arguments)
    ;   append(Folded, [Second], Statements),
        Step = step(syr2k, Variant, Statements, [b = input(B, Right, [N, K], whole)|Arguments])
    ),
    real_variant([Update, Second], [C, A, B], Variant).
engine:plan(symm, symmetric_product(Below, Above, Diagonal, C, A, B), Step) :-
    plainest(Operands, symmetric_operands(Below, Above, Diagonal, C, A, B, Operands)),
    Operands = symmetric(N, Width, Result, Matrix, Input, Rest),
    real_variant([Below, Above, Diagonal], [C, A, B], Variant),
    (   only_adds(Diagonal)
    ->  result(N, Width, Result, Within),
        scaling(Below, A-B, Within, Folded, Scaling),
        append(Folded, [Above, Diagonal], Listed)
    ;   started(Below, A-B, Diagonal, Rest, Scaling),
        Listed = [Diagonal, Below, Above]
    ),
    exclude(==(none), Listed, Statements),
    product(Width, symv-symm, Unit, N, A:Matrix, B:Input, C:Result, Arguments, Scaling),
    Step = step(Unit, Variant, Statements, Arguments).
engine:plan(trmm, triangular_product(Update, Diagonal, C, A, B), Step) :-
    plainest(Operands, triangular_operands(Update, Diagonal, C, A, B, Operands)),
    Operands = triangular(N, Width, Result, Matrix, Input),
    real_variant([Update, Diagonal], [C, A, B], Variant),
    (   Result == Input
    ->  in_place(Width, trmv_in_place-trmm_in_place, Unit, N, Diagonal, A:Matrix, C:Result, Arguments),
        exclude(==(none), [Diagonal, Update], Statements)
    ;   result(N, Width, Result, Within),
        scaling(Update, A-B, Within, Statements, Scaling),
        product(Width, trmv-trmm, Unit, N, A:Matrix, B:Input, C:Result, Arguments, Scaling)
    ),
    Step = step(Unit, Variant, Statements, Arguments).
engine:plan(trsm, triangular_solve(Update, Division, A, X), Step) :-
    plainest(Operands, solve_operands(Update, Division, A, X, Operands)),
    Operands = solve(N, Width, Matrix, Unknowns),
    real_variant([Update, Division], [A, X], Variant),
    in_place(Width, trsv-trsm, Plain, N, Division, A:Matrix, X:Unknowns, Arguments),
    dividing(Division, Plain, Unit),
    exclude(==(none), [Update, Division], Statements),
    Step = step(Unit, Variant, Statements, Arguments).
engine:plan(potrf, cholesky(Update, Diagonal, Division, Root, A), Step) :-
    once(cholesky_operands(Update, Diagonal, Division, Root, A, cholesky(N, Matrix))),
    exclude(==(none), [Update, Diagonal, Division, Root], Statements),
    real_variant(Statements, [A], Variant),
    Step = step(potrf, Variant, Statements,
                [n = size(N), a = output(A, Matrix, [N, N], lower), checks_order = true]).
engine:plan(lu, lu(Update, Upper, Division, L, U), Step) :-
    once(lu_operands(Update, Upper, Division, L, U, lu(N, Left, Right))),
    exclude(==(none), [Update, Upper, Division], Statements),
    real_variant(Statements, [L, U], Variant),
    dividing(Division, lu, Unit),
    Step = step(Unit, Variant, Statements,
                [ n = size(N), checks_order = true,
                  l = output(L, Left, [N, N], strict), u = output(U, Right, [N, N], upper)
                ]).

%   The reciprocal of a tiny pivot overflows, so a unit must take one just where the loop does.
%   Cholesky's pivots are square roots, and never so small.

dividing(Division, Plain, Unit) :-
    (   assign_r(Division, Target, Value),
        part(Value, Quotient),
        operator(Quotient, /, [Dividend, _]),
        \+ part(Dividend, Target),
        expr_type(Quotient, Type),
        expr_type(Target, Type)
    ->  atom_concat(Plain, '_by_reciprocals', Unit)
    ;   Unit = Plain
    ).

%   Of the ways to number the indices, the one with the simplest addresses.

plainest(Operands, Goal) :-
    aggregate_all(min(Size, Operands), ( Goal, term_size(Operands, Size) ), min(_, Operands)).

only_adds(none).
only_adds(Diagonal) :-
    adds(Diagonal, _, [_]).

result(N, Width, View, within(Bounds, View, [i|J])) :-
    with_columns([i < N], Width, Bounds, J).

%   The arguments of a routine for one vector, or of the one for several columns.

product(none, Unit-_, Unit, N, A:Matrix, X:Input, Y:Result,
        [ n = size(N), a = input(A, Matrix, [N, N], lower),
          x = input(X, Input, [N], whole), y = output(Y, Result, [N], whole)
        | Scaling
        ], Scaling).
product(columns(N), _-Unit, Unit, M, A:Matrix, B:Input, C:Result,
        [ m = size(M), n = size(N), a = input(A, Matrix, [M, M], lower),
          b = input(B, Input, [M, N], whole), c = output(C, Result, [M, N], whole)
        | Scaling
        ], Scaling).

in_place(Width, Units, Unit, N, Diagonal, A:Matrix, X:View, Arguments) :-
    (   Diagonal == none
    ->  Part-IsUnit = strict-true
    ;   Part-IsUnit = lower-false
    ),
    Arguments = [a = input(A, Matrix, [N, N], Part), unit = IsUnit, checks_order = true|Others],
    (   Width = columns(Columns)
    ->  Units = _-Unit,
        Others = [m = size(N), n = size(Columns), b = output(X, View, [N, Columns], whole)]
    ;   Units = Unit-_,
        Others = [n = size(N), x = output(X, View, [N], whole)]
    ).
