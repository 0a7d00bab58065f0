:- module(scratch_array, [scratch_array/2]).

/** <module> Scratch array

    for (i = 0; i < m; i++) {
        for (j = 0; j < n; j++) work[j] = f(a[i][j]);
        for (j = 0; j < n; j++) a[i][j] = work[n - 1 - j];
    }
*/

:- use_module(['../vocabulary', '../vocabulary/updates']).
:- use_module([count_loop, parallel_loop]).

vocabulary:concept(scratch_array, scratch_array_r, [loop, element]).
vocabulary:as_written(scratch_array).

%!  scratch_array(?Loop, ?Element) is nondet.
%
%   The iterations of Loop share the array of Element, but pass no values to each other in it.

scratch_array(Loop, Element) :-
    count_loop(Loop),
    once(data_dep(_, _, _, _, Loop)),
    overwritten(Loop, Array),
    is_shared(Loop, Array),
    once(touches(Loop, Array, _:Element, _)).
