:- module(dot_product, [dot_product/5]).

/** <module> Dot product

    for (i = 0; i < n; i++)
        sum += x[i] * y[i];
*/

:- use_module('../vocabulary').
:- use_module([elem_update, scan]).

vocabulary:concept(dot_product, dot_product_r, [statement, loop, sum, x, y]).

%!  dot_product(?Update, ?Loop, ?Sum, ?X, ?Y) is nondet.
%
%   Update adds to Sum the product of two scans of Loop.

dot_product(Update, Loop, Sum, X, Y) :-
    elem_update(Update, Sum),
    repeats(Loop, Update),
    fixed(Loop, Sum),
    adds_product(Update, Loop, X, Y),
    scan(Loop, X),
    scan(Loop, Y),
    only_accumulates(Loop, Update).
