:- module(observations, [observed/2, seen_independent/1]).

/** <module> What a profile has seen of the loops

These hold only under `--profile`, or with the output of `profile --format prolog` among the rules.
They describe one run, and prove nothing of another. docs/profile.md lists the observations.
*/

:- use_module('../facts').

%!  observation(?File, ?Function, ?Line, ?What) is nondet.
%
%   What was observed of the loop that starts on Line.

:- multifile observation/4.

%!  observed(?Loop, ?What) is nondet.
%
%   A profile has observed What of Loop.

observed(Loop, What) :-
    nest(Function, _),
    ( for_r(Loop, _, _) ; while_r(Loop) ),
    source_line(Loop, Line),
    setof(File, Any^observation(File, Function, Line, Any), [Only]),
    observation(Only, Function, Line, What).

%!  seen_independent(?Loop) is nondet.
%
%   Loop repeated and carried no dependence, in a run of which all was tracked.

seen_independent(Loop) :-
    observed(Loop, tracking(complete)),
    observed(Loop, trips(_, Most)),
    Most > 1,
    \+ observed(Loop, carried(_, _, _, _)),
    \+ observed(Loop, unseen(_)).
