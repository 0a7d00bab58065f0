:- module(near_miss, [near_miss/2]).

/** <module> How far a rule gets before it fails */

:- use_module(vocabulary).

%!  near_miss(+Concept, -Miss) is semidet.
%
%   Concept has no match, and Miss is `miss(Met, Rule, Condition, Sentence)`: after Met conditions,
%   the most that any attempt meets, Condition fails in the rule for the concept Rule. Its unbound
%   arguments are `some`. Sentence is `says(Parameters, Text)` from its PlDoc, or `none`.

near_miss(Concept, miss(Met, Rule, Condition, Sentence)) :-
    concept(Concept, _, Roles),
    same_length(Roles, Arguments),
    Match =.. [Concept|Arguments],
    Furthest = furthest(-1, none),
    \+ attempt_rule(Match, Furthest, 0, _),
    Furthest = furthest(Met, Rule:Condition),
    sentence(Rule:Condition, Sentence),
    term_variables(Condition, Unbound),
    maplist(=(some), Unbound).

attempt_rule(Match, Furthest, Before, After) :-
    functor(Match, Concept, _),
    clause(Concept:Match, Body),
    attempt(Body, Concept, Furthest, Before, After).

attempt((First, Rest), Rule, Furthest, Before, After) :-
    !,
    attempt(First, Rule, Furthest, Before, Between),
    attempt(Rest, Rule, Furthest, Between, After).
attempt(loader:entered(File, Line), _, _, Met, Met) :-
    !,
    loader:entered(File, Line).
attempt(maplist(Test, [First|Rest]), Rule, Furthest, Before, After) :-
    ground(Rest),
    !,
    Test =.. Parts,
    append(Parts, [First], All),
    Goal =.. All,
    attempt(Goal, Rule, Furthest, Before, After),
    attempt(maplist(Test, Rest), Rule, Furthest, Before, _).
attempt(Goal, _, Furthest, Before, After) :-
    functor(Goal, Name, Arity),
    Arity > 2,  % a smaller concept says more as a whole than its conditions do
    concept(Name, _, _),
    !,
    attempt_rule(Goal, Furthest, Before, After).
attempt(Goal, Rule, Furthest, Before, After) :-
    (   arg(1, Furthest, Most), Before >= Most, Goal \= maplist(_, [])
    ->  nb_setarg(1, Furthest, Before),
        nb_setarg(2, Furthest, Rule:Goal)
    ;   true
    ),
    call(Rule:Goal),
    After is Before + 1.

sentence(Rule:Goal, Sentence) :-
    functor(Goal, Name, _),
    (   predicate_property(Rule:Goal, implementation_module(Module)),
        module_property(Module, class(user)),
        module_property(Module, file(File)),
        read_file_to_string(File, Source, [encoding(utf8)]),
        documented(Source, Name, Found)
    ->  Sentence = Found
    ;   Sentence = none
    ).

documented(Source, Name, says(Parameters, Text)) :-
    format(string(Opening), "%!  ~w(", [Name]),
    split_string(Source, "\n", "", Lines),
    append(_, [Head, "%"|Rest], Lines),
    string_concat(Opening, Signature, Head),
    split_string(Signature, ")", "", [Listed|_]),
    split_string(Listed, ",", " +-?:", Parameters),
    paragraph(Rest, Parts),
    atomic_list_concat(Parts, ' ', Text).

paragraph([Line|Lines], [Part|Parts]) :-
    string_concat("%   ", Part, Line),
    !,
    paragraph(Lines, Parts).
paragraph(_, []).
