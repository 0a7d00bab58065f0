:- module(scan, [scan/2]).

/** <module> Scan

    for (i = 0; i < n; i++)
        ... x[i * step] ...
*/

:- use_module('../vocabulary').
:- use_module(count_loop).

vocabulary:concept(scan, scan_r, [loop, access]).
vocabulary:synonym(simple_scan, scan).
vocabulary:synonym(simple_scan_r, scan).

%!  scan(?Loop, ?Access) is nondet.
%
%   Access steps evenly through an array as Loop advances.

scan(Loop, Access) :-
    count_loop(Loop),
    stride(Access, Loop, _).
