:- module(triangular_contraction, [triangular_contraction/4, contraction_operands/5]).

/** <module> A product in which the result or one operand is a triangle, as in causal attention

    for (i = 0; i < n; i++)
        for (j = 0; j <= i; j++)
            for (k = 0; k < m; k++)
                c[i][j] += a[i][k] * b[j][k];    or  c[i][k] += a[i][j] * b[j][k];
                                                 or  c[j][k] += a[i][j] * b[i][k];

Further loops, in any place, make a batch of such products.
*/

:- use_module('../vocabulary').
:- use_module(multiply_add).

vocabulary:concept(triangular_contraction, triangular_contraction_r, [statement, c, a, b]).

%!  triangular_contraction(?Update, ?C, ?A, ?B) is nondet.
%
%   Update adds to C the product of A and B, where C or A is only a triangle.

triangular_contraction(Update, C, A, B) :-
    multiply_add(Update, C, A, B),
    triangular(Update),
    once(contraction_operands(Update, C, A, B, _)),
    unchanged([Update:A, Update:B]).

%!  contraction_operands(+Update, +C, +A, +B, -Operands) is nondet.
%
%   Operands is `contraction(Shape, Sizes, Batch, [Result, Left, Right])`. Sizes has an `Index < Size`
%   for each index, and Batch lists those of the batch. Each matrix is `View:Indices`.

contraction_operands(Update, C, A, B, contraction(Shape, [i < N, j < N|Sizes], Batch, Matrices)) :-
    triangle(Update, Sides, N, Corner),
    loops_around(Update, Loops),
    subtract(Loops, Sides, Others),
    select(Third, Others, Inward),
    reverse(Inward, Batch),
    maplist(counts_up, [Third|Batch], [k|Batch], Sizes, Straight),
    append(Corner, Straight, Frame),
    shape(Shape, Indices),
    maplist(matrix(Frame, Batch), [C, A, B], Indices, Matrices),
    forall(member(Loop, Batch), stride(C, Loop, _)).

shape(lower_c, [[i, j], [i, k], [k, j]]).
shape(lower_a, [[i, k], [i, j], [j, k]]).
shape(upper_a, [[j, k], [j, i], [i, k]]).

%   The products of a batch may share an operand, whose stride is then zero.

matrix(Frame, Batch, Access, Indices, view(Array, Origin, Strides):Indices) :-
    findall(count(Loop) = 0, member(Loop, Batch), First),
    append(First, Frame, InFirst),
    element(InFirst, Access, view(Array, Origin, Own), Indices),
    maplist(batch_stride(Access), Batch, Outer),
    append(Outer, Own, Strides).

batch_stride(Access, Loop, Stride) :-
    (   stride(Access, Loop, Found)
    ->  simplified(Found, Stride)
    ;   Stride = 0
    ).
