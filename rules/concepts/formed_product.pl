:- module(formed_product, [formed_product/4, formed_operands/5]).

/** <module> A matrix product whose operands are elementwise expressions

    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            for (k = 0; k < p; k++)
                c[i][j] += (x[k][i] - mean[i]) * (x[k][j] - mean[j]);

C may be a triangle. If it is a vector, so is B, and A is a plain matrix. Each operand can be formed first, with the loop's own arithmetic.
*/

:- use_module('../vocabulary').
:- use_module([elem_update, multiply_add]).

vocabulary:concept(formed_product, formed_product_r, [statement, c, a, b]).

%!  formed_product(?Update, ?C, ?A, ?B) is nondet.
%
%   Update adds to C the product of two expressions, of which one at least is no mere element. A does
%   not change along a row of C, nor B down a column.

formed_product(Update, C, A, B) :-
    elem_update(Update, C),
    loops_around(Update, Loops),
    memberchk(Loops, [[_, _], [_, _, _]]),
    \+ ( multiply_add(Update, C, X, Y), expr_type(X, Type), expr_type(Y, Type) ),
    once(formed_operands(Update, C, A, B, _)),
    forall(( member(Operand, [A, B]), part(Operand, Part) ), unchanged([Update:Part])).

%!  formed_operands(+Update, +C, ?A, ?B, -Operands) is nondet.
%
%   Operands is `formed(Part, [M, N, K], Frame, Result, Scale)`: `whole`, `lower` or `column` for C,
%   the sizes of the indices `i`, `j` and `k`, the view of C, and the other factors as `Sign-Factors`.

formed_operands(Update, C, A, B, formed(Part, [M, N, K], [Depth|Frame], Result, Sign-Factors)) :-
    adds(Update, C, [Sign-Term]),
    product_in(Term, Update, Pair, Factors),
    permutation(Pair, [A, B]),
    result_loops(Update, Part, Loops, [M, N], Frame),
    repeats(Inner, Update),
    \+ memberchk(Inner, Loops),
    counts_up(Inner, k, k < K, Depth),
    element([Depth|Frame], C, Result, [i, j]),
    elementwise([Depth|Frame], A, [i, k], j),
    elementwise([Depth|Frame], B, [k, j], i).
formed_operands(Update, C, A, B, formed(column, [M, 1, K], Frame, Result, Sign-Factors)) :-
    adds(Update, C, [Sign-Term]),
    product_in(Term, Update, Pair, Factors),
    permutation(Pair, [A, B]),
    ranges_over(Update, [i < M, k < K], Frame),
    element(Frame, C, Result, [i]),
    matrix(Frame, A, [i, k]),
    indexed_without(Frame, B, i).

%   The brackets stay as they are, so only the outermost factors can be set aside.

product_in(Term, Update, Pair, Factors) :-
    operator(Term, Operator, [Left, Right]),
    (   member(Operator-Rest-Factor, [(*)-Left-Right, (*)-Right-Left, (/)-Left-over(Right)]),
        constant_factors(Update, [Factor])
    ->  product_in(Rest, Update, Pair, Others),
        Factors = [Factor|Others]
    ;   Operator-Pair-Factors = (*)-[Left, Right]-[]
    ).

result_loops(Update, whole, [Rows, Columns], [M, N], Frame) :-
    repeats(Columns, Update),
    repeats(Rows, Columns),
    maplist(counts_up, [Rows, Columns], [i, j], [i < M, j < N], Frame).
result_loops(Update, lower, Loops, [N, N], Frame) :-
    triangle(Update, Loops, N, Frame).

%   It holds a matrix, so that a copy takes no more memory than the program has already.

elementwise(Frame, Expression, Indices, Other) :-
    once(( part(Expression, Matrix), matrix(Frame, Matrix, Indices) )),
    indexed_without(Frame, Expression, Other).

matrix(Frame, Access, Indices) :-
    element(Frame, Access, view(_, _, [Down, Across]), Indices),
    \+ equal(Down*Down, Across*Across).

indexed_without(Frame, Expression, Other) :-
    forall(( part(Expression, Part), moves(Part, _) ),
           ( position(Part, Position),
             substituted(Frame, Position, Indexed),
             simplified(Indexed, Simplest),
             free_of(index(Other), Simplest)
           )).

position(Element, Offset) :-
    array_elem_inst(Element, _, Offset),
    stride(Element, _, _).
position(Integer, Value) :-
    index_inst(Integer, Value).
