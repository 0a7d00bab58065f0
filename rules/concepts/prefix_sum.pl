:- module(prefix_sum, [prefix_sum/3]).

/** <module> Prefix sum

    for (i = 0; i < n; i++)                    for (i = 0; i < n; i++) {
        y[i + 1] = y[i] + f(x[i]);                 sum += f(x[i]);
                                                   y[i] = sum;
                                               }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module(scan).

vocabulary:concept(prefix_sum, prefix_sum_r, [loop, statement, sums]).
vocabulary:as_written(prefix_sum).

%!  prefix_sum(?Loop, ?Update, ?Sums) is nondet.
%
%   Update adds a term to the sum of the iteration before, and Loop stores each sum in Sums.

prefix_sum(Loop, Update, Sums) :-
    assign_r(Update, Sum, Value),
    addends(Value, Addends),
    select(1-Before, Addends, [First|Others]),
    \+ ( member(_-Term, [First|Others]), depends_on(Term, Before) ),
    feeds(Loop, Update, Update:Before),
    \+ ( variable(Sum, Variable), private(Loop, Variable) ),
    stored(Loop, Before, Sum, Sums),
    scan(Loop, Sums).

stored(Loop, Before, Sums, Sums) :-
    element_at(Before, [count(Loop) = count(Loop) + 1], Sums).
stored(_, Sum, Sum, Sums) :-
    assign_r(_, Sums, Copy),
    plain(Copy, Sum).
