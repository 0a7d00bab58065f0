:- module(symmetric_rank_k, [symmetric_rank_k/5, rank_k_operands/6]).

/** <module> Symmetric rank-k and rank-2k updates

    for (i = 0; i < n; i++)
        for (j = 0; j <= i; j++)
            for (k = 0; k < m; k++)
                c[i][j] += a[i][k] * a[j][k];      or      += a[i][k] * b[j][k] + b[i][k] * a[j][k]

The diagonal may be left out. A store that mirrors the triangle is a statement of its own.
*/

:- use_module('../vocabulary').
:- use_module(multiply_add).

vocabulary:concept(symmetric_rank_k, symmetric_rank_k_r, [statement, second, c, a, b]).

%!  symmetric_rank_k(?Update, ?Second, ?C, ?A, ?B) is nondet.
%
%   Update adds to one triangle of C the product of a matrix with its transpose, Second being
%   `none`. Or it multiplies two matrices, and Second adds the transposed product.

symmetric_rank_k(Update, Second, C, A, B) :-
    multiply_add(Update, C, A, B),
    triangular(Update),
    once(rank_k_operands(Update, Second, C, A, B, _)),
    unchanged([Update:A, Update:B]).

%!  rank_k_operands(+Update, ?Second, +C, +A, +B, -Operands) is nondet.
%
%   Operands is `rank_k(Triangle, N, Depth, Result, Left, Right)`: the bound `j =< i` or `j < i`,
%   the sizes, and the views of C, A and B. A product of vectors has the Depth `none`.

rank_k_operands(Update, Second, C, A, B, Operands) :-
    Operands = rank_k(Triangle, _, _, _, Left, Right),
    member(Triangle, [j =< i, j < i]),
    triangle_product(Update, C, A, B, Operands),
    (   Left == Right
    ->  Second = none
    ;   transposed_product(Update, A-B, Second, Operands)
    ).

triangle_product(Update, C, A, B, rank_k(Triangle, N, Depth, Result, Left, Right)) :-
    member(Depth-Inner-Bounds, [depth(K)-[k]-[k < K], none-[]-[]]),
    ranges_over(Update, [Triangle, i < N|Bounds], Frame),
    element(Frame, C, Result, [i, j]),
    element(Frame, A, Left, [i|Inner]),
    element(Frame, B, Right, [j|Inner]).

transposed_product(Update, A-B, Second, rank_k(Triangle, N, Depth, Result, Left, Right)) :-
    multiply_add(Second, C, X, Y),
    Update @< Second,
    same_scale(Update:A*B, Second:X*Y),
    triangle_product(Second, C, X, Y, rank_k(Triangle, N, Depth, Result, Right, Left)),
    unchanged([Second:X, Second:Y]).
