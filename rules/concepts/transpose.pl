:- module(transpose, [transpose/5]).

/** <module> Transposition

    for (i = 0; i < m; i++)                    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)                    for (j = 0; j < i; j++)
            b[j][i] = a[i][j];                         swap(a[i][j], a[j][i]);
*/

:- use_module('../vocabulary').
:- use_module([copy, scan]).

vocabulary:concept(transpose, transpose_r, [statement, rows, columns, b, a]).

%!  transpose(?Store, ?Rows, ?Columns, ?B, ?A) is nondet.
%
%   Store copies each row of A, along which Columns goes, to a column of B. In place, it is one half
%   of a swap across the diagonal.

transpose(Store, Rows, Columns, B, A) :-
    copy(Store, Columns, B, A),
    unit_stride(Columns, A),
    repeats(Rows, Store),
    scan(Rows, A),
    unit_stride(Rows, B),
    \+ unit_stride(Columns, B),
    \+ unit_stride(Rows, A),
    rectangular(Rows, Columns),
    carries_no_dependence(Rows, Store).
transpose(Store, Rows, Columns, B, A) :-
    copy(Store, Columns, B, A),
    repeats(Rows, Columns),
    data_dep(anti, Saves:B, Store:B, _, none),
    assign_r(Saves, Held, B),
    data_dep(anti, Store:A, Restores:A, _, none),
    assign_r(Restores, A, Held),
    maplist(repeats(Columns), [Saves, Restores]),
    last_word([Saves]),
    once(( ranges_over(Store, [j < i, i < _], Frame),
           member(Here-There, [B-A, A-B]),
           element(Frame, Here, Matrix, [i, j]),
           element(Frame, There, Matrix, [j, i])
         )).
