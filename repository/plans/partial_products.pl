:- module(partial_products, []).

/** <module> Plans for products with a triangle, and with operands that are expressions */

:- use_module(rules(vocabulary)).
:- use_module([ rules(concepts/formed_product), rules(concepts/triangular_contraction), precision,
                scaling
              ]).

engine:plan(triangle_gemm, triangular_contraction(Update, C, A, B), Step) :-
    real_variant([Update], [C, A, B], Variant),
    once(contraction_operands(Update, C, A, B, contraction(Shape, Bounds, Batch, Matrices))),
    Matrices = [Result:Here, Left:Row, Right:Column],
    maplist(sizes(Bounds), [Batch, Here, Row, Column], [Counts, [M, N], [M, K], [K, N]]),
    maplist(append(Counts), [[M, N], [M, K], [K, N]], [OfC, OfA, OfB]),
    memberchk(Shape-InC-InA, [lower_c-lower-whole, lower_a-whole-lower, upper_a-whole-upper]),
    append(Batch, Here, Indices),
    covered(InC, Indices, Bounds, Covered),
    scaling(Update, A-B, within(Covered, Result, Indices), Statements, Scaling),
    findall(size(Count), member(Count, Counts), Sizes),
    Step = step(triangle_gemm, Variant, Statements,
                [ shape = Shape, batch = Sizes, m = size(M), n = size(N), k = size(K),
                  a = input(A, Left, OfA, InA), b = input(B, Right, OfB, whole),
                  c = output(C, Result, OfC, InC), tests_range_late = true
                | Scaling
                ]).
engine:plan(formed, formed_product(Update, C, A, B), Step) :-
    once(formed_operands(Update, C, A, B, formed(Part, [M, N, K], Frame, Result, Scale))),
    memberchk(Part-Unit-Own, [whole-gemm-[], lower-triangle_gemm-[shape = lower_c, batch = []]]),
    real_variant([], [C, A, B], Variant),
    \+ sum_type(Update, _),
    operand(A, Frame, [i, k], [M, K], Left),
    operand(B, Frame, [k, j], [K, N], Right),
    covered(Part, [i, j], [i < M, j < N], Covered),
    scaling(Update, times(Scale), within(Covered, Result, [i, j]), Statements, Scaling),
    append(Own, Scaling, Others),
    Step = step(Unit, Variant, Statements,
                [ m = size(M), n = size(N), k = size(K), a = Left, b = Right,
                  c = output(C, Result, [M, N], Part), tests_range_late = true
                | Others
                ]).
engine:plan(formed, formed_product(Update, C, A, B), Step) :-
    once(formed_operands(Update, C, A, B, formed(column, [M, _, K], Frame, Result, Scale))),
    real_variant([], [C, A, B], Variant),
    \+ sum_type(Update, _),
    operand(A, Frame, [i, k], [M, K], Matrix),
    operand(B, Frame, [k], [K], Vector),
    scaling(Update, times(Scale), within([i < M], Result, [i]), Statements, Scaling),
    Step = step(gemv, Variant, Statements,
                [ m = size(M), n = size(K), a = Matrix, x = Vector,
                  y = output(C, Result, [M], whole), tests_range_late = true
                | Scaling
                ]).
engine:plan(softmax_gradient, softmax_gradient(Before, Diagonal, After, Loop, Y, P, D), Step) :-
    real_variant([Before, Diagonal, After], [Y, P, D], Variant),
    Step = step(softmax_gradient, Variant, [Before, Diagonal, After],
                [ n = count(Loop), p = input(P, [Loop], false), d = input(D, [Loop], false),
                  y = output(Y, [Loop]), saves_work = true
                ]).

sizes(Bounds, Indices, Sizes) :-
    maplist(bound(Bounds), Indices, Own),
    maplist(arg(2), Own, Sizes).

bound(Bounds, Index, Index < Size) :-
    memberchk(Index < Size, Bounds).

%   The bounds of the elements in a part of the result.

covered(whole, Indices, Bounds, Own) :-
    maplist(bound(Bounds), Indices, Own).
covered(lower, Indices, Bounds, [j =< i|Own]) :-
    selectchk(j, Indices, Others),
    covered(whole, Others, Bounds, Own).

operand(Expression, Frame, Indices, Sizes, Argument) :-
    (   element(Frame, Expression, View, Indices)
    ->  Argument = input(Expression, View, Sizes, whole)
    ;   Argument = formed(Expression, Frame, Indices, Sizes)
    ).
