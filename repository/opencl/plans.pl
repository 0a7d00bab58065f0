:- module(opencl_plans, []).

/** <module> What the opencl target implements */

:- use_module(['../plans/conditioning', '../plans/loops', '../plans/rearranged', '../plans/tuned']).

engine:implements(opencl, gram_schmidt, as_written).
engine:implements(opencl, Concept, Name) :-
    tuned(Concept, Name).
engine:implements(opencl, parallel_loop, kernel).
engine:implements(opencl, Concept, kernel) :-
    rearranged(Concept).
