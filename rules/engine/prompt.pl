:- module(prompt, [start_session/1, statements/0, reload/0]).

/** <module> The prompt of `recognize rules repl` */

:- use_module(['../engine', '../vocabulary', loader]).

:- dynamic sources/1, label/2.

%!  start_session(+File) is det.
%
%   File holds `session(Sources, Facts, Labels)`.

start_session(File) :-
    read_file_to_terms(File, [session(Sources, Facts, Labels)], []),
    assertz(sources(Sources)),
    maplist(assertz, Labels),
    set_facts(Facts),
    module_property(vocabulary, file(Vocabulary)),
    user:use_module(Vocabulary),
    reload,
    set_prolog_flag(answer_write_options, [quoted(true), portray(true), spacing(next_argument)]),
    statements,
    (   stream_property(user_input, tty(true))
    ->  greet
    ;   answer_all,
        halt
    ).

greet :-
    format("~nAsk any concept, condition or fact, as in `scan(Loop, Access).`~n\c
            Space gives the next answer. `reload.` reads the rules again,~n\c
            `statements.` lists the above, and `halt.` leaves.~n~n").

%   With no terminal to ask for more, each query gets all its answers.

answer_all :-
    prompt(_, ''),
    repeat,
    catch(answer_next(Goal), Error, ( print_message(error, Error), fail )),
    Goal == end_of_file,
    !.

answer_next(Goal) :-
    read_term(user_input, Goal, [variable_names(Bindings)]),
    (   Goal == end_of_file
    ->  true
    ;   aggregate_all(count, ( user:Goal, print_answer(Bindings) ), 0)
    ->  format("false.~n")
    ;   true
    ).

print_answer(Bindings) :-
    findall(Text,
            ( member(Name = Value, Bindings),
              nonvar(Value),
              format(atom(Text), "~w = ~p", [Name, Value])
            ),
            Texts),
    ( Texts == [] -> Answer = true ; atomic_list_concat(Texts, ', ', Answer) ),
    format("~w.~n", [Answer]).

%!  reload is det.
%
%   Reads the rules' files again.

reload :-
    sources(Sources),
    catch(load_rules(Sources), mistake(File, Line, Text),
          format(user_error, "~w:~w: ~w~n", [File, Line, Text])),
    forall(( source(Loaded, _, _),
             module_property(Module, file(Loaded)),
             module_property(Module, exports(Exports)),
             member(Predicate, Exports)
           ),
           catch(user:import(Module:Predicate), _, true)).

%!  statements is det.
%
%   Prints the normal form, with the atom of each statement.

statements :-
    forall(source_line(Statement, Line),
           ( aggregate_all(count, inside(_, Statement), Depth),
             Margin is 20 + 2*Depth,
             label(Statement, Text),
             format("line ~w~t~11|~w ~t~*|~w~n", [Line, Statement, Margin, Text])
           )).

user:portray(Atom) :-
    atom(Atom),
    label(Atom, Text),
    format("~q /* ~w */", [Atom, Text]).
