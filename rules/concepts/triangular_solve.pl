:- module(triangular_solve, [triangular_solve/6]).

/** <module> Triangular solve, forward or backward

    for (i = 0; i < n; i++) {                  for (j = 0; j < n; j++) {
        for (j = 0; j < i; j++)                    x[j] /= a[j][j];
            x[i] -= a[i][j] * x[j];                for (i = j + 1; i < n; i++)
        x[i] /= a[i][i];                               x[i] -= a[i][j] * x[j];
    }                                          }
*/

:- use_module('../vocabulary').
:- use_module([dot_product, elem_update, scan]).

vocabulary:concept(triangular_solve, triangular_solve_r,
                   [statement, division, unknowns, inner, a, x]).

%!  triangular_solve(?Update, ?Division, ?Unknowns, ?Inner, ?A, ?X) is nondet.
%
%   Each iteration of Unknowns solves for one element X: Update takes away what the others
%   contribute, and Division divides by the diagonal of A. With a unit diagonal it is `none`.

triangular_solve(Update, Division, Unknowns, Inner, A, X) :-
    dot_product(Update, Inner, X, A, Solved),
    repeats(Unknowns, Inner),
    scan(Unknowns, X),
    scan(Unknowns, A),
    trips(Inner, count(Unknowns)),
    earlier(Unknowns, Inner, Which, Own),
    element_at(X, [count(Unknowns) = Which], Solved),
    feeds(Unknowns, Update, Update:Solved),
    scaled_by(Update, A, Solved, Sign-[]),
    completes(Division, Update, Sign, A-[count(Inner) = Own]).
triangular_solve(Update, Division, Unknowns, Inner, A, X) :-
    elem_update(Update, Later),
    scaled_by(Update, A, X, -1-[]),
    repeats(Inner, Update),
    repeats(Unknowns, Inner),
    scan(Inner, A),
    scan(Unknowns, A),
    scan(Unknowns, X),
    for_r(Unknowns, _, Order),
    trips(Inner, Order - 1 - count(Unknowns)),
    later(Unknowns, Order, Inner, Which, Own),
    element_at(X, [count(Unknowns) = Which], Later),
    feeds(Unknowns, Update, Update:X),
    prepares(Division, Update:X, A-[count(Inner) = Own]).

%   Inner visits the unknown Which, in either direction. It would reach the present one at Own.

earlier(Unknowns, Inner, count(Inner), count(Unknowns)).
earlier(Unknowns, Inner, count(Unknowns) - 1 - count(Inner), -1).

later(Unknowns, _, Inner, count(Unknowns) + 1 + count(Inner), -1).
later(Unknowns, Order, Inner, Order - 1 - count(Inner), Order - 1 - count(Unknowns)).

%   Division follows Update. If Update adds, Division takes the sum from the right-hand side.

completes(none, Update, -1, _) :-
    \+ ( data_dep(output, Update:_, Other:_, _, none), Other \== Update ).
completes(Division, Update, Sign, A-Position) :-
    assign_r(Update, X, _),
    data_dep(true, Update:X, Division:X, _, none),
    divides(Division, X, Diagonal, Addends),
    (   Sign == -1
    ->  Addends = [1-X]
    ;   select(-1-X, Addends, [1-_])
    ),
    element_at(A, Position, Diagonal).

%   Division comes before the use of the unknown.

prepares(none, Use, _) :-
    \+ data_dep(true, _, Use, _, none).
prepares(Division, Update:X, A-Position) :-
    data_dep(true, Division:X, Update:X, _, none),
    divides(Division, X, Diagonal, [1-X]),
    element_at(A, Position, Diagonal).
