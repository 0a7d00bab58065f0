"""A concept and a target that are not built in, and a file for them to rewrite."""

SOURCE = """\
void f(int n, double *restrict x, double *restrict y) {
    for (int i = 0; i < n; i++) y[i] += 2 * x[i];
    for (int i = 0; i < n; i++) y[i] = 0;
}
"""
CLEAR = """\
:- module(clear, [clear/3]).
:- use_module([rules(vocabulary), scan]).
vocabulary:concept(clear, clear_r, [statement, loop, y]).
clear(Store, Loop, Y) :-
    assign_r(Store, Y, Value),
    zero(Value),
    scan(Loop, Y).
"""
PLAN = """\
:- module(clear_plans, []).
engine:implements(plain, clear, wipe).
engine:plan(wipe, clear(Store, Loop, Y), step(wipe, d, [Store], Arguments)) :-
    Arguments = [n = count(Loop), y = output(Y, [Loop])].
"""
UNIT = """\
{% set routine = "wipe" %}
{% macro declaration() %}void wipe(long, double *);{% endmacro %}
{% macro call(step) %}
wipe({{ step.n }}, {{ step.y.address }});
{% endmacro %}
"""
TARGET = """\
format = 1
description = "A library of one routine"
[library]
name = "wipe"
remedy = "write it"
providers = [{ name = "wipe", headers = [], libraries = ["wipe"] }]
"""
FILES = {
    "a.c": SOURCE,
    "r/clear.pl": CLEAR,
    "t/plain/plans.pl": PLAN,
    "t/plain/wipe.c.j2": UNIT,
    "t/plain/target.toml": TARGET,
}
REWRITE = "transform a.c --target plain"
SETTINGS = 'rules = ["r"]\nrepository = "t"\n'
