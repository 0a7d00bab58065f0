"""The embedded SWI-Prolog, with the rules and the plans loaded."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from recognizer.environment import variables_set
from recognizer.errors import RecognizeError, unknown_name
from recognizer.files import shown
from recognizer.limits import Budget, TooComplex
from recognizer.reasoner.facts import Facts
from recognizer.reasoner.sources import sources
from recognizer.reasoner.terms import Argument, Raw, term, text_of
from recognizer.reasons import Refused
from recognizer.resources import RULES, Folders, folders

PROLOG_REMEDY = "install SWI-Prolog 9 or later (Debian and Ubuntu: apt install swi-prolog-nox)"
_LOCK = threading.RLock()


@dataclass(frozen=True)
class Proof:
    """A concept, the atoms that fill its roles, and the concepts that it is made of."""

    concept: str
    arguments: tuple[str, ...]
    children: tuple["Proof", ...] = ()

    def atoms(self) -> Iterator[str]:
        yield from self.arguments
        for child in self.children:
            yield from child.atoms()


@dataclass(frozen=True)
class Plan:
    """One way to carry out a match. An argument is a term, as a list that starts with its name."""

    implementation: str
    unit: str
    variant: str
    reported_variant: str
    statements: tuple[str, ...]
    arguments: dict[str, Any]


def _without_user_settings() -> AbstractContextManager[None]:
    """Prolog would load the user's `init.pl` as it starts."""
    return variables_set(HOME=str(RULES), XDG_CONFIG_HOME=str(RULES), XDG_CONFIG_DIRS=str(RULES))


class _Withheld(Exception):
    """A rule has asked for a fact that is not among the first clauses."""


@cache
def _prolog() -> Any:
    try:
        with _without_user_settings():
            from pyswip import Prolog
    except Exception as error:  # pyswip fails in many ways without its library
        raise RecognizeError(f"SWI-Prolog is missing ({error}); {PROLOG_REMEDY}") from None
    list(Prolog.query(term("use_module", str(RULES / "engine.pl")).text))
    return Prolog


def _ask(template: str, goal: str, budget: Budget | None = None) -> list[Any]:
    """All the answers at once, as one piece of JSON: pyswip is slow to convert terms."""
    with _LOCK:
        (solution,) = _prolog().query(f"engine:answer({template}, ({goal}), Json)")
    _, outcome, inferences = json.loads(solution["Json"])
    if budget:
        budget.spend(inferences)
    match outcome:
        case ["withheld", _]:
            raise _Withheld
        case ["ok", [_, *answers]]:
            return answers
        case ["mistake", file, line, text]:
            raise RecognizeError(f"{shown(file)}:{line}: {text}")
        case ["error", text]:
            raise RecognizeError(f"the rules failed: {text}")
    raise TooComplex("a goal takes more than 20,000,000 inferences")


def prolog_version() -> str:
    number: int = _ask("V", "current_prolog_flag(version, V)")[0]
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


class Engine:
    """The rules of some folders. A later one takes its place in Prolog."""

    def __init__(self, chosen: Folders) -> None:
        self._loaded: Facts | None = None
        self._plans = WeakKeyDictionary[Facts, dict[Raw, list[Any]]]()
        """As terms: a refusal that has been raised would keep its whole file alive."""
        _ask("true", f"set_facts([]), {term('load_rules', [*sources(chosen)]).text}")
        listed = _ask("c(N, G, R)", "vocabulary:concept(N, G, R)")
        self.roles: dict[str, list[str]] = {name: roles[1:] for _, name, _, roles in listed}
        self.goals: dict[str, str] = {
            asked: name for _, name, goal, _ in listed for asked in (name, goal)
        }
        self.goal_of: dict[str, str] = {name: goal for _, name, goal, _ in listed}
        self.as_written: set[str] = set(_ask("N", "vocabulary:as_written(N)"))
        self.goals |= {o: name for _, o, name in _ask("s(O, N)", "vocabulary:synonym(O, N)")}

    def objections(self, facts: Facts, proof: Proof) -> list[Any]:
        """Why what would be a match is none, as terms."""
        goal = term("objection", term(proof.concept, *proof.arguments), Raw("W"))
        return self._about(facts, "W", Raw(f"once(vocabulary:{goal.text})"))

    def near_matches(
        self, facts: Facts, concepts: Sequence[str], most: int
    ) -> list[tuple[Any, list[Any]]]:
        """Each match or near match with its misses, as rules/near_miss.pl describes them."""
        goal = Raw(f"member(C, {text_of([*concepts])}), near_match(C, {most}, M, L)")
        return [(match, misses[1:]) for _, match, misses in self._about(facts, "M-L", goal)]

    def furthest(self, facts: Facts, concept: str) -> list[tuple[int, Any]]:
        """The conditions met and the miss; nothing if the concept has a match."""
        found = self._about(facts, "F", term("furthest", concept, Raw("F")))
        return [(met, miss) for _, met, miss in found]

    def furthest_plan(self, facts: Facts, proof: Proof, target: str) -> list[tuple[int, Any]]:
        match = term(proof.concept, *proof.arguments)
        found = self._about(
            facts, "F", term("furthest_plan", [*target.split(",")], match, Raw("F"))
        )
        return [(met, miss) for _, met, miss in found]

    def concept(self, goal: str) -> str:
        """The concept that a goal names."""
        if goal not in self.goals:
            raise unknown_name("goal", goal, self.goals)
        return self.goals[goal]

    def concept_files(self) -> dict[str, Path]:
        found = _ask("N-F", "vocabulary:concept(N, _, _), module_property(N, file(F))")
        return {name: Path(file) for _, name, file in found}

    def exports(self, file: Path) -> set[tuple[str, int]]:
        """The names and arities that a loaded file exports."""
        module = term("module_property", Raw("M"), term("file", str(file))).text
        found = _ask("P", f"{module}, module_property(M, exports(E)), member(P, E)")
        return {(name, arity) for _, name, arity in found}

    def implementations(self, target: str) -> list[tuple[str, str]]:
        """Each concept that a target implements, with the implementation's name."""
        goal = term("offers", [*target.split(",")], Raw("C"), Raw("N"))
        return [(concept, name) for _, concept, name in _ask("i(C, N)", goal.text)]

    def prove(self, facts: Facts, *concepts: str) -> list[Proof]:
        goal = Raw(f"member(C, {text_of([*concepts])}), proof(C, T)")
        return [_proof(tree) for tree in self._about(facts, "T", goal)]

    def plans(self, facts: Facts, proof: Proof, target: str) -> list[Plan | Refused]:
        arguments: list[Argument] = [*proof.arguments]
        goal = term(
            "planned", [*target.split(",")], term(proof.concept, *arguments), Raw("N"), Raw("S")
        )
        if goal not in (known := self._plans.setdefault(facts, {})):
            known[goal] = self._about(facts, "p(N, S)", goal)
        return [_plan(name, step) for _, name, step in known[goal]]

    def _about(self, facts: Facts, template: str, goal: Raw) -> list[Any]:
        with _LOCK:
            facts.budget.spend(0)
            clauses = None if self._loaded is facts else facts.first_clauses
            self._loaded = facts
            try:
                return _ask(template, _given(clauses, goal), facts.budget)
            except _Withheld:
                return _ask(template, _given(facts.clauses, goal), facts.budget)


def _given(clauses: list[Raw] | None, goal: Raw) -> str:
    return f"set_facts({text_of([*clauses])}), ({goal.text})" if clauses else goal.text


def _plan(implementation: str, step: list[Any]) -> Plan | Refused:
    if step[0] in ("refused", "forbidden"):
        return Refused(step[1], step[2], covers_inner_loops=step[0] == "forbidden")
    _, unit, variant, statements, values = step
    called, reported = (variant, variant) if isinstance(variant, str) else variant[1:]
    arguments = {name: value for _, name, value in values[1:]}
    return Plan(implementation, unit, called, reported, tuple(statements[1:]), arguments)


def _proof(tree: list[Any]) -> Proof:
    _, (concept, *arguments), children = tree
    return Proof(concept, tuple(arguments), tuple(map(_proof, children[1:])))


_loaded: dict[Folders, Engine] = {}


def engine() -> Engine:
    with _LOCK:
        if folders() not in _loaded:
            _loaded.clear()
            _loaded[folders()] = Engine(folders())
        return _loaded[folders()]
