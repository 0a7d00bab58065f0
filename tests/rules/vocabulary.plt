:- use_module('../../rules/engine').
:- use_module('../../rules/vocabulary').

:- begin_tests(vocabulary).

test(polynomials_are_equal_in_any_form) :-
    equal((n + 1) * (n - count(i)), n*n + n - count(i) - n*count(i)).

test(different_polynomials_differ, fail) :-
    equal(n*n, 2*n).

test(signs_are_gathered_from_a_difference, Addends == [1-a, -1-b, 1-c]) :-
    set_facts([operator(e, -, [a, f]), operator(f, -, [b, c])]),
    addends(e, Addends).

test(an_invariant_product_stays_one_factor, Sign-Factors == -1-[scale, x, over(d)]) :-
    set_facts([ operator(e, /, [f, d]), operator(f, *, [scale, g]), operator(g, neg, [x]),
                operator(scale, *, [p, q]), moves(x, i)
              ]),
    factors(1-e, Sign, Factors).

test(a_branch_hides_a_statement_from_its_loop, all(Loop == [inner])) :-
    set_facts([control_dep(s, inner, loop), control_dep(inner, b, then), control_dep(b, outer, loop)]),
    repeats(Loop, s).

test(a_bound_that_follows_a_counter_is_not_rectangular, fail) :-
    set_facts([for_r(i, i, n), for_r(j, j, count(i) + 1)]),
    rectangular(i, j).

:- end_tests(vocabulary).
