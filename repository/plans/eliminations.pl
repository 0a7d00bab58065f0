:- module(eliminations, []).

/** <module> Plans for factorizations that look at their pivots

Each routine works on a copy, and declines if a pivot is in doubt. So no test in the loop would have
gone the other way, and the loop itself deals with all other matrices.
*/

:- use_module(rules(vocabulary)).
:- use_module([ rules(concepts/cholesky), rules(concepts/gaussian_elimination), rules(concepts/lu),
                precision
              ]).

engine:plan(eliminate, gaussian_elimination(Update, Search, Exchange, A), Step) :-
    once(elimination_operands(Update, Search, Exchange, A, elimination(Matrix, Pivoting, First, _))),
    Matrix = matrix(Steps, View, N, M),
    findall(Each, ( assign_r(Each, _, _) ; if_r(Each, _) ), Statements),
    real_variant(Statements, [A], Variant),
    expr_type(A, real(Bits)),
    \+ ( assign_r(_, Target, _), expr_type(Target, real(Fewer)), Fewer < Bits ),
    limit(tests_pivot(Matrix, Pivoting), Limit),
    (   Pivoting = pivoting(_, _, _, Ties, _)
    ->  memberchk(Ties-Way, [first-[pivoting = true, last = false], last-[pivoting = true, last = true]])
    ;   Way = [pivoting = false, last = false]
    ),
    control_dep(Update, Inner, loop),
    (   First == count(Steps) + 1
    ->  Skipped = skipped(Inner)
    ;   Skipped = skipped(Inner, A, count(Steps) - First)
    ),
    Step = step(eliminate, Variant, [Update],
                [ m = size(N), n = size(M), limit = Limit, a = output(A, View, [N, M], whole),
                  loop = Skipped, may_decline = true
                | Way
                ]).
engine:plan(potrf, cholesky(Update, Diagonal, Division, Root, A), Step) :-
    once(check_r(_, _)),
    once(cholesky_operands(Update, Diagonal, Division, Root, A, cholesky(N, Matrix))),
    exclude(==(none), [Update, Diagonal, Division, Root], Own),
    limit(tests_diagonal(Matrix, Own, [Root]), Limit),
    starts(Own, Starts),
    (   Starts == []
    ->  Source = A:Matrix
    ;   Starts = [Start]
    ->  copies(Start, [j =< i, i < N], Matrix:[i, j], Source)
    ;   permutation(Starts, [Below, Along]),
        copies(Below, [j < i, i < N], Matrix:[i, j], Source),
        Source = _:From,
        copies(Along, [i < N], Matrix:[i, i], _:From)
    ),
    checked(potrf_checked, Starts, Own, [A], Limit, N, Step, [a-Source-lower], [l-A:Matrix-lower]).
engine:plan(lu, lu(Update, Upper, Division, L, U), Step) :-
    once(check_r(_, _)),
    once(lu_operands(Update, Upper, Division, L, U, lu(N, Left, Right))),
    exclude(==(none), [Update, Upper, Division], Own),
    limit(tests_diagonal(Right, Own, []), Limit),
    starts(Own, Starts),
    (   Starts == []
    ->  Below-Above = (L:Left)-(U:Right)
    ;   permutation(Starts, [One, Other]),
        copies(One, [j < i, i < N], Left:[i, j], Below),
        copies(Other, [i =< j, j < N], Right:[i, j], Above)
    ),
    checked(lu_checked, Starts, Own, [L, U], Limit, N, Step, [a-Below-strict, b-Above-upper],
            [l-L:Left-strict, u-U:Right-upper]).

checked(Unit, Starts, Own, Results, Limit, N, step(Unit, Variant, Statements, Arguments), In, Out) :-
    append(Starts, Own, Statements),
    in_turn(Statements),
    findall(Access, member(_-(Access:_)-_, In), Sources),
    append(Sources, Results, Accesses),
    real_variant(Statements, Accesses, Variant),
    findall(Name = input(X, View, [N, N], Part), member(Name-(X:View)-Part, In), Inputs),
    findall(Name = output(X, View, [N, N], Part), member(Name-X:View-Part, Out), Outputs),
    append([[n = size(N), limit = Limit, checks_order = true, may_decline = true], Inputs, Outputs], Arguments).

%   Each check passes if every pivot is well above Limit.

limit(Tests, Limit) :-
    findall(Check-Need, ( expects(Check, Needs), member(Need, Needs) ), All),
    forall(member(Check-Need, All), call(Tests, Check, Need)),
    findall(Each, ( member(_-above(_, Each), All), \+ zero(Each) ), Limits),
    sort(Limits, Distinct),
    memberchk(Distinct-Limit, [[]-'0', [Only]-place(Only)]).

tests_pivot(Matrix, Pivoting, Check, sound(X)) :-
    is_pivot(Matrix, Pivoting, Check, X, _).
tests_pivot(Matrix, Pivoting, Check, above(X, _)) :-
    is_pivot(Matrix, Pivoting, Check, X, magnitude).

%   Only Roots may still change the element. They leave it positive, so its sign is known.

tests_diagonal(view(Array, Origin, [Down, Across]), Own, Roots, Check, Need) :-
    arg(1, Need, Tested),
    (   magnitude(Tested, X)
    ->  true
    ;   X = Tested,
        ( Need = sound(_) ; Roots = [_] )
    ),
    array_elem_inst(X, Array, Offset),
    inside(Loop, Check),
    once(( member(Statement, Own), inside(Loop, Statement) )),
    equal(Offset, Origin + count(Loop)*(Down + Across)),
    forall(data_dep(anti, Check:X, Later:_, _, _), memberchk(Later, Roots)).

%   The statements that store in an element before those of the factorization do.

starts(Own, Starts) :-
    findall(Start, ( data_dep(output, Start:_, Later:_, _, _), memberchk(Later, Own) ), Found),
    sort(Found, Sorted),
    subtract(Sorted, Own, Starts).

copies(Start, Bounds, View:Indices, Original:From) :-
    assign_r(Start, Target, Original),
    \+ data_dep(true, _, Start:Original, _, _),
    once(( ranges_over(Start, Bounds, Frame),
           element(Frame, Target, View, Indices),
           element(Frame, Original, From, Indices)
         )).
