:- module(near_miss, [near_match/4, furthest/2, furthest_plan/3]).

/** <module> How a nest falls short of a rule

A _miss_ is `miss(Conditions, Finding, Place)`. Conditions are the goal that fails and then those
that called it, each `holds(File, Goal)` or `fails(File, Goal)` with the File that documents it.
Their unbound arguments are `some`. Finding is as in shortfalls.pl, or `none`. Place is
`File:Line` in an added rule, or `none`.
*/

:- use_module([vocabulary, engine/loader, engine/shortfalls]).

%!  near_match(+Concept, +Most, -Match, -Misses) is nondet.
%
%   Match has the arithmetic of Concept, and is one but for Misses: at most Most, or none.

near_match(Concept, Most, Match, Misses) :-
    unknown_match(Concept, Match),
    start_query,
    follow(Match, Concept, [], overlook(Most), [], Found),
    ground(Match),
    pairs_values(Found, Latest),
    reverse(Latest, Misses).

overlook(Most, Module:Goal, Callers, Before, After) :-
    (   call(Module:Goal),
        After = Before
    ;   shortfall(Goal, Cause, Finding),
        (   memberchk(Cause-_, Before)
        ->  After = Before
        ;   length(Before, Count),
            Count < Most,
            miss([Module:Goal|Callers], Finding, Miss),
            After = [Cause-Miss|Before]
        )
    ).

%!  furthest(+Concept, -Furthest) is semidet.
%
%   Concept has no match. Furthest is `Met-Miss`, and no attempt meets more than Met conditions.

furthest(Concept, Met-Miss) :-
    unknown_match(Concept, Match),
    furthest_of(Match, Concept, Met, Miss).

%!  furthest_plan(+Targets, +Match, -Furthest) is nondet.
%
%   The same for each plan that Targets have for Match.

furthest_plan(Targets, Match, Met-Miss) :-
    functor(Match, Concept, _),
    engine:offers(Targets, Concept, Name),
    clause(engine:plan(Name, Match, Step), Body),
    \+ ( nonvar(Step), Step \= step(_, _, _, _) ),
    furthest_of(Body, engine, Met, Miss).

furthest_of(Goal, Module, Met, Miss) :-
    Furthest = furthest(-1, none),
    start_query,
    \+ follow(Goal, Module, [], count(Furthest), 0, _),
    Furthest = furthest(Met, Miss),
    Miss \== none.

count(Furthest, Module:Goal, Callers, Before, After) :-
    (   call(Module:Goal)
    *-> After is Before + 1
    ;   arg(1, Furthest, Most),
        Before > Most,
        ( ground(Goal), shortfall(Goal, _, Finding) -> true ; Finding = none ),
        miss([Module:Goal|Callers], Finding, Miss),
        nb_setarg(1, Furthest, Before),
        nb_setarg(2, Furthest, Miss),
        fail
    ).

unknown_match(Concept, Match) :-
    concept(Concept, _, Roles),
    same_length(Roles, Arguments),
    Match =.. [Concept|Arguments].

%   Runs a goal, but hands each of its conditions to Try, with a state.

follow(true, _, _, _, State, State) :-
    !.
follow(loader:entered(File, Line), _, _, _, State, State) :-
    !,
    entered(File, Line).
follow(Module:Goal, _, Callers, Try, Before, After) :-
    !,
    follow(Goal, Module, Callers, Try, Before, After).
follow((First, Rest), Module, Callers, Try, Before, After) :-
    !,
    follow(First, Module, Callers, Try, Before, Between),
    follow(Rest, Module, Callers, Try, Between, After).
follow((Test -> Then ; Else), Module, Callers, Try, Before, After) :-
    !,
    (   Module:Test
    ->  follow(Then, Module, Callers, Try, Before, After)
    ;   follow(Else, Module, Callers, Try, Before, After)
    ).
follow(once(Goal), Module, Callers, Try, Before, After) :-
    !,
    (   Try = count(_)
    ->  once(follow(Goal, Module, Callers, Try, Before, After))
    ;   \+ Module:Goal
    ->  follow(Goal, Module, Callers, Try, Before, After)
    ;   once(Module:Goal),
        After = Before
    ).
follow(maplist(Test, Items), Module, Callers, Try, Before, After) :-
    is_list(Items),
    !,
    foldl(follow_item(Test, Module, Callers, Try), Items, Before, After).
follow(Goal, Module, Callers, Try, Before, After) :-
    (   is_made_of_conditions(Module:Goal, Callers, Home)
    ->  clause(Home:Goal, Body),
        follow(Body, Home, [Home:Goal|Callers], Try, Before, After)
    ;   call(Try, Module:Goal, Callers, Before, After)
    ).

follow_item(Test, Module, Callers, Try, Item, Before, After) :-
    Test =.. Parts,
    append(Parts, [Item], All),
    Goal =.. All,
    follow(Goal, Module, Callers, Try, Before, After).

%   A concept, or a rule's own helper. A small concept says more as a whole than its conditions do.

is_made_of_conditions(Module:Goal, Callers, Home) :-
    functor(Goal, Name, Arity),
    (   concept(Name, _, _)
    ->  ( Arity > 2 ; Callers == [], Module == Name ),
        Home = Name
    ;   predicate_property(Module:Goal, implementation_module(Module)),
        \+ predicate_property(Module:Goal, tabled),
        Home = Module,
        \+ ( clause(Home:Goal, Body), sub_term(Part, Body), Part == ! )
    ),
    !.

miss(Goals, Finding, miss(Conditions, Finding, Place)) :-
    copy_term(Goals, Copy),
    maplist(condition, Copy, Conditions),
    term_variables(Conditions, Unbound),
    maplist(=(some), Unbound),
    ( running(File, Line) -> Place = File:Line ; Place = none ).

condition(Module:Goal, Condition) :-
    ( Goal = (\+ Plain) -> Way = fails ; Way-Plain = holds-Goal ),
    predicate_property(Module:Plain, implementation_module(Home)),
    (   module_property(Home, class(user)),
        module_property(Home, file(File))
    ->  Condition =.. [Way, File, Plain]
    ;   Condition =.. [Way, none, none]
    ).
