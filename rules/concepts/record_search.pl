:- module(record_search, [record_search/2, search_key/4, kept_by/2]).

/** <module> Search that keeps a position or other values

    for (i = 0; i < n; i++)                    for (i = 0; i < n; i++)
        if (f(i) < least) {                        if (x[i] > 0)
            least = f(i);                              last = i;
            at = i;
        }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module(count_loop).

vocabulary:concept(record_search, record_search_r, [loop, branch]).
vocabulary:as_written(record_search).

%!  record_search(?Loop, ?Branch) is nondet.
%
%   Each time that Branch is taken, it replaces a record that nothing else in Loop uses. Its test may
%   compare a candidate with the record's key. Otherwise the last candidate wins.

record_search(Loop, Branch) :-
    count_loop(Loop),
    if_r(Branch, _),
    inside(Loop, Branch),
    once(kept_by(Branch, _)),
    forall(control_dep(Store, Branch, Way), ( Way = then, stores_in_place(Store) )),
    once(( search_key(Loop, Branch, Keeps, _) ; Keeps = none )),
    forall(kept_by(Branch, Variable), only_kept(Loop, Branch, Keeps, Variable)),
    forall(( control_dep(Store, Branch, _), Store \== Keeps ), can_wait(Loop, Store)).

%!  kept_by(?Branch, ?Variable) is nondet.
%
%   Branch stores in Variable.

kept_by(Branch, Variable) :-
    control_dep(Store, Branch, _),
    assign_r(Store, Target, _),
    variable(Target, Variable).

stores_in_place(Store) :-
    assign_r(Store, Target, _),
    \+ moves(Target, _).

%   The only read is that of the key, by the test.

only_kept(Loop, Branch, Keeps, Variable) :-
    forall(touches(Loop, Variable, Statement:Access, How),
           (   assign_r(Keeps, Key, _),
               variable(Key, Variable)
           ->  memberchk(Statement:Access-How, [Keeps:Key-writes, Branch:Key-reads])
           ;   control_dep(Statement, Branch, _),
               How = writes
           )).

%   Only the winner's store is made, after the loop.

can_wait(Loop, Store) :-
    \+ ( accessed_by(Element, Store, reads),
         array_elem_inst(Element, _, _),
         is_written(Loop, Element)
       ).

%!  search_key(+Loop, +Branch, -Keeps, -Rule) is nondet.
%
%   Rule is `rule(Comparison, Side)`. That part of Branch's test orders a candidate and the record's
%   measure, which is its operand number Side. Once Keeps has stored the key, the two are equal.

search_key(Loop, Branch, Keeps, rule(Comparison, Side)) :-
    if_r(Branch, Test),
    phrase(conjuncts(Test), Conjuncts),
    select(Comparison, Conjuncts, Filters),
    operator(Comparison, Order, Operands),
    memberchk(Order, [<, <=, >, >=]),
    nth0(Side, Operands, Measure, [Candidate]),
    control_dep(Keeps, Branch, then),
    assign_r(Keeps, Key, Value),
    \+ ( member(Other, [Candidate|Filters]), depends_on(Other, Key) ),
    unconverted(Measure-Candidate, Plain-Equal),
    becomes(Loop, Key = Value, Plain, Equal).

conjuncts(Test) -->
    (   { operator(Test, &&, [Left, Right]) }
    ->  conjuncts(Left), conjuncts(Right)
    ;   [Test]
    ).

%   The operands of a comparison have one type, so their conversions are alike.

unconverted(Pair, Pair).
unconverted(Left-Right, Inner-Other) :-
    operator(Left, cast, [Inner]),
    operator(Right, cast, [Other]).

%   Before depends on Key and on nothing else that Loop changes. With Value in Key, it is After.

becomes(_, Key = Value, Key, Value).
becomes(Loop, Change, Before, After) :-
    operator(Before, Operator, Operands),
    operator(After, Operator, Others),
    expr_type(Before, real(Bits)),
    expr_type(After, real(Bits)),
    nth0(At, Operands, Operand, Same),
    nth0(At, Others, Other, Same),
    becomes(Loop, Change, Operand, Other),
    maplist(is_constant(Loop), Same).
becomes(Loop, Key = Value, Before, After) :-
    operator(Before, call(abs), [Operand]),
    operator(After, call(abs), [Other]),
    becomes(Loop, Key = Value, Operand, Other).
becomes(Loop, Key = Value, Before, After) :-
    findall(Read, hidden_read(Before, Read), [Key]),
    \+ is_written(Loop, Before),
    array_elem_inst(Before, _, Offset),
    free_of(count(_), Offset),
    index_inst(Key, Unknown),
    index_inst(Value, Position),
    element_at(Before, [Unknown = Position], After).

is_constant(Loop, Expression) :-
    forall(part(Expression, Part),
           ( \+ moves(Part, _), \+ hidden_read(Part, _), \+ is_written(Loop, Part) )).
