:- module(softmax_gradient, [softmax_gradient/7]).

/** <module> The gradient of a softmax, through each entry of its Jacobian

    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            y[j] += p[i] * ((i == j) - p[j]) * d[i];

The Jacobian is symmetric, so either loop may be the outer one.
*/

:- use_module('../vocabulary').
:- use_module(scan).

vocabulary:concept(softmax_gradient, softmax_gradient_r, [before, diagonal, after, loop, y, p, d]).

%!  softmax_gradient(?Before, ?Diagonal, ?After, ?Loop, ?Y, ?P, ?D) is nondet.
%
%   The statements add to Y the product of D with the derivative of the softmax P. Loop picks a
%   line of it, and Before and After take the entries on each side of its diagonal.

softmax_gradient(Before, Diagonal, After, Loop, Y, P, D) :-
    entry_times(Diagonal, Y, D, 1-Factors),
    permutation(Factors, [P, Complement]),
    taken_from(1, Complement, P),
    control_dep(Diagonal, Loop, loop),
    scan(Loop, Y),
    scan(Loop, P),
    scan(Loop, D),
    for_r(Loop, _, N),
    member(Moving, [y, d]),
    off_diagonal(Before, Loop, 0, count(Loop), Moving, Y-P-D),
    off_diagonal(After, Loop, count(Loop) + 1, N, Moving, Y-P-D),
    \+ same_array(Y, P),
    \+ same_array(Y, D).

%   A loop goes along the line from First to End, and with it either Y or D.

off_diagonal(Update, Loop, First, End, Moving, Y-P-D) :-
    control_dep(Along, Loop, loop),
    trips(Along, End - First),
    control_dep(Update, Along, loop),
    There = [count(Loop) = First + count(Along)],
    memberchk(Moving-Here-Moved-Sum-Term, [y-Y-Moved-Moved-D, d-D-Moved-Y-Moved]),
    element_at(Here, There, Moved),
    element_at(P, There, Other),
    entry_times(Update, Sum, Term, Sign-Factors),
    permutation(Factors, [One, Two]),
    ( Sign-Two = -1-Plain ; Sign = 1, taken_from(0, Two, Plain) ),
    permutation([One, Plain], [P, Other]).

%   The entry of the derivative is computed first.

entry_times(Update, Sum, D, Sign-Factors) :-
    adds(Update, Sum, [Outer-Term]),
    plain(Term, Product),
    operator(Product, *, Operands),
    permutation(Operands, [Entry, Converted]),
    plain(Converted, D),
    factors(Outer-Entry, Sign, Factors).

taken_from(Integer, Difference, Element) :-
    operator(Difference, -, [Number, Converted]),
    equals(Integer, Number),
    plain(Converted, Element).
