:- module(order,
          [ in_turn/1, reads_results/1, reads_originals/2, unchanged/1, last_word/1, precedes/2,
            last_store/3
          ]).

/** <module> The order in which statements that work in place touch their elements

Two nests with the same statements and iterations compute the same if each element gets its stores
in the same order, and each read sees the same one of them. A _read_ is `Statement:Access`.
*/

:- use_module('../facts').
:- use_module([arithmetic, loops]).

%!  in_turn(+Statements) is semidet.
%
%   Each statement is finished with an element before a later one in the list stores in it, unless
%   both only add to it. A statement may be `none`.

in_turn(Statements) :-
    forall(( append(Earlier, [Later|_], Statements),
             data_dep(output, Later:_, Other:_, _, _),
             memberchk(Other, [Later|Earlier])
           ),
           ( adds(Later, _, _), adds(Other, _, _) )).

%!  last_word(+Statements) is semidet.
%
%   No other statement stores in an element after one of these has.

last_word(Statements) :-
    forall(( member(Statement, Statements), data_dep(output, Statement:_, Other:_, _, _) ),
           memberchk(Other, Statements)).

%!  reads_results(+Reads) is semidet.
%
%   Nothing stores in an element after one of Reads has used it.

reads_results(Reads) :-
    \+ ( member(Read, Reads), data_dep(anti, Read, _, _, _) ).

%!  reads_originals(+Read, +Statements) is semidet.
%
%   None of Statements stores in an element before Read uses it.

reads_originals(Read, Statements) :-
    \+ ( data_dep(true, Writer:_, Read, _, _), memberchk(Writer, Statements) ).

%!  unchanged(+Reads) is semidet.
%
%   The statement of each read does not store in anything that the read uses.

unchanged(Reads) :-
    forall(member(Statement:Access, Reads),
           ( reads_originals(Statement:Access, [Statement]),
             \+ data_dep(anti, Statement:Access, Statement:_, _, _)
           )).

%!  precedes(+One, +Other) is semidet.
%
%   The statement One starts before Other in the text.

precedes(One, Other) :-
    once(( source_line(First, _), memberchk(First, [One, Other]) )),
    First \== Other.

%!  last_store(+Statement, +Access, -Store) is semidet.
%
%   Store is the last in the text before Statement to write the variable or the array of Access. No
%   loop that starts between the two writes it later on, but for an element that Statement stores.

last_store(Statement, Access, Store) :-
    findall(Each, ( stores_in(Each, Access), precedes(Each, Statement) ), Stores),
    last(Stores, Store),
    \+ ( inside(Loop, Statement),
         precedes(Store, Loop),
         inside(Loop, Later),
         stores_in(Later, Access),
         \+ ( Later = Statement, array_elem_inst(Access, _, _) )
       ).

stores_in(Statement, Access) :-
    assign_r(Statement, Target, _),
    once(( Target = Access ; array_elem_inst(Target, Array, _), array_elem_inst(Access, Array, _) )).
