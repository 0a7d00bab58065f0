:- module(cuda_plans, []).

/** <module> What the cuda target implements */

:- use_module(['../plans/conditioning', '../plans/loops', '../plans/rearranged', '../plans/tuned']).

engine:implements(cuda, gram_schmidt, as_written).
engine:implements(cuda, Concept, Name) :-
    tuned(Concept, Name).
engine:implements(cuda, parallel_loop, kernel).
engine:implements(cuda, Concept, kernel) :-
    rearranged(Concept).
