:- module(max_search, [max_search/5]).

/** <module> Search for the largest element

    for (i = 1; i < n; i++)                    for (i = 1; i < n; i++)
        if (x[i] > best) {                         if (fabs(x[i]) > fabs(x[at]))
            best = x[i];                               at = i;
            at = i;
        }
*/

:- use_module('../vocabulary').
:- use_module(scan).

vocabulary:concept(max_search, max_search_r, [keeps_value, keeps_index, loop, x, best]).

%!  max_search(?KeepsValue, ?KeepsIndex, ?Loop, ?X, ?Best) is nondet.
%
%   Loop compares each X, or its magnitude, with the best so far. One statement keeps the winner's
%   value and one its position; either may be `none`. Best is what the comparison depends on.

max_search(KeepsValue, KeepsIndex, Loop, X, Best) :-
    stores_if(KeepsValue, choice(Chooser, Outcome), Best, Candidate),
    exceeds(Outcome, Candidate, Best),
    measure(Candidate, X, _),
    repeats(Loop, Chooser),
    scan(Loop, X),
    fixed(Loop, Best),
    alone_feeds(Loop, KeepsValue, Chooser:Best),
    position_kept(KeepsIndex, Loop, choice(Chooser, Outcome)).
max_search(none, KeepsIndex, Loop, X, Best) :-
    stores_if(KeepsIndex, choice(Chooser, Outcome), Best, Position),
    exceeds(Outcome, Candidate, Holder),
    measure(Candidate, X, How),
    measure(Holder, Held, How),
    repeats(Loop, Chooser),
    scan(Loop, X),
    index_inst(Best, Unknown),
    index_inst(Position, Here),
    element_at(Held, [Unknown = Here], X),
    alone_feeds(Loop, KeepsIndex, Chooser:Best).

alone_feeds(Loop, Writer, Read) :-
    feeds(Loop, Writer, Read),
    forall(feeds(Loop, Other, Read), Other == Writer).

position_kept(Statement, Loop, Choice) :-
    (   stores_if(Keeps, Choice, _, Position),
        index_inst(Position, _),
        moves(Position, Loop),
        \+ array_elem_inst(Position, _, _)
    ->  Statement = Keeps
    ;   Statement = none
    ).
