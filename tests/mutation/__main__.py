"""Deletes each goal of each concept in turn, and names those whose loss no example notices.

python -m tests.mutation [--verbose] [CONCEPT...]
"""

import sys
import tomllib
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from recognizer.base.errors import RecognizeError
from recognizer.base.limits import TooComplex
from recognizer.reasoner.engine import engine
from recognizer.reasoner.prolog import ask
from recognizer.reasoner.terms import Raw, term
from tests.mutation.examples import CONCEPTS, Example, examples

HERE = Path(__file__).parent


def failure(example: Example) -> str | None:
    """How tests/test_near_misses.py would fail on the example, with the rules as they now are."""
    try:
        found = example.matches()
    except (RecognizeError, TooComplex) as error:
        return f"'{example.name}' raises: {str(error).splitlines()[0]}"
    return None if found == example.expected else f"'{example.name}' gives {found}"


def trials(concept: str, nests: list[Example]) -> Iterator[tuple[int, str, str | None]]:
    """For each goal: the line of its clause, its name, and the first failure without it."""
    file = str(engine().concept_files()[concept])
    ask("true", term("use_module", str(HERE / "mutants.pl"), []).text)
    listing = term("mutant", file, Raw("N"), Raw("L"), Raw("G"))
    for _, number, line, goal in ask("m(N, L, G)", f"mutants:{listing.text}"):
        ask("true", f"mutants:{term('install', file, number).text}")
        yield line, goal, next(filter(None, map(failure, nests)), None)
    ask("true", f"mutants:{term('install', file, 0).text}")


def faults(concept: str, kept: dict[str, str], folder: Path, verbose: bool) -> Iterator[str]:
    nests = examples(concept, folder)
    if failures := list(filter(None, map(failure, nests))):
        yield from (f"{concept}: with no goal deleted, {each}" for each in failures)
        return
    results = list(trials(concept, nests))
    survivors = [(line, goal) for line, goal, failed in results if not failed]
    print(f"{concept}: a test fails for {len(results) - len(survivors)} of {len(results)} goals")
    for _, goal, failed in results if verbose else ():
        print(f"    {goal}\n        {failed or kept.get(goal, 'survives')}")
    for line, goal in survivors:
        if goal not in kept:
            yield f"rules/concepts/{concept}.pl:{line}: no test fails without {goal}"
    for goal in sorted(kept.keys() - {goal for _, goal in survivors}):
        yield f"tests/mutation/kept.toml: {concept} has no surviving goal {goal}"


def main() -> int:
    parser = ArgumentParser(prog="python -m tests.mutation", description=__doc__.splitlines()[0])
    parser.add_argument("concepts", nargs="*", default=CONCEPTS, metavar="CONCEPT")
    parser.add_argument("--verbose", action="store_true", help="show the failure for each goal")
    options = parser.parse_args()
    kept = tomllib.loads((HERE / "kept.toml").read_text())
    found: list[str] = []
    with TemporaryDirectory() as folder:
        for concept in map(engine().concept, options.concepts):
            found += faults(concept, kept.get(concept, {}), Path(folder), options.verbose)
    print(*found or ["Every goal is tested, or is listed in kept.toml with its reason."], sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
