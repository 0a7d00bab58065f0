:- module(checks, [check_module/2, goal_in/3, called/2, extends/1]).

/** <module> The mistakes in an added file that would otherwise show only when a nest meets them */

:- use_module(['../vocabulary', loader, reading]).

%!  check_module(+File, +Kind) is det.

check_module(File, Kind) :-
    forall(( goal_in(File, Line, Whole), called(Whole, Goal), \+ defined(Goal) ),
           unknown(File, Line, Goal)),
    forall(clause_in(File, Line, vocabulary:concept(Name, Asked, Roles), Body),
           check_concept(File, Line, Kind, concept(Name, Asked, Roles), Body)),
    forall(clause_in(File, Line, engine:implements(_, Name, _), true),
           known_concept(File, Line, Name)),
    forall(( clause_in(File, Line, engine:plan(_, Match, _), _), callable(Match) ),
           check_match(File, Line, Match)).

%   source_file/2 forgets the predicates of a module that has been loaded from another file before.

clause_in(File, Line, Module:Head, Body) :-
    (   module_property(Own, file(File)),
        Module = Own,
        current_predicate(Module:Name/Arity),
        functor(Head, Name, Arity),
        \+ predicate_property(Module:Head, imported_from(_)),
        clause(Module:Head, Body, Clause)
    ;   extends(Module:Head),
        clause(Module:Head, Body, Clause),
        clause_property(Clause, source(File))
    ),
    ( clause_property(Clause, line_count(Line)) -> true ; Line = 1 ).

%!  extends(?Head) is nondet.
%
%   Any file may add clauses with this head.

extends(vocabulary:concept(_, _, _)).
extends(vocabulary:synonym(_, _)).
extends(vocabulary:as_written(_)).
extends(vocabulary:objection(_, _)).
extends(observations:observation(_, _, _, _)).
extends(engine:implements(_, _, _)).
extends(engine:plan(_, _, _)).

%!  goal_in(+File, -Line, -Goal) is nondet.
%
%   Goal, which starts on Line, is one of those that the body of a clause joins with commas.

goal_in(File, Line, Home:Step) :-
    clause_in(File, Start, Module:Head, Qualified),
    \+ ( functor(Head, Name, _), sub_atom(Name, 0, _, _, $) ),
    strip_module(Module:Qualified, Home, Body),
    step(Body, Start, Line, Step).

step(Body, Start, Line, Step) :-
    (   subsumes_term((loader:entered(_, _), _), Body)
    ->  Body = (_:entered(_, Here), Rest),
        step(Rest, Here, Line, Step)
    ;   subsumes_term((_, _), Body)
    ->  ( arg(1, Body, Part) ; arg(2, Body, Part) ),
        step(Part, Start, Line, Step)
    ;   Line-Step = Start-Body
    ).

%!  called(+Whole, -Goal) is nondet.
%
%   Whole is Goal, or hands Goal to a predicate such as forall/2.

called(Qualified, Goal) :-
    strip_module(Qualified, Module, Plain),
    callable(Plain),
    Plain \= _:_,
    (   Goal = Module:Plain
    ;   predicate_property(Module:Plain, meta_predicate(Modes)),
        arg(Place, Modes, Mode),
        arg(Place, Plain, Argument),
        completed(Mode, Module:Argument, Inner),
        called(Inner, Goal)
    ).

completed(Mode, Qualified, Goal) :-
    strip_module(Qualified, Module, Part),
    callable(Part),
    (   Mode == ^
    ->  ( Part = _^Inner -> completed(^, Module:Inner, Goal) ; Goal = Module:Part )
    ;   Mode == //
    ->  dcg_translate_rule((whole --> Part), (_ :- Body)),
        Goal = Module:Body
    ;   integer(Mode),
        length(More, Mode),
        Part =.. Given,
        append(Given, More, All),
        Whole =.. All,
        Goal = Module:Whole
    ).

defined(Goal) :-
    predicate_property(Goal, defined).

unknown(File, Line, Module:Goal) :-
    functor(Goal, Name, Arity),
    (   source(Home, _, _),
        module_property(Other, file(Home)),
        module_property(Other, exports(Exports)),
        memberchk(Name/Arity, Exports)
    ->  file_base_name(Home, Base),
        file_name_extension(Import, _, Base),
        format(string(Hint), "; add `:- use_module(~q).`", [Import])
    ;   source(Home, concepts, Trust),
        Trust \== built_in,
        module_property(Other, file(Home)),
        functor(Head, Name, Arity),
        clause_in(Home, _, Other:Head, _)
    ->  format(string(Hint), "; list it in the first line of the module ~q, and import that",
               [Other])
    ;   current_predicate(vocabulary:Name/Arity)
    ->  Hint = "; add `:- use_module(rules(vocabulary)).`"
    ;   findall(Distance-(Near/Count), near(Module, Name, Near/Count, Distance), Found),
        keysort(Found, [_-Nearest|_])
    ->  format(string(Hint), "; did you mean ~q?", [Nearest])
    ;   Hint = "; `recognize rules list` shows what there is"
    ),
    mistake(File, Line, "unknown predicate ~q~w", [Name/Arity, Hint]).

near(Module, Name, Near/Arity, Distance) :-
    current_predicate(Module:Near/Arity),
    functor(Head, Near, Arity),
    defined(Module:Head),
    dwim_match(Name, Near, Difference),
    ( Difference == equal -> Distance = 0 ; Distance = 1 ).

check_concept(File, Line, Kind, concept(Name, Asked, Roles), Body) :-
    module_property(Module, file(File)),
    (   \+ ( Body == true, is_list(Roles), maplist(atom, [Name, Asked|Roles]) )
    ->  mistake(File, Line, "it must be a fact, as `vocabulary:concept(name, name_r, [role]).`",
                [])
    ;   Kind-Name \== concepts-Module
    ->  mistake(File, Line, "the concept ~q belongs in a module of that name, among the rules",
                [Name])
    ;   same_length(Roles, Arguments),
        Match =.. [Name|Arguments],
        check_rules(File, Line, Match)
    ).

check_rules(File, Line, Match) :-
    functor(Match, Name, Arity),
    (   \+ clause_in(File, _, Name:Match, _)
    ->  mistake(File, Line, "it lists ~d roles, but there is no rule for ~q", [Arity, Name/Arity])
    ;   clause_in(File, Start, Name:Match, Body),
        step(Body, Start, Here, Step),
        Step == !
    ->  mistake(File, Here, "a concept's rule cannot cut; use once/1", [])
    ;   true
    ).

known_concept(File, Line, Name) :-
    (   \+ \+ concept(Name, _, _)
    ->  true
    ;   mistake(File, Line, "unknown concept ~q; is its folder named with --rules?", [Name])
    ).

check_match(File, Line, Match) :-
    functor(Match, Name, Arity),
    known_concept(File, Line, Name),
    concept(Name, _, Roles),
    (   length(Roles, Arity)
    ->  true
    ;   mistake(File, Line, "~q has ~d arguments here, but its roles are ~q", [Name, Arity, Roles])
    ).
