:- module(rank1_update, [rank1_update/6]).

/** <module> Rank-one update

    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            a[i][j] += alpha * x[i] * y[j];
*/

:- use_module('../vocabulary').
:- use_module([axpy, scan]).

vocabulary:concept(rank1_update, rank1_update_r, [statement, rows, columns, a, x, y]).

%!  rank1_update(?Update, ?Rows, ?Columns, ?A, ?X, ?Y) is nondet.
%
%   Update adds to each row of A the multiple of Y that X gives. Rows is the outer loop.
%   An outer product stores it there instead.

rank1_update(Update, Rows, Columns, A, X, Y) :-
    axpy(Update, Columns, A, Y),
    repeats(Rows, Columns),
    adds_product(Update, Rows, X, Y),
    scan(Rows, A),
    scan(Rows, X),
    fixed(Rows, Y),
    rectangular(Rows, Columns),
    carries_no_dependence(Rows, Update).
rank1_update(Store, Rows, Columns, A, X, Y) :-
    assign_r(Store, A, Value),
    loops_around(Store, [Columns, Rows]),
    repeats(Rows, Store),
    factors(1-Value, _, Factors),
    select(X, Factors, Rest),
    select(Y, Rest, Others),
    maplist(scan(Rows), [A, X]),
    maplist(scan(Columns), [A, Y]),
    fixed(Rows, Y),
    fixed(Columns, X),
    constant_factors(Store, Others),
    rectangular(Rows, Columns),
    carries_no_dependence(Rows, Store),
    carries_no_dependence(Columns, Store).
