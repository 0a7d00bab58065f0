:- module(domains,
          [ranges_over/3, triangle/4, counts_up/4, element/4, triangular/1, with_columns/4, eliminates/6]).

/** <module> Iterations and elements by the indices of a textbook, whatever the order of the loops

    ranges_over(Update, [k < j, j < i, i < N], Frame),
    element(Frame, Target, A, [i, j]),
    element(Frame, Left, A, [i, k])

Indices count from zero, in whichever direction makes the bounds true. So a triangle can always be
taken as the lower one: an upper one has its strides swapped or negated.

A _view_ is `view(Array, Origin, Strides)`, the elements at Origin plus each index times its stride.
*/

:- use_module('../facts').
:- use_module([arithmetic, loops, order, polynomials]).

%!  triangular(+Statement) is semidet.
%
%   One loop around Statement is bounded by another. This is quick, unlike ranges_over/3.

triangular(Statement) :-
    repeats(Loop, Statement),
    for_r(Loop, _, Trips),
    \+ free_of(count(_), Trips),
    !.

%!  ranges_over(+Statement, +Bounds, -Frame) is nondet.
%
%   The loops around Statement run it once for each value of the indices that Bounds allows.
%   A bound is `Index < Index`, `Index =< Index` or `Index < Size`. A size may be unbound. At most
%   one index may bound another from below. Frame says which counts stand for which indices.

ranges_over(Statement, Bounds, Frame) :-
    partition(orders_indices, Bounds, Orders, Sizes),
    maplist(arg(1), Sizes, Sized),
    frames(Statement, Orders, Sized, Frames),
    member(Sizes-Frame, Frames).

:- table frames/4.

frames(Statement, Orders, Sized, Frames) :-
    findall(Index < _, member(Index, Sized), Sizes),
    findall(Sizes-Frame, frame(Statement, Orders, Sizes, Frame), Frames).

frame(Statement, Orders, Sizes, Frame) :-
    findall(Loop, inside(Loop, Statement), Inward),
    reverse(Inward, Loops),
    append(Orders, Sizes, Bounds),
    setof(Index, Bound^( member(Bound, Bounds), arg(1, Bound, Index) ), Indices),
    same_length(Indices, Loops),
    foldl(margins(Loops), Loops, Margins, []),
    foldl(assign, Indices, Gaps, Margins, Left),
    maplist(value(Orders, Gaps), Indices, Values),
    foldl(room(Values), Sizes, Rooms, Left, Idle),
    maplist(size(Values), Sizes, Rooms),
    pairs_values(Gaps, Low),
    append(Low, Rooms, Tight),
    forall(member(Margin, Idle), implied(Margin, Tight)),
    foldl(solve, Values, [], Frame).

orders_indices(Bound) :-
    arg(2, Bound, Limit),
    atom(Limit).

%   A margin is at least zero in every iteration. A loop has two: the trips done and those to come.
%   Each is `Slopes:Polynomial`, with its slope for each loop, on which the search is quick.

margins(Loops, Loop, [Done, ToCome|Rest], Rest) :-
    for_r(Loop, _, Trips),
    maplist(with_slopes(Loops), [count(Loop), Trips - 1 - count(Loop)], [Done, ToCome]).

with_slopes(Loops, Polynomial, Slopes:Polynomial) :-
    maplist(slope(Polynomial), Loops, Slopes).

slope(Polynomial, Loop, Integer) :-
    coefficient(Polynomial, count(Loop), Slope, _),
    constant(Slope, Integer).

added(Slopes:Polynomial, Others:Other, Sums:(Polynomial + Other)) :-
    maplist(plus, Slopes, Others, Sums).

%   Each bound is the edge that one margin measures the distance from.

assign(Index, Index-Gap, Margins, Left) :-
    select(Gap, Margins, Left).

value(Orders, Gaps, Index, Index-Value) :-
    memberchk(Index-Gap, Gaps),
    (   ( memberchk(Below < Index, Orders), Least = 1 ; memberchk(Below =< Index, Orders), Least = 0 )
    ->  value(Orders, Gaps, Below, _-(Slopes:Floor)),
        added(Slopes:(Floor + Least), Gap, Value)
    ;   Value = Gap
    ).

room(Values, Index < _, Opposite:Room, Margins, Left) :-
    memberchk(Index-(Slopes:_), Values),
    maplist(negated, Slopes, Opposite),
    select(Opposite:Room, Margins, Left).

negated(Slope, Opposite) :-
    Opposite is -Slope.

size(Values, Index < Size, _:Room) :-
    memberchk(Index-(_:Value), Values),
    simplified(Value + Room + 1, Size),
    free_of(count(_), Size).

implied(Slopes:Margin, Tight) :-
    sum_of_some(Tight, Slopes:Sum),
    constant(Margin - Sum, Spare),
    Spare >= 0,
    !.

sum_of_some([Margin|Margins], Sum) :-
    (   Sum = Margin
    ;   sum_of_some(Margins, Rest),
        ( Sum = Rest ; added(Margin, Rest, Sum) )
    ).

%   A step of one in a count is a step of one in the index, so that no value is skipped.

solve(Index-(_:Value), Known, [count(Loop) = Count|Frame]) :-
    substituted(Known, Value, Partial),
    once(( for_r(Loop, _, _),
           coefficient(Partial, count(Loop), Slope, Rest),
           constant(Slope, Sign),
           abs(Sign) =:= 1
         )),
    Count = Sign * (index(Index) - Rest),
    substituted([count(Loop) = Count], Known, Frame).

%!  triangle(+Statement, -Loops, -N, -Frame) is nondet.
%
%   Two Loops around Statement run it once for each `j =< i` with `i < N`. One without its diagonal
%   is a smaller triangle with one. Frame is as for ranges_over/3, which is slow with many loops.

triangle(Statement, [Outer, Inner], N, [count(Outer) = Line, count(Inner) = Along]) :-
    repeats(Inner, Statement),
    repeats(Outer, Inner),
    for_r(Outer, _, Lines),
    for_r(Inner, _, Trips),
    coefficient(Trips, count(Outer), Slope, First),
    constant(Slope, Sign),
    edge(Sign, First, Lines, Order, Line, Along),
    simplified(Order, N),
    free_of(count(_), N).

%   The lines grow from First elements, or shrink from them. Each may run in either direction.

edge(1, First, Lines, Lines + First - 1, index(i) + 1 - First, Along) :-
    constant(First, Length),
    memberchk(Length, [0, 1]),
    member(Along, [index(j), index(i) - index(j)]).
edge(-1, First, Lines, First, index(j), Along) :-
    constant(Lines - First, Empty),
    Empty >= 0,
    member(Along, [index(i) - index(j), First - 1 - index(i)]).

%!  counts_up(+Loop, +Index, -Bound, -Binding) is semidet.
%
%   Loop, which no other bounds, gives Index each value within Bound. Binding is its part of a frame.

counts_up(Loop, Index, Index < Size, count(Loop) = index(Index)) :-
    for_r(Loop, _, Trips),
    simplified(Trips, Size),
    free_of(count(_), Size).

%!  element(+Frame, +Access, ?View, +Indices) is semidet.
%
%   Access is the element of View at Indices. If an index is repeated, View must be known.

element(Frame, Access, view(Array, Origin, Strides), Indices) :-
    array_elem_inst(Access, Array, Offset),
    once(stride(Access, _, _)),
    substituted(Frame, Offset, Position),
    (   ground(Origin-Strides)
    ->  foldl(stepped, Indices, Strides, Origin, Expected),
        equal(Position, Expected)
    ;   foldl(stride_of, Indices, Strides, Position, Origin),
        free_of(index(_), Origin-Strides)
    ).

stepped(Index, Stride, From, From + Stride*index(Index)).

stride_of(Index, Stride, Position, Rest) :-
    coefficient(Position, index(Index), Stride, Rest),
    \+ constant(Stride, 0).

%!  with_columns(+Bounds, ?Width, -All, -Column) is multi.
%
%   A routine works on one vector, Width being `none` and Column `[]`, or on several, Width being
%   `columns(Size)` and Column their index `[j]`. All are Bounds with that of the columns.

with_columns(Bounds, none, Bounds, []).
with_columns(Bounds, columns(Width), [j < Width|Bounds], [j]).

%!  eliminates(?Update, ?Target, +Bounds, ?Element, ?Left, ?Right) is nondet.
%
%   Within Bounds, Update takes from Element the product of Left and Right, which have their last
%   values. Each of these three is `View:Indices`.

eliminates(Update, Target, Bounds, Result:Here, Left:Row, Right:Column) :-
    assign_r(Update, Target, _),
    scaled_by(Update, X, Y, -1-[]),
    reads_results([Update:X, Update:Y]),
    ranges_over(Update, Bounds, Frame),
    element(Frame, Target, Result, Here),
    element(Frame, X, Left, Row),
    element(Frame, Y, Right, Column).
