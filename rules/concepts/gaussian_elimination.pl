:- module(gaussian_elimination, [gaussian_elimination/4, elimination_operands/5, is_pivot/5]).

/** <module> Gaussian elimination, or LU that updates what is left, with or without pivoting

    for (k = 0; k < n; k++) {
        ... partial pivoting, tests of the pivot, a record of the permutation ...
        for (i = k + 1; i < n; i++) {
            f = a[i][k] / a[k][k];
            for (j = k + 1; j < m; j++) a[i][j] -= f * a[k][j];
            ... what becomes of f and of a right side ...
        }
    }

The other statements may do anything, if they only touch elements that Update has finished with.
*/

:- use_module('../vocabulary').
:- use_module([elem_update, partial_pivoting]).

vocabulary:concept(gaussian_elimination, gaussian_elimination_r, [statement, search, exchange, a]).

%!  gaussian_elimination(?Update, ?Search, ?Exchange, ?A) is nondet.
%
%   In each step, Update takes from each later row of A the multiple of the pivot's row that clears
%   the pivot's column. Search and Exchange are as for partial_pivoting/2, or both `none`.

gaussian_elimination(Update, Search, Exchange, A) :-
    elem_update(Update, A),
    triangular(Update),
    once(elimination_operands(Update, Search, Exchange, A, _)).

%!  elimination_operands(+Update, ?Search, ?Exchange, +A, -Operands) is nondet.
%
%   Operands is `elimination(Matrix, Pivoting, First, Chain)`. Update starts in the column First, and
%   Chain lists the statements that make its multiplier.

elimination_operands(Update, Search, Exchange, A, elimination(Matrix, Pivoting, First, Chain)) :-
    subtracts_row(Update-Rows, A, Matrix, First, Sign-Factors),
    pivoted(Search, Exchange, Update, Matrix, Pivoting),
    phrase(expanded(Factors, Matrix-Pivoting, Update-Rows), Parts),
    quotient(Parts, Sign, Chain, Reader),
    Matrix = matrix(Steps, view(Array, _, _), _, _),
    (   First == count(Steps) + 1
    ->  true
    ;   clears_column(Update-Rows, A, Chain, Reader)
    ),
    forall(touches(Array, Statement, Access),
           (   belongs(Statement, Access, [Update|Chain], Pivoting)
           ;   is_finished(Statement, Access, Matrix, Pivoting, First, Reader)
           )).

subtracts_row(Update-Rows, A, matrix(Steps, View, N, M), First, Sign-Others) :-
    loops_around(Update, [Inner, Middle, Steps]),
    repeats(Steps, Update),
    permutation([Inner, Middle], [Columns, Rows]),
    member(First, [count(Steps) + 1, count(Steps), 0]),
    ends(Rows, count(Steps) + 1, N),
    ends(Columns, First, M),
    Step = (count(Steps) = index(k)),
    substituted([Step], First, Start),
    Frame = [Step, count(Rows) = index(i) - index(k) - 1, count(Columns) = index(j) - Start],
    element(Frame, A, View, [i, j]),
    adds_term(Update, Sign, Factors),
    select(Above, Factors, Others),
    element(Frame, Above, View, [k, j]),
    for_r(Steps, _, Trips),
    once(( member(Size, [N, M]), constant(Trips - Size, Spare), Spare >= -1 )).

ends(Loop, First, End) :-
    for_r(Loop, _, Trips),
    simplified(First + Trips, End),
    free_of(count(_), End).

pivoted(Search, Exchange, Update, matrix(Steps, View, N, M), Pivoting) :-
    pivoting(Search, Exchange, matrix(Steps, View, N, Swapped), Pivoting),
    constant(Swapped - M, Spare),
    Spare >= 0,
    is_exchanged(Pivoting, Update).
pivoted(none, none, _, _, none).

%   The multiplier, with each stored value replaced by its own factors. A use is `Statement-Rows`,
%   with the loop that takes it through the rows below the pivot.

expanded([], _, _) -->
    [].
expanded([Factor|Factors], Context, Use) -->
    parts(Factor, Context, Use),
    expanded(Factors, Context, Use).

parts(over(Converted), Matrix-Pivoting, Statement-_) -->
    { plain(Converted, Divisor), is_pivot(Matrix, Pivoting, Statement, Divisor, value) },
    [pivot].
parts(Number, _, _) -->
    { atom(Number), equals(1, Number) }.
parts(Access, Matrix-Pivoting, Use) -->
    (   { stored(Access, Matrix, Use, Store-Own) }
    ->  { assign_r(Store, _, Value), factors(1-Value, Sign, Factors) },
        [store(Store), sign(Sign)],
        expanded(Factors, Matrix-Pivoting, Store-Own)
    ;   { below_pivot(Use, Access, Matrix), Use = Statement-_, is_exchanged(Pivoting, Statement) },
        [entry]
    ),
    (   { below_pivot(Use, Access, Matrix) }
    ->  [reader(Use)]
    ;   []
    ).

stored(Scalar, _, Statement-Rows, Store-Rows) :-
    scalar_var_inst(Scalar, _),
    last_store(Statement, Scalar, Store),
    always_before(Store, Statement).
stored(Access, Matrix, Statement-Rows, Store-Own) :-
    last_store(Statement, Access, Store),
    for_later_rows(Store-Own, Matrix),
    assign_r(Store, Target, _),
    stride(Target, Own, _),
    element_at(Access, [count(Rows) = count(Own)], Target),
    Matrix = matrix(_, view(Array, _, _), _, _),
    ( array_elem_inst(Access, Array, _) -> below_pivot(Store-Own, Target, Matrix) ; true ).

for_later_rows(Statement-Rows, matrix(Steps, _, N, _)) :-
    control_dep(Statement, Rows, loop),
    control_dep(Rows, Steps, loop),
    trips(Rows, N - count(Steps) - 1).

below_pivot(_-Rows, Access, matrix(Steps, View, N, M)) :-
    at(matrix(Steps, View, N, M), Access, count(Steps) + 1 + count(Rows), count(Steps)).

is_exchanged(none, _).
is_exchanged(pivoting(_, _, _, _, [_, _, Exchange]), Statement) :-
    follows(Statement, Exchange).

%   Reader is the last of the statements to read the element below the pivot.

quotient(Parts, Sign, Chain, Reader) :-
    findall(Each, ( member(Each, Parts), atom(Each) ), Leaves),
    msort(Leaves, [entry, pivot]),
    aggregate_all(count, member(sign(-1), [sign(Sign)|Parts]), Negations),
    Negations mod 2 =:= 1,
    findall(Store, member(store(Store), Parts), Chain),
    findall(Each, member(reader(Each), Parts), Readers),
    last(Readers, Reader).

%   An update that starts at the pivot's column or before it must not change its own multiplier.

clears_column(Update-Rows, A, Chain, Reader-_) :-
    Reader \== Update,
    \+ control_dep(Update, Rows, _),
    \+ ( member(Store, Chain), assign_r(Store, Target, _), same_array(A, Target) ).

touches(Array, Statement, Access) :-
    distinct(Statement:Access,
             ( data_dep(_, One, Other, Array, _), member(Statement:Access, [One, Other]) )).

belongs(Statement, _, Own, _) :-
    memberchk(Statement, Own).
belongs(Statement, _, _, pivoting(_, _, _, _, Moves)) :-
    memberchk(Statement, Moves).

%   Another statement may use what lies beside the matrix or left of the pivot. It may read the
%   pivot's column, and its row once that is in place. It may store below the pivot in the end.

is_finished(Statement, Access, Matrix, _, First, _) :-
    Matrix = matrix(Steps, _, _, M),
    (   stepping(Statement, [M], Column)
    ;   First \== 0,
        inside(Loop, Statement),
        trips(Loop, count(Steps)),
        Column = count(Loop)
    ),
    in_column(Statement, Access, Matrix, Column).
is_finished(Statement, Access, Matrix, Pivoting, _, _) :-
    \+ assign_r(Statement, Access, _),
    Matrix = matrix(Steps, _, _, _),
    (   in_column(Statement, Access, Matrix, count(Steps))
    ;   is_exchanged(Pivoting, Statement),
        stepping(Statement, [0, count(Steps), count(Steps) + 1], Column),
        at(Matrix, Access, count(Steps), Column)
    ).
is_finished(Statement, Access, Matrix, _, First, Reader-Rows) :-
    for_later_rows(Statement-Own, Matrix),
    below_pivot(Statement-Own, Access, Matrix),
    precedes(Reader, Statement),
    ( inside(Own, Reader) -> Own = Rows ; true ),
    ( First \== 0 ; assign_r(Statement, _, Value), zero(Value) ).

in_column(Statement, Access, Matrix, Column) :-
    Matrix = matrix(Steps, _, _, _),
    stepping(Statement, [0, count(Steps), count(Steps) + 1], Row),
    at(Matrix, Access, Row, Column).

stepping(Statement, Starts, Index) :-
    member(Start, Starts),
    (   Index = Start
    ;   loops_around(Statement, Loops),
        append(Inner, [_], Loops),
        member(Loop, Inner),
        Index = Start + count(Loop)
    ).

%!  is_pivot(+Matrix, +Pivoting, +Statement, +Expression, ?How) is nondet.
%
%   In Statement, Expression is the `value` or the `magnitude` of the step's pivot. Pivoting may be `none`.

is_pivot(Matrix, Pivoting, Statement, Expression, magnitude) :-
    magnitude(Expression, Inner),
    is_pivot(Matrix, Pivoting, Statement, Inner, _).
is_pivot(Matrix, Pivoting, Statement, Access, value) :-
    Matrix = matrix(Steps, _, _, _),
    at(Matrix, Access, count(Steps), count(Steps)),
    is_exchanged(Pivoting, Statement).
is_pivot(Matrix, pivoting(Search, Position, _, _, [Save|_]), Statement, Access, value) :-
    in_picked_row(Matrix, Position, Statement, Access),
    follows(Statement, Search),
    precedes(Statement, Save).
is_pivot(Matrix, Pivoting, Statement, Scalar, How) :-
    scalar_var_inst(Scalar, _),
    last_store(Statement, Scalar, Store),
    (   Pivoting = pivoting(Search, _, Store-Kept, _, _)
    ->  How = Kept,
        follows(Statement, Search)
    ;   always_before(Store, Statement),
        assign_r(Store, _, Converted),
        plain(Converted, Value),
        is_pivot(Matrix, Pivoting, Store, Value, How)
    ).
