:- module(steps, [check_step/3]).

/** <module> Whether what an added plan gives has the form of a step */

:- use_module(['../vocabulary', reading]).

%!  check_step(+File, +Line, +Step) is det.

check_step(File, Line, Step) :-
    (   fault(Step, Format, Arguments)
    ->  mistake(File, Line, Format, Arguments)
    ;   true
    ).

fault(Step, "a plan gives step(Unit, Variant, Statements, Arguments), and not ~q", [Step]) :-
    \+ ( Step = step(Unit, Variant, [_|_], Arguments),
         atom(Unit),
         ( atom(Variant) ; Variant = Called-Reported, atom(Called), atom(Reported) ),
         is_list(Arguments)
       ; member(Step, [refused(_, _), forbidden(_, _)])
       ).
fault(step(_, _, Statements, _), "the third argument of a step lists statements", []) :-
    \+ ( is_list(Statements), forall(member(Each, Statements), source_line(Each, _)) ).
fault(step(_, _, [First|_], Arguments), Format, [Shown]) :-
    \+ for_r(First, _, _),
    member(Argument, Arguments),
    \+ ( Argument = (Name = Value), atom(Name), argument(Value) ),
    ( Argument = (Shown = _) -> true ; Shown = Argument ),
    Format = "the argument ~q must be count(Loop), input(Access, Loops), output(Access, Loops), \c
              product(Sign, Outer, Inner), scale(Sign, Factors), place(Access), size(Polynomial), \c
              body(Loop), an expression that no loop changes, a word, or a list of these".

argument(Atom) :-
    atom(Atom),
    \+ source_line(Atom, _),
    \+ moves(Atom, _).
argument(List) :-
    is_list(List),
    maplist(argument, List).
argument(count(Loop)) :-
    loop(Loop).
argument(body(Loop)) :-
    loop(Loop).
argument(place(Access)) :-
    expr_type(Access, _).
argument(size(_)).
argument(each(_, [Outer, Inner])) :-
    maplist(loop, [Outer, Inner]).
argument(skipped(Loop)) :-
    loop(Loop).
argument(skipped(Loop, _, _)) :-
    loop(Loop).
argument(formed(Expression, _, [_, _], [_, _])) :-
    expr_type(Expression, _).
argument(scale(Sign, Factors)) :-
    argument(product(Sign, Factors, [])).
argument(product(Sign, Outer, Inner)) :-
    memberchk(Sign, [1, -1]),
    append(Outer, Inner, Factors),
    forall(member(Factor, Factors), ( expr_type(Factor, _) ; Factor = over(_) )).
argument(Operand) :-
    Operand =.. [Role, Access, Shape|Rest],
    memberchk(Role, [input, output]),
    array_elem_inst(Access, _, _),
    (   Shape = view(_, _, _)
    ->  Rest = [_, _]
    ;   maplist(loop, Shape)
    ).

loop(Loop) :-
    for_r(Loop, _, _).
