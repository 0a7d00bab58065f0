:- module(openmp_plans, []).

/** <module> What the openmp target implements */

:- use_module(['../plans/conditioning', '../plans/loops', '../plans/rearranged']).

engine:implements(openmp, gram_schmidt, as_written).
engine:implements(openmp, parallel_loop, pragma).
engine:implements(openmp, Concept, pragma) :-
    rearranged(Concept).
