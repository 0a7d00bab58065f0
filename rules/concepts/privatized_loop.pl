:- module(privatized_loop, [privatized_loop/1]).

/** <module> Loop that is parallel once each thread has its own arrays and records

    for (i = 0; i < n; i++) {
        for (k = 0; k < m; k++) distance[k] = f(i, k);
        count[nearest(distance)]++;
    }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module([array_reduction, count_loop, parallel_loop, record_search, scratch_array]).

vocabulary:concept(privatized_loop, privatized_loop_r, [loop]).
vocabulary:as_written(privatized_loop).

%!  privatized_loop(?Loop) is nondet.
%
%   All that keeps Loop from being parallel are array reductions, scratch arrays and searches.

privatized_loop(Loop) :-
    count_loop(Loop),
    \+ opaque_within(Loop, _),
    setof(Variable, privatized(Loop, Variable), Privatized),
    forall(data_dep(_, _, _, Variable, Loop),
           ( memberchk(Variable, Privatized) ; \+ is_shared(Loop, Variable) )).

privatized(Loop, Array) :-
    ( array_reduction(Loop, Element) ; scratch_array(Loop, Element) ),
    variable(Element, Array).
privatized(Loop, Variable) :-
    record_search(Loop, Branch),
    kept_by(Branch, Variable).
