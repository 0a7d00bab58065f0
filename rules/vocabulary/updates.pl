:- module(updates, [variable/2, touches/4, is_written/2, combines/3]).

/** <module> What the statements of a loop, as it is written, do to a variable */

:- use_module('../facts').
:- use_module([arithmetic, choices, loops]).

%!  variable(?Access, ?Variable) is nondet.
%
%   Access is the scalar Variable, or an element of the array Variable.

variable(Access, Variable) :-
    (   scalar_var_inst(Access, Variable)
    ;   array_elem_inst(Access, Variable, _)
    ).

%!  touches(+Loop, ?Variable, ?Use, ?How) is nondet.
%
%   Use, a `Statement:Access` in Loop, `reads` or `writes` Variable.

touches(Loop, Variable, Statement:Access, How) :-
    variable(Access, Variable),
    accessed_by(Access, Statement, How),
    inside(Loop, Statement).

%!  is_written(+Loop, +Access) is semidet.
%
%   Loop stores in the scalar Access, or anywhere in the array of the element Access.

is_written(Loop, Access) :-
    once(( variable(Access, Variable), touches(Loop, Variable, _, writes) )).

%!  combines(+Statement, +Total, ?Operator) is nondet.
%
%   Statement only combines a value into Total, with `+`, `*`, `max`, `min`, or one of C's bitwise
%   and logical operators. For `max` and `min` it may be the branch that decides.

combines(Statement, Total, +) :-
    adds(Statement, Total, _).
combines(Statement, Total, *) :-
    multiplies(Statement, Total, _-Factors),
    \+ memberchk(over(_), Factors).
combines(Statement, Total, Operator) :-
    stores_if(Keeps, choice(Chooser, Outcome), Total, Value),
    memberchk(Statement, [Keeps, Chooser]),
    forall(inside(Chooser, Other), Other == Keeps),
    member(Operator-Larger-Smaller, [max-Value-Total, min-Total-Value]),
    exceeds(Outcome, Larger, Smaller, Ties),
    expr_type(Total, Type),
    expr_type(Value, Type),
    ( Ties \= unordered(_) ; Type = integer(_) ),
    \+ depends_on(Value, Total),
    \+ ( decides(Chooser, Test), part(Test, Part), narrower(Part, Type, Value) ).
combines(Statement, Total, Operator) :-
    assign_r(Statement, Total, Stored),
    expr_type(Total, integer(Bits)),
    member(Operator, ['|', &, ^, '||', &&]),
    ( Bits > 1 ; Operator \== (^) ),
    phrase(operands(Stored, Operator, Bits), Operands),
    selectchk(Total, Operands, [First|Others]),
    \+ ( member(Operand, [First|Others]), depends_on(Operand, Total) ).
combines(Statement, Total, +) :-
    assign_r(Statement, Total, Stored),
    expr_type(Total, integer(Bits)),
    memberchk(Bits, [8, 16]),
    phrase(operands(Stored, +, Bits), Operands),
    selectchk(Total, Operands, [Term]),
    ( val_inst(Term, 1) ; expr_type(Term, integer(Few)), Few < 32 ),
    \+ depends_on(Term, Total).

decides(Chooser, Test) :-
    ( if_r(Chooser, Test) ; assign_r(Chooser, _, Test) ).

narrower(Part, real(Bits), Value) :-
    \+ part(Value, Part),
    expr_type(Part, real(Fewer)),
    Fewer < Bits.

%   The operands of a chain of Operator on integers, through conversions that keep the lowest Bits.

operands(Expression, Operator, Bits) -->
    (   { operator(Expression, cast, [Inner]),
          expr_type(Expression, integer(Kept)),
          expr_type(Inner, integer(_)),
          Kept >= Bits
        }
    ->  operands(Inner, Operator, Bits)
    ;   { operator(Expression, Operator, [Left, Right]), expr_type(Expression, integer(_)) }
    ->  operands(Left, Operator, Bits), operands(Right, Operator, Bits)
    ;   [Expression]
    ).
