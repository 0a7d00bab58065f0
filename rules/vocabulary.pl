:- module(vocabulary, [concept/3, synonym/2, as_written/1, objection/2]).

/** <module> All that a concept or a plan needs, in one import */

:- reexport([ facts,
              vocabulary/loops,
              vocabulary/arithmetic,
              vocabulary/polynomials,
              vocabulary/positions,
              vocabulary/domains,
              vocabulary/order,
              vocabulary/choices,
              vocabulary/expectations,
              vocabulary/observations
            ]).

%!  concept(?Name, ?Goal, ?Roles) is nondet.
%
%   The module Name exports a predicate Name that users ask for as Goal. Roles names its
%   arguments, each of which is a statement, a loop, an expression or `none`.

:- multifile concept/3.

%!  synonym(?Other, ?Name) is nondet.
%
%   Users may also ask for the concept Name as Other.

:- multifile synonym/2.

%!  as_written(?Name) is nondet.
%
%   The concept Name is looked for in nests as they are written: with their temporaries and
%   accumulators, their uncounted inner loops and their calls to pure functions.

:- multifile as_written/1.

%!  objection(+Match, -Why) is nondet.
%
%   Match does not hold because of `statement(Statement)` or `dependence(Source, Sink)`.

:- multifile objection/2.
