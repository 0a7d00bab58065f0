:- module(reading, [module_of/2, term_in/3, mistake/4, failed/3, error_text/2]).

/** <module> Reads a rule's file without running any of it, and words what is wrong there */

%!  term_in(+File, -Term, -Line) is nondet.

term_in(File, Term, Line) :-
    setup_call_cleanup(open(File, read, Stream, [encoding(utf8)]),
                       next_term(File, Stream, Term, Line),
                       close(Stream)).

next_term(File, Stream, Term, Line) :-
    repeat,
    catch(read_term(Stream, Term, [term_position(Position), quasi_quotations(Quoted)]),
          Error,
          failed(File, 1, Error)),
    stream_position_data(line_count, Position, Line),
    (   Term == end_of_file
    ->  !,
        fail
    ;   Quoted \== []
    ->  mistake(File, Line, "a rule cannot hold a quasi-quotation", [])
    ;   true
    ).

%!  module_of(+File, -Module) is det.

module_of(File, Module) :-
    (   once(term_in(File, Term, _)),
        Term = (:- module(Module, _)),
        atom(Module)
    ->  true
    ;   mistake(File, 1, "it must start with its module, as in `:- module(axpy, [axpy/4]).`", [])
    ).

%!  mistake(+File, +Line, +Format, +Arguments)
%
%   Throws the mistake.

mistake(File, Line, Format, Arguments) :-
    format(string(Text), Format, Arguments),
    throw(mistake(File, Line, Text)).

%!  failed(+File, +Line, +Error)
%
%   Throws as a mistake an error that Prolog met near Line. A syntax error knows its place better.

failed(File, Near, Error) :-
    (   Error = error(syntax_error(_), Place),
        ( Place = file(_, Line, _, _) ; Place = stream(_, Line, _, _) ),
        Line > 0
    ->  true
    ;   Line = Near
    ),
    error_text(Error, Text),
    throw(mistake(File, Line, Text)).

%!  error_text(+Error, -Text) is det.
%
%   Prolog's own wording is not used, since a term can make that run goals.

error_text(error(Formal, _), Text) :-
    wording(Formal, Format, Arguments),
    !,
    format(string(Text), Format, Arguments).
error_text(Error, Text) :-
    (   Error = error(Shown, _)
    ->  true
    ;   Shown = Error
    ),
    format(string(Text), "~W", [Shown, [quoted(true), max_depth(8)]]).

wording(syntax_error(What), "syntax error: ~w~w", [Words, Hint]) :-
    functor(What, Name, _),
    atomic_list_concat(Parts, '_', Name),
    atomic_list_concat(Parts, ' ', Words),
    (   Name == operator_expected
    ->  Hint = '; is a comma or a full stop missing here or on the line before?'
    ;   Hint = ''
    ).
wording(existence_error(procedure, Qualified), "unknown predicate ~q", [Predicate]) :-
    strip_module(Qualified, _, Predicate).
wording(existence_error(source_sink, Spec), "there is no file ~q to import", [Spec]).
wording(resource_error(_),
        "this rule never ends: it was still at this goal when it met the limit", []).
wording(unbound_answer, "the rule that ends here leaves a variable of its head unbound", []).
wording(instantiation_error, "this goal needs a variable that nothing before it has bound", []).
wording(type_error(Type, Found), "this goal expects ~w, and found ~q", [Type, Found]).
wording(permission_error(modify, static_procedure, (',')/2),
        "a full stop on the line before ends the rule early; it should be a comma", []).
wording(undefined_export(_, Predicate), "it exports ~q, which it does not define", [Predicate]).
