:- module(triangular_product, [triangular_product/5, triangular_operands/6]).

/** <module> Product with a triangular matrix

    for (i = 0; i < n; i++)                    for (i = n - 1; i >= 0; i--) {
        for (k = 0; k <= i; k++)                   x[i] *= a[i][i];
            y[i] += a[i][k] * x[k];                for (k = 0; k < i; k++)
                                                       x[i] += a[i][k] * x[k];
                                               }

A loop over `j` may do this for each column of a matrix.
*/

:- use_module('../vocabulary').
:- use_module(multiply_add).

vocabulary:concept(triangular_product, triangular_product_r, [statement, diagonal, c, a, b]).

%!  triangular_product(?Update, ?Diagonal, ?C, ?A, ?B) is nondet.
%
%   Update adds to C the product of one triangle of A with B. In place, it must use each element
%   before that changes, and Diagonal first multiplies by the diagonal unless it is `none`.

triangular_product(Update, Diagonal, C, A, B) :-
    multiply_add(Update, C, A, B),
    triangular(Update),
    unchanged([Update:A]),
    once(triangular_operands(Update, Diagonal, C, A, B, _)).

%!  triangular_operands(+Update, ?Diagonal, +C, +A, +B, -Operands) is nondet.
%
%   Operands is `triangular(N, Width, Result, Matrix, Input)`: the sizes, and the views of C, A and B.

triangular_operands(Update, none, C, A, B, Operands) :-
    unchanged([Update:B]),
    triangle_times(Update, k =< i, C, A, B, Operands).
triangular_operands(Update, Diagonal, C, A, B, Operands) :-
    Operands = triangular(_, _, Vector, _, Vector),
    same_array(C, B),
    scaled_by(Update, A, B, 1-[]),
    triangle_times(Update, k < i, C, A, B, Operands),
    once(( by_diagonal(Diagonal, Update, Operands) ; Diagonal = none )),
    reads_results([Update:A]),
    reads_originals(Update:A, [Diagonal]),
    reads_originals(Update:B, [Diagonal, Update]).

triangle_times(Update, Triangle, C, A, B, triangular(N, Width, Result, Matrix, Input)) :-
    with_columns([Triangle, i < N], Width, Bounds, J),
    ranges_over(Update, Bounds, Frame),
    element(Frame, C, Result, [i|J]),
    element(Frame, A, Matrix, [i, k]),
    element(Frame, B, Input, [k|J]).

by_diagonal(Diagonal, Update, triangular(N, Width, Vector, Matrix, _)) :-
    multiplies(Diagonal, X, 1-[Entry]),
    with_columns([i < N], Width, Bounds, J),
    ranges_over(Diagonal, Bounds, Frame),
    element(Frame, X, Vector, [i|J]),
    element(Frame, Entry, Matrix, [i, i]),
    unchanged([Diagonal:Entry]),
    in_turn([Diagonal, Update]).
