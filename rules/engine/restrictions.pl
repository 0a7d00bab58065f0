:- module(restrictions, [check_text/1, check_goals/1]).

/** <module> What a file of the analysed tree may hold: rules that only compute

Its text is checked before it is loaded, so that loading runs nothing. library(sandbox) then follows
each goal. That alone is not enough: it accepts print_message/2, whose argument can call any goal,
and use_module/1, and catch/3, which would defeat the limit on inferences.
*/

:- use_module([checks, loader, reading]).
:- use_module(library(sandbox)).

%   In some versions the sandbox turns on an optimizer, which would change the rules' conditions.
:- forall(current_predicate(apply_macros:expand_apply/Arity),
          ( abolish(apply_macros:expand_apply/Arity), dynamic(apply_macros:expand_apply/Arity) )).

sandbox:safe_primitive(loader:entered(_, _)).

%!  check_text(+File) is det.

check_text(File) :-
    forall(term_in(File, Term, Line),
           (   nonvar(Term), allowed(Term, File)
           ->  true
           ;   ( Term = (Shown :- _) -> true ; Shown = Term ),
               term_variables(Shown, Variables),
               maplist(=('$VAR'('_')), Variables),
               refuse(File, Line, "`~W`", [Shown, [quoted(true), numbervars(true), max_depth(6)]])
           )).

allowed((:- Directive), File) :-
    !,
    ground(Directive),
    directive(Directive, File).
allowed((Head --> _), _) :-
    !,
    own(Head).
allowed(Clause, _) :-
    ( Clause = (Head :- _) -> true ; Head = Clause ),
    (   own(Head)
    ->  true
    ;   extends(Hook),
        subsumes_term(Hook, Head)
    ).

directive(module(Module, Exports), File) :-
    module_of(File, Module),
    indicators(Exports).
directive(use_module(Specs), File) :-
    (   is_list(Specs)
    ->  maplist(importable(File), Specs)
    ;   importable(File, Specs)
    ).
directive(use_module(Spec, Names), File) :-
    importable(File, Spec),
    indicators(Names).
directive(multifile(Module:Name/Arity), _) :-
    extends(Module:Head),
    functor(Head, Name, Arity).
directive(table(Predicate), _) :-
    indicators([Predicate]).
directive(discontiguous(Predicate), _) :-
    indicators([Predicate]).

indicators(Predicates) :-
    is_list(Predicates),
    forall(member(Each, Predicates), ( ( Each = Name/_ ; Each = Name//_ ), own(Name) )).

importable(File, Spec) :-
    (   Spec = library(Name)
    ->  pure_library(Name)
    ;   loader:imported(File, Spec, _)
    ).

own(Head) :-
    callable(Head),
    functor(Head, Name, _),
    atom(Name),
    atom_chars(Name, [First|Rest]),
    char_type(First, lower),
    forall(member(Each, Rest), char_type(Each, csym)),
    \+ memberchk(Name, [term_expansion, goal_expansion]).

%!  check_goals(+File) is det.

check_goals(File) :-
    forall(( goal_in(File, Line, Whole), called(Whole, Module:Goal), \+ computes(Module:Goal) ),
           ( functor(Goal, Name, Arity), refuse(File, Line, "a call to ~q", [Name/Arity]) )),
    forall(goal_in(File, Line, Whole),
           catch(safe_goal(Whole), _, refuse(File, Line, "a goal that may call anything", []))).

computes(Module:Goal) :-
    predicate_property(Module:Goal, implementation_module(Home)),
    functor(Goal, Name, _),
    (   module_property(Home, class(system))
    ->  pure_builtins(Names),
        memberchk(Name, Names)
    ;   module_property(Home, class(library))
    ->  pure_library(Home)
    ;   module_property(Home, file(File)),
        source(File, _, _)
    ->  true
    ;   member(Public, [vocabulary, updates]),
        predicate_property(Public:Goal, implementation_module(Home)),
        predicate_property(Public:Goal, exported)
    ->  true
    ).

pure_library(Name) :-
    memberchk(Name, [aggregate, apply, assoc, lists, occurs, ordsets, pairs, solution_sequences]).

pure_builtins([ ',', ;, ->, *->, \+, !, true, fail, false, once, ignore, not, call, forall,
                findall, bagof, setof, phrase, between, succ, plus, is, <, >, =<, >=, =:=, =\=,
                =, \=, ==, \==, @<, @>, @=<, @>=, =@=, \=@=, compare, subsumes_term, repeat,
                var, nonvar, atom, atomic, number, integer, float, compound, callable, is_list,
                ground, string, functor, arg, =.., copy_term, term_variables,
                length, memberchk, sort, msort, keysort,
                atom_concat, atomic_list_concat, atom_length, atom_chars, atom_codes, atom_number,
                sub_atom, upcase_atom, downcase_atom
              ]).

refuse(File, Line, Format, Arguments) :-
    source(File, Kind, _),
    memberchk(Kind-Option, [concepts-'--rules', plans-'--repository']),
    format(string(What), Format, Arguments),
    mistake(File, Line, "the sandbox refuses ~w; if you trust this folder, name it with ~w",
            [What, Option]).
