:- module(mutants, [mutant/4, install/2]).

/** <module> A file of rules with one goal deleted

The mutants of a file are numbered from one. Number zero is the file as it is.
*/

%!  mutant(+File, -Number, -Line, -Name) is nondet.
%
%   Mutant Number lacks a goal of the clause that starts on Line. Name says which.

mutant(File, Number, Line, Name) :-
    clauses(File, Clauses),
    call_nth(mutated(Clauses, clause(Head, _, Line, Variables), Goal, _), Number),
    functor(Head, Predicate, _),
    maplist(name_variable, Variables),
    term_variables(Goal, Unnamed),
    maplist(=('$VAR'('_')), Unnamed),
    format(atom(Name), "~w: ~W",
           [Predicate, Goal, [numbervars(true), quoted(true), spacing(next_argument)]]).

name_variable(Name = '$VAR'(Name)).

%!  install(+File, +Number) is det.
%
%   The module of File, which is loaded, becomes mutant Number.

install(File, Number) :-
    clauses(File, Original),
    (   Number =:= 0
    ->  Clauses = Original
    ;   call_nth(mutated(Original, _, _, Clauses), Number)
    ),
    module_property(Module, file(File)),
    forall(( member(clause(Head, _, _, _), Clauses), functor(Head, Name, Arity) ),
           ( dynamic(Module:Name/Arity), functor(Any, Name, Arity), retractall(Module:Any) )),
    forall(member(clause(Head, Body, _, _), Clauses), assertz(Module:(Head :- Body))).

%   Those of the file's own predicates, as `clause(Head, Body, Line, Variables)`.

clauses(File, Clauses) :-
    setup_call_cleanup(open(File, read, Stream),
                       findall(Clause, clause_in(Stream, Clause), Clauses),
                       close(Stream)).

clause_in(Stream, clause(Head, Body, Line, Variables)) :-
    repeat,
    read_term(Stream, Term, [variable_names(Variables), term_position(Position)]),
    (   Term == end_of_file
    ->  !,
        fail
    ;   ( Term = (Head :- Body) -> true ; Head-Body = Term-true ),
        Head \= (:- _),
        Head \= _:_,
        stream_position_data(line_count, Position, Line)
    ).

mutated(Clauses, Clause, Goal, Mutated) :-
    Clause = clause(Head, Body, Line, Variables),
    select(Clause, Clauses, clause(Head, Rest, Line, Variables), Mutated),
    without(Goal, Body, Rest).

%   A negation is one goal, since deleting a part of it only makes a rule stricter. A goal about each
%   item of a list is as many goals as there are items. A choice between two goals may lose either, or
%   be lost as a whole.

without(Goal, (Left ; Right), Rest) :-
    \+ is_control(Left),
    \+ is_control(Right),
    !,
    member(Goal-Rest, [(Left ; Right)-true, Left-Right, Right-Left]).
without(Goal, Body, Rest) :-
    is_control(Body),
    !,
    Body =.. [Control|Parts],
    select(Part, Parts, Less, Others),
    without(Goal, Part, Less),
    Rest =.. [Control|Others].
without(Goal, Body, Rest) :-
    for_each(Body, Items, Rest, Others),
    is_list(Items),
    !,
    select(Item, Items, Others),
    for_each(Body, _, Goal, [Item]).
without(Goal, Goal, true) :-
    Goal \== true.

is_control(Body) :-
    functor(Body, Name, _),
    memberchk(Name, [',', ;, ->, once]).

for_each(maplist(Test, Items), Items, maplist(Test, Others), Others).
for_each(unchanged(Items), Items, unchanged(Others), Others).
for_each(reads_results(Items), Items, reads_results(Others), Others).
