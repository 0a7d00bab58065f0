:- module(loop_plans, [own_variables/3, floating_product/1]).

/** <module> Plans for parallel loops

`dimensions` are the loops that threads share, slowest first. `private` variables are each thread's
own, `reductions` are `Access-Operator`, `ties` says which of equal values a search keeps, and
`staged` arrays are read by neighbouring threads.
*/

:- use_module(rules(vocabulary)).
:- use_module([rules(concepts/parallel_loop), rules(concepts/stencil)]).

engine:plan(Unit, parallel_loop(Loop), refused('no-implementation', Detail)) :-
    memberchk(Unit, [pragma, kernel]),
    floating_product(Loop),
    Detail = 'a thread''s share of a product may overflow or underflow where the whole does not'.
engine:plan(Unit, parallel_loop(Loop), step(Unit, '', [Loop], Arguments)) :-
    memberchk(Unit-Most, [pragma-1, kernel-3]),
    \+ floating_product(Loop),
    collapsed(Loop, Most, Loops),
    last(Loops, Innermost),
    fastest_last(Loops, Dimensions),
    own_variables(Loop, [], Variables),
    findall(Input, stencil(Innermost, Input), Staged),
    Arguments = [dimensions = Dimensions, staged = Staged|Variables].

%!  own_variables(+Loop, +Others, -Arguments) is det.
%
%   The arguments that tell of Loop's iterations and variables, apart from the variables in Others.

own_variables(Loop, Others, [private = Private, reductions = Reductions, ties = Ties, uneven = Uneven]) :-
    findall(Access, private_access(Loop, Others, Access), Private),
    findall(Access-Operator,
            ( reduced(Loop, Variable, Operator),
              \+ memberchk(Variable, Others),
              total(Variable, Access),
              \+ ( vouched(Loop), Operator = flag(_), array_elem_inst(Access, _, _) )
            ),
            Reductions),
    findall(Access-Kept,
            ( keeps_of_equals(Loop, Access, Kept), memberchk(Access-_, Reductions) ),
            Ties),
    (   uneven(Loop)
    ->  Uneven = true
    ;   Uneven = false
    ).

%   A search among reals keeps the `first` or `last` of equals. C leaves that open for `fmax`.

keeps_of_equals(Loop, Total, Ties) :-
    reduced(Loop, Variable, Operator),
    total(Variable, Total),
    expr_type(Total, real(_)),
    member(Operator-Larger-Smaller, [max-Value-Total, min-Total-Value]),
    stores_if(_, choice(_, Outcome), Total, Value),
    Outcome \= call(_, _),
    exceeds(Outcome, Larger, Smaller, Ties).

%!  floating_product(+Loop) is semidet.
%
%   Loop multiplies a total that is no integer.

floating_product(Loop) :-
    once(( reduced(Loop, Variable, *),
           total(Variable, Total),
           \+ expr_type(Total, integer(_))
         )).

%   An array that is declared or cleared as a whole also has a scalar, which stands for all of it.

private_access(Loop, Others, Access) :-
    private(Loop, Variable),
    \+ memberchk(Variable, Others),
    \+ reduced(Loop, Variable, _),
    \+ ( scalar_var_def(Variable, Name, other),
         array_var_definition(Array, Name, _),
         private(Loop, Array)
       ),
    once(( scalar_var_inst(Access, Variable) ; array_elem_inst(Access, Variable, _) )).

%   An inner loop joins the outer if all that comes before it can be done again by each thread.

collapsed(Loop, Most, [Loop|Inner]) :-
    (   Most > 1,
        findall(Child, control_dep(Child, Loop, loop), Children),
        append(Before, [Next], Children),
        parallel_loop(Next),
        maplist(repeatable(Loop, Next), Before),
        forall(reduced(Next, Variable, Operator), reduced(Loop, Variable, Operator)),
        \+ ( for_r(Next, _, Trips), sub_term(function(_, _), Trips), \+ free_of(count(_), Trips) )
    ->  Fewer is Most - 1,
        collapsed(Next, Fewer, Inner)
    ;   Inner = []
    ).

repeatable(_, _, Statement) :-
    assign_r(Statement, _, Value),
    operator(Value, undefined, []).
repeatable(Loop, Next, Statement) :-
    assign_r(Statement, Target, _),
    scalar_var_inst(Target, Variable),
    private(Loop, Variable),
    \+ ( data_dep(output, Statement:_, Other:_, _, _), inside(Next, Other) ),
    \+ ( data_dep(anti, Statement:_, Other:_, _, none), inside(Next, Other) ).

%   Neighbouring threads should touch neighbouring elements, above all of what they write.

fastest_last(Loops, Ordered) :-
    map_list_to_pairs(closeness, Loops, Scored),
    keysort(Scored, Sorted),
    pairs_values(Sorted, Ordered).

closeness(Loop, Writes-Reads) :-
    aggregate_all(count, ( unit_stride(Loop, Access), once(assign_r(_, Access, _)) ), Writes),
    aggregate_all(count, unit_stride(Loop, _), Reads).

%   Some iterations take longer than others.

uneven(Loop) :-
    inside(Loop, Inner),
    (   while_r(Inner)
    ;   for_r(Inner, _, Trips),
        sub_term(count(Loop), Trips),
        \+ compressed_row(Inner, Trips)
    ;   inside(Branch, Inner),
        if_r(Branch, _),
        for_r(Inner, _, _)
    ),
    !.
uneven(Loop) :-
    inside(Loop, Branch),
    if_r(Branch, _),
    inside(Branch, Statement),
    assign_r(Statement, _, Value),
    part(Value, Call),
    operator(Call, call(_), _),
    !.

%   Many short rows even out, and a thread that keeps its rows finds their vectors in its cache.

compressed_row(Row, Trips) :-
    sub_term(function(_, _), Trips),
    \+ ( inside(Row, Inner), ( for_r(Inner, _, _) ; while_r(Inner) ) ).
