:- module(facts,
          [ nest/2, source_line/2, generic_precision/1,
            scalar_var_def/3, array_var_definition/3,
            for_r/3, while_r/1, if_r/2, assign_r/3, check_r/2, opaque_r/2, sum_type/2,
            scalar_var_inst/2, array_elem_inst/3, val_inst/2, index_inst/2, operator/3,
            expr_type/2, stride/3, moves/2, loaded/2, hidden_read/2,
            control_dep/3, data_dep/5, certain_dep/3, private/2, vouched/1,
            accessed_by/3, overwritten/2, pivot_dep/4
          ]).

/** <module> The fact schema

The facts describe one loop nest in normal form. Every loop counts from zero in steps of one, and
integers and pointers have been replaced by closed forms of those counts.

Statements, expressions and variables are named by atoms. Equal expressions have one name, so two
accesses are to the same element exactly when they unify. A _polynomial_ is a term built with `+`
and `*` from integers and _unknowns_: `count(Loop)`, atoms that stand for values unknown until run
time, `function(Name, Counts)` for such a value that depends on loops, and `next_row`, the distance
between the rows of a table.
A _type_ is `real(Bits)`, `complex(Bits)` with the bits of one part, `integer(Bits)` or
`other`.
*/

%!  nest(?Function, ?Line) is nondet.
%   The nest starts on Line, in Function.
:- dynamic nest/2.

%!  source_line(?Statement, ?Line) is nondet.
%   Statement, which may be a loop or a branch, starts on Line.
:- dynamic source_line/2.

%!  generic_precision(?Name) is nondet.
%   All the nest's numbers have the type Name, which another build may define otherwise.
:- dynamic generic_precision/1.

%!  scalar_var_def(?Variable, ?Name, ?Type) is nondet.
%   Variable is the scalar Name, of Type.
:- dynamic scalar_var_def/3.

%!  array_var_definition(?Array, ?Name, ?ElementType) is nondet.
%   Array is all that is reached from one pointer, array or table of rows.
:- dynamic array_var_definition/3.

%!  for_r(?Loop, ?Name, ?Trips) is nondet.
%   Loop, whose variable was Name, runs Trips times if that polynomial is positive.
:- dynamic for_r/3.

%!  while_r(?Loop) is nondet.
%   The data decide when Loop ends. Only a nest as written has such loops.
:- dynamic while_r/1.

%!  if_r(?Branch, ?Test) is nondet.
%   Branch depends on the data. Tests that are fixed throughout the nest leave no branch.
:- dynamic if_r/2.

%!  assign_r(?Statement, ?Target, ?Value) is nondet.
%   Statement stores Value in Target.
:- dynamic assign_r/3.

%!  check_r(?Statement, ?Test) is nondet.
%   The nest is a factorization's, and means what its source does only if Test holds here each time.
%   Its operator is `expect`, around the source's own test. Or it is `picks`, of a variable and a row:
%   the source runs only that iteration of the loop around Statement in which the two are equal.
:- dynamic check_r/2.

%!  opaque_r(?Statement, ?ReasonCode) is nondet.
%   Statement has no normal form.
:- dynamic opaque_r/2.

%!  sum_type(?Statement, ?Type) is nondet.
%   Statement is part of a sum that the source keeps in Type, which is wider than its target.
:- dynamic sum_type/2.

%!  scalar_var_inst(?Expression, ?Variable) is nondet.
%   Expression is a use of the scalar Variable.
:- dynamic scalar_var_inst/2.

%!  array_elem_inst(?Expression, ?Array, ?Offset) is nondet.
%   Expression is the element at the polynomial Offset in Array.
:- dynamic array_elem_inst/3.

%!  val_inst(?Expression, ?Value) is nondet.
%   Expression is a number, or `named(Text)` for a macro or another constant kept by name.
:- dynamic val_inst/2.

%!  index_inst(?Expression, ?Polynomial) is nondet.
%   Expression is an integer with this closed form.
:- dynamic index_inst/2.

%!  operator(?Expression, ?Operator, ?Operands) is nondet.
%   Expression applies Operator to Operands. Operator is spelled as in C, or is
%   `neg`, `cast`, `conj`, `?:` or `call(Name)`.
:- dynamic operator/3.

%!  expr_type(?Expression, ?Type) is nondet.
%   Expression has Type.
:- dynamic expr_type/2.

%!  stride(?Access, ?Loop, ?Stride) is nondet.
%   Each iteration of Loop moves Access by the polynomial Stride.
:- dynamic stride/3.

%!  moves(?Expression, ?Loop) is nondet.
%   Expression, an element or an integer, may be another one in the next iteration of Loop.
:- dynamic moves/2.

%!  loaded(?Unknown, ?Access) is nondet.
%   Unknown, which depends on loops, is the value of the integer element Access.
:- dynamic loaded/2.

%!  hidden_read(?Expression, ?Access) is nondet.
%   Expression has no operands, but reads Access, which the nest writes, in a subscript or a
%   closed form.
:- dynamic hidden_read/2.

%!  control_dep(?Statement, ?Parent, ?Way) is nondet.
%   Statement is directly under a loop, Way being `loop`, or a branch, Way being `then` or `else`.
:- dynamic control_dep/3.

%!  data_dep(?Kind, ?Source, ?Sink, ?Variable, ?Carrier) is nondet.
%   Source may touch a part of Variable before Sink does; each is `Statement:Access`. Kind is
%   `true` (write, then read), `anti` (read, then write) or `output`. Carrier is the outermost loop
%   in whose iterations the two differ, or `none`.
:- dynamic data_dep/5.

%!  certain_dep(?Source, ?Sink, ?Carrier) is nondet.
%   That data_dep/5 is no mere possibility: no test or unknown offset could avoid it. This is stated
%   of a nest as written, and must be asked after data_dep/5.
:- dynamic certain_dep/3.

%!  private(?Loop, ?Variable) is nondet.
%   Each iteration of Loop writes Variable, a scalar or a local array, before it reads it. This is
%   stated of a nest as written.
:- dynamic private/2.

%!  vouched(?Loop) is nondet.
%   The user's directive says that the iterations of Loop are independent.
:- dynamic vouched/1.

%!  accessed_by(?Access, ?Statement, ?How) is nondet.
%   Statement itself `reads` or `writes` Access, if only in a subscript or a loop's bound. This is
%   stated of a nest as written.
:- dynamic accessed_by/3.

%!  overwritten(?Loop, ?Array) is nondet.
%   Each iteration of Loop reads only those elements of Array that it has written. This is stated of
%   the outermost loop of a nest as written, and must be asked after data_dep/5.
:- dynamic overwritten/2.

%!  pivot_dep(?Source, ?Sink, ?Carrier, ?Pivot) is nondet.
%   One end of that data_dep/5 is in the iteration of Carrier whose count is the polynomial Pivot.
%   This is stated as overwritten/2 is.
:- dynamic pivot_dep/4.
