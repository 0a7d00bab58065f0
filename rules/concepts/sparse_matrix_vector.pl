:- module(sparse_matrix_vector, [sparse_matrix_vector/8, sparse_operands/6, by_index/3]).

/** <module> Sparse matrix-vector product, by compressed rows or columns

    for (i = 0; i < m; i++)                            for (j = 0; j < n; j++)
        for (p = start[i]; p < start[i + 1]; p++)          for (p = start[j]; p < start[j + 1]; p++)
            y[i] += value[p] * x[index[p]];                    y[index[p]] += value[p] * x[j];

Or each row has arrays of its own:

    for (i = 0; i < m; i++)
        for (p = 0; p < length[i]; p++) y[i] += value[i][p] * x[index[i][p]];
*/

:- use_module('../vocabulary').
:- use_module([count_loop, elem_update, scan]).

vocabulary:concept(sparse_matrix_vector, sparse_matrix_vector_r,
                   [statement, lines, entries, start, index, value, y, x]).

%!  sparse_matrix_vector(?Update, ?Lines, ?Entries, ?Start, ?Index, ?Value, ?Y, ?X) is nondet.
%
%   Entries runs from the Start of one line to that of the next. Of Y and X, Lines scans one, and
%   the Index of each entry picks an element of the other. Start is `none` if each row has its arrays.

sparse_matrix_vector(Update, Lines, Entries, Start, Index, Value, Y, X) :-
    loaded(First, Start),
    scan(Lines, Start),
    element_at(Start, [count(Lines) = count(Lines) + 1], Next),
    loaded(End, Next),
    count_loop(Entries),
    trips(Entries, End - First),
    repeats(Lines, Entries),
    repeats(Entries, Update),
    elem_update(Update, Y),
    adds_product(Update, Lines, Value, X),
    member(Dense-Indexed, [Y-X, X-Y]),
    scan(Lines, Dense),
    fixed(Entries, Dense),
    sparse_operands(Entries, Start, Index, Value, Indexed, _),
    unchanged([Update:Value, Update:X]).
sparse_matrix_vector(Update, Lines, Entries, none, Index, Value, Y, X) :-
    loaded(function(_, [count(Lines), count(Entries)]), Index),
    by_index(Index, X, _),
    repeats(Lines, Update),
    elem_update(Update, Y),
    adds_product(Update, Lines, Value, X),
    scan(Lines, Y),
    fixed(Entries, Y),
    forall(member(Access, [Index, Value]), in_own_row(Lines, Entries, Access)),
    unchanged([Update:Value, Update:X]).

in_own_row(Lines, Entries, Access) :-
    array_elem_inst(Access, _, Offset),
    free_of(function(_, _), Offset),
    moves(Access, Lines),
    moves(Access, Entries).

%!  sparse_operands(+Entries, +Start, ?Index, +Value, +Indexed, -Views) is nondet.
%
%   Views are those of Index and Value by an entry's number, and of Indexed by its index.

sparse_operands(Entries, Start, Index, Value, Indexed, [Indices, Values, Picked]) :-
    loaded(First, Start),
    by_entry(Value, First + count(Entries), Values),
    by_index(Index, Indexed, Picked),
    by_entry(Index, First + count(Entries), Indices).

%!  by_index(?Index, ?Indexed, -View) is nondet.
%
%   Indexed is the element of View at the value of Index.

by_index(Index, Indexed, view(Array, Origin, [Stride])) :-
    loaded(Which, Index),
    array_elem_inst(Indexed, Array, Offset),
    coefficient(Offset, Which, Stride, Origin),
    \+ constant(Stride, 0),
    free_of(count(_), Origin-Stride).

by_entry(Access, Entry, view(Array, Origin, [1])) :-
    array_elem_inst(Access, Array, Offset),
    simplified(Offset - Entry, Origin),
    free_of(count(_), Origin).
