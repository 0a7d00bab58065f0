:- module(partial_pivoting, [partial_pivoting/2, pivoting/4, in_picked_row/4, at/4]).

/** <module> Partial pivoting: the search of a column, and the exchange of two rows

    p = k;
    for (i = k + 1; i < n; i++)
        if (fabs(a[i][k]) > fabs(a[p][k])) p = i;
    for (j = 0; j < m; j++) { t = a[k][j]; a[k][j] = a[p][j]; a[p][j] = t; }

The rows may be swapped from column k on, or by their pointers, and only if they differ.

A _matrix_ is `matrix(Steps, View, N, M)`: the loop over k, and a view with N rows and M columns.
*/

:- use_module('../vocabulary').

vocabulary:concept(partial_pivoting, partial_pivoting_r, [search, exchange]).

%!  partial_pivoting(?Search, ?Exchange) is nondet.
%
%   In each step, Search picks the largest magnitude from the diagonal down. Exchange is the last of
%   the three statements that then swap its row with the diagonal's.

partial_pivoting(Search, Exchange) :-
    pivoting(Search, Exchange, _, _).

%!  pivoting(?Search, ?Exchange, ?Matrix, -Pivoting) is nondet.
%
%   Pivoting is `pivoting(Search, Position, Best, Ties, Moves)`. Position is `Variable-Shift` for a
%   variable that is Shift more than the row. Best is `none`, or `Store-How` if a statement keeps the
%   winner's `value` or `magnitude`. Moves are the statements of the exchange.

pivoting(Search, Exchange, Matrix, Pivoting) :-
    Pivoting = pivoting(Search, Position, _, _, [_, _, Exchange]),
    searches(Matrix, Pivoting),
    exchanges(Matrix, Position, Pivoting).

searches(Matrix, pivoting(Search, P-Shift, Best, Ties, _)) :-
    stores_if(Keeps, choice(Search, Outcome), P, Kept),
    index_inst(Kept, Here),
    exceeds(Outcome, Candidate, Holder, Rule),
    memberchk(Rule-Ties, [unordered(Same)-Same, Rule-Rule]),
    magnitude(Candidate, X),
    repeats(Rows, Search),
    control_dep(Rows, Steps, loop),
    member(Skipped, [0, 1]),
    Row = count(Steps) + Skipped + count(Rows),
    for_r(Rows, _, Trips),
    simplified(Trips + count(Steps) + Skipped, N),
    element([count(Steps) = index(k), count(Rows) = index(i) - index(k) - Skipped], X, View, [i, k]),
    Matrix = matrix(Steps, View, N, _),
    constant(Here - Row, Shift),
    holder(Matrix, Search-Outcome, Candidate-Holder, P-Shift, Best, Start),
    (   Start = diagonal
    ->  start(Steps, Rows, P, First),
        index_inst(First, Diagonal),
        equal(Diagonal, count(Steps) + Shift)
    ;   Skipped = 0
    ),
    \+ ( assign_r(Other, P, _), Other \== Keeps, precedes(Rows, Other) ).

%   The best so far is read from its row, or kept. It starts as the diagonal, or as less than any.

holder(Matrix, Search-_, _-Holder, Position, none, diagonal) :-
    magnitude(Holder, Held),
    in_picked_row(Matrix, Position, Search, Held).
holder(Matrix, Search-Outcome, Candidate-Holder, _, Store-How, Start) :-
    stores_if(Store, choice(Search, Outcome), Best, Kept),
    (   Kept-Holder-How = Candidate-Best-magnitude
    ;   magnitude(Candidate, Kept), magnitude(Holder, Best), How = value
    ),
    control_dep(Search, Rows, loop),
    control_dep(Rows, Steps, loop),
    \+ ( inside(Rows, Other), assign_r(Other, Best, _), Other \== Store ),
    start(Steps, Rows, Best, First),
    (   measure(First, Diagonal, How), at(Matrix, Diagonal, count(Steps), count(Steps))
    ->  Start = diagonal
    ;   ( zero(First) ; How = magnitude, is_negative(First) )
    ->  Start = lowest
    ).

start(Steps, Rows, Variable, First) :-
    last_store(Rows, Variable, Start),
    control_dep(Start, Steps, loop),
    assign_r(Start, _, Value),
    plain(Value, First).

is_negative(Number) :-
    val_inst(Number, Value),
    number(Value),
    Value < 0.
is_negative(Number) :-
    operator(Number, neg, [Inner]),
    equals(1, Inner).
is_negative(Number) :-
    operator(Number, cast, [Inner]),
    is_negative(Inner).

exchanges(Matrix, P-Shift, pivoting(Search, _, _, _, [Save, Move, Restore])) :-
    Matrix = matrix(Steps, _, _, M),
    picked(Restore, P, Value),
    assign_r(Restore, Other, Converted),
    plain(Converted, Held),
    last_store(Restore, Held, Save),
    assign_r(Save, Held, Saved),
    plain(Saved, One),
    assign_r(Move, One, Other),
    precedes(Save, Move),
    precedes(Move, Restore),
    loops_around(Restore, [Along, _, Steps]),
    forall(member(Each, [Save, Move, Restore]), control_dep(Each, Along, loop)),
    member(First, [0, count(Steps)]),
    permutation([One, Other], [Upper, Lower]),
    at(Matrix, Upper, count(Steps), First + count(Along)),
    at(Matrix, Lower, Value - Shift, First + count(Along)),
    for_r(Along, _, Trips),
    simplified(First + Trips, M),
    forall(under(Restore, Outcome), rows_differ(Outcome, Value - Shift - count(Steps))),
    follows(Restore, Search).

under(Statement, Outcome) :-
    inside(Inner, Statement),
    control_dep(Inner, Branch, Way),
    if_r(Branch, Test),
    memberchk(Way-Outcome, [then-holds(Test), else-fails(Test)]).

rows_differ(Outcome, Distance) :-
    (   exceeds(Outcome, Left, Right, _)
    ;   member(Outcome-Operator, [holds(Test)-'!=', fails(Test)-(==)]),
        operator(Test, Operator, Operands),
        permutation(Operands, [Left, Right])
    ),
    index_inst(Left, Larger),
    index_inst(Right, Smaller),
    equal(Larger - Smaller, Distance).

%!  in_picked_row(+Matrix, +Position, +Statement, +Access) is semidet.
%
%   In Statement, Access is the element of the step's column that the search has picked.

in_picked_row(matrix(Steps, View, N, M), P-Shift, Statement, Access) :-
    picked(Statement, P, Value),
    at(matrix(Steps, View, N, M), Access, Value - Shift, count(Steps)).

%!  at(+Matrix, +Access, +Row, +Column) is semidet.
%
%   Access is that element of Matrix.

at(matrix(_, view(Array, Origin, [Down, Across]), _, _), Access, Row, Column) :-
    array_elem_inst(Access, Array, Offset),
    equal(Offset, Origin + Row*Down + Column*Across).
