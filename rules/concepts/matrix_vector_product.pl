:- module(matrix_vector_product, [matrix_vector_product/6]).

/** <module> Matrix-vector product

    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            y[i] += a[i][j] * x[j];
*/

:- use_module('../vocabulary').
:- use_module([dot_product, scan]).

vocabulary:concept(matrix_vector_product, matrix_vector_r, [statement, rows, columns, y, a, x]).

%!  matrix_vector_product(?Update, ?Rows, ?Columns, ?Y, ?A, ?X) is nondet.
%
%   Update adds to each element of Y one row of A dotted with X.

matrix_vector_product(Update, Rows, Columns, Y, A, X) :-
    repeats(Rows, Update),
    scan(Rows, A),
    dot_product(Update, Columns, Y, A, X),
    scan(Rows, Y),
    fixed(Rows, X),
    adds_product(Update, Rows, A, X),
    rectangular(Rows, Columns),
    carries_no_dependence(Rows, Update).
