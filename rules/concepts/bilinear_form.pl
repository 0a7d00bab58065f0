:- module(bilinear_form, [bilinear_form/7]).

/** <module> Bilinear form, which is quadratic if x is y

    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            sum += x[i] * a[i][j] * y[j];
*/

:- use_module('../vocabulary').
:- use_module([elem_update, scan]).

vocabulary:concept(bilinear_form, bilinear_form_r, [statement, rows, columns, sum, x, a, y]).

%!  bilinear_form(?Update, ?Rows, ?Columns, ?Sum, ?X, ?A, ?Y) is nondet.
%
%   Update adds to Sum each element of A, times that of X for its row and that of Y for its column.

bilinear_form(Update, Rows, Columns, Sum, X, A, Y) :-
    elem_update(Update, Sum),
    repeats(Columns, Update),
    repeats(Rows, Columns),
    fixed(Rows, Sum),
    fixed(Columns, Sum),
    scaled_by(Update, X, Y, _-Factors),
    select(A, Factors, Others),
    constant_factors(Update, Others),
    scan(Rows, X),
    fixed(Columns, X),
    scan(Columns, Y),
    fixed(Rows, Y),
    scan(Rows, A),
    scan(Columns, A),
    rectangular(Rows, Columns),
    only_accumulates(Rows, Update).
