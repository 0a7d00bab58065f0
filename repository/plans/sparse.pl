:- module(sparse, []).

/** <module> Plans for sparse products */

:- use_module(rules(vocabulary)).
:- use_module([rules(concepts/sparse_matrix_vector), precision, scaling]).

engine:plan(spmv, sparse_matrix_vector(Update, Lines, Entries, Start, Index, Value, Y, X), Step) :-
    stride(Start, Lines, 1),
    plain_vectors(Update, [Entries, Lines], [Value, X, Y], Variant),
    (   fixed(Entries, Y)
    ->  Unit-Indexed = sparse_rows-X,
        Vectors = [dense = output(Y, [Lines]), indexed = input(X, Picked, [], whole)]
    ;   Unit-Indexed = sparse_columns-Y,
        Vectors = [dense = input(X, [Lines], false), indexed = output(Y, Picked, [], whole)]
    ),
    once(sparse_operands(Entries, Start, Index, Value, Indexed, [Indices, Values, Picked])),
    scaling(Update, Value-X, [Lines], Statements, Scaling),
    append([ [ n = count(Lines), entries = count(Entries), start = input(Start, [Lines], false),
               index = input(Index, Indices, [], whole), value = input(Value, Values, [], whole),
               checks_overlap = true
             ],
             Vectors, Scaling
           ], Arguments),
    Step = step(Unit, Variant, Statements, Arguments).
engine:plan(spmv, sparse_matrix_vector(Update, Lines, Entries, none, Index, Value, Y, X), Step) :-
    plain_vectors(Update, [Entries, Lines], [Value, X, Y], Variant),
    once(by_index(Index, X, Picked)),
    scaling(Update, Value-X, [Lines], Statements, Scaling),
    Loops = [Lines, Entries],
    Step = step(sparse_lists, Variant, Statements,
                [ n = count(Lines), entries = count(Entries), length = each(Entries, Loops),
                  index = each(Index, Loops), value = each(Value, Loops), dense = output(Y, [Lines]),
                  indexed = input(X, Picked, [], whole), checks_overlap = true, may_decline = true
                | Scaling
                ]).

plain_vectors(Update, Loops, [Value|Vectors], Variant) :-
    loops_around(Update, Loops),
    \+ ( member(Vector, Vectors), array_elem_inst(Vector, _, Offset), sub_term(next_row, Offset) ),
    real_variant([Update], [Value|Vectors], Variant),
    \+ check_r(_, _).
