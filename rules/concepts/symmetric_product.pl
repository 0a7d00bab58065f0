:- module(symmetric_product, [symmetric_product/6, symmetric_operands/7]).

/** <module> Product with a symmetric matrix, of which one triangle is read

    for (i = 0; i < n; i++) {
        for (k = 0; k < i; k++) {
            y[i] += a[i][k] * x[k];
            y[k] += a[i][k] * x[i];
        }
        y[i] += a[i][i] * x[i];
    }

A loop over `j` may do this for each column of two matrices.
*/

:- use_module('../vocabulary').
:- use_module(multiply_add).

vocabulary:concept(symmetric_product, symmetric_product_r, [below, above, diagonal, c, a, b]).

%!  symmetric_product(?Below, ?Above, ?Diagonal, ?C, ?A, ?B) is nondet.
%
%   Below multiplies by a triangle of A and Above by its transpose. One of them includes the
%   diagonal, Diagonal being `none`, or else Diagonal adds that term, and may also scale C.

symmetric_product(Below, Above, Diagonal, C, A, B) :-
    multiply_add(Below, C, A, B),
    triangular(Below),
    multiply_add(Above, Mirrored, Again, Other),
    Below @< Above,
    maplist(same_array, [C, A, B], [Mirrored, Again, Other]),
    same_scale(Below:A*B, Above:Again*Other),
    once(symmetric_operands(Below, Above, Diagonal, C, A, B, _)),
    in_turn([Diagonal, Below, Above]),
    unchanged([Below:A, Below:B]),
    \+ multiplies_a_result([Below, Above, Diagonal]).

multiplies_a_result(Statements) :-
    data_dep(true, Writer:_, Reader:Input, _, _),
    subset([Writer, Reader], Statements),
    \+ assign_r(Reader, Input, _).

%!  symmetric_operands(+Below, +Above, ?Diagonal, +C, +A, +B, -Operands) is nondet.
%
%   Operands is `symmetric(N, Width, Result, Matrix, Input, Rest)`: the sizes, the views of C, A and
%   B, and the addends that Diagonal has besides its product.

symmetric_operands(Below, Above, Diagonal, C, A, B, Operands) :-
    Operands = symmetric(N, Width, Result, Matrix, Input, _),
    member(Lower-Upper, [(k < i)-(k < i), (k =< i)-(k < i), (k < i)-(k =< i)]),
    with_columns([i < N], Width, Bounds, J),
    ranges_over(Below, [Lower|Bounds], Frame),
    member(Own-Other, [i-k, k-i]),
    element(Frame, C, Result, [Own|J]),
    element(Frame, A, Matrix, [i, k]),
    element(Frame, B, Input, [Other|J]),
    multiply_add(Above, Mirrored, Again, X),
    ranges_over(Above, [Upper|Bounds], Mirror),
    element(Mirror, Mirrored, Result, [Other|J]),
    element(Mirror, Again, Matrix, [i, k]),
    element(Mirror, X, Input, [Own|J]),
    diagonal(Diagonal, Lower-Upper, Below:A*B, Operands).

diagonal(none, Lower-Upper, _, symmetric(_, _, _, _, _, [])) :-
    Lower \== Upper.
diagonal(Diagonal, Strict-Strict, Below:A*B, symmetric(N, Width, Result, Matrix, Input, Rest)) :-
    assign_r(Diagonal, C, Value),
    with_columns([i < N], Width, Bounds, J),
    ranges_over(Diagonal, Bounds, Frame),
    element(Frame, C, Result, [i|J]),
    addends(Value, Addends),
    select(Addend, Addends, Rest),
    factors(Addend, Sign, Factors),
    select(Entry, Factors, Others),
    element(Frame, Entry, Matrix, [i, i]),
    select(X, Others, Scale),
    element(Frame, X, Input, [i|J]),
    scaled_by(Below, A, B, Sign-Same),
    permutation(Scale, Same).
