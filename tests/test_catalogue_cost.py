"""A query costs the same however many other concepts are loaded."""

import subprocess

import pytest

import recognizer
from recognizer.base.resources import REPOSITORY, RULES
from recognizer.reasoner.engine import engine
from tests.programs import CASES

PROVE = """
    use_module('{rules}/engine'), load_files({files}, [if(not_loaded), imports([])]),
    read_file_to_terms('{facts}', Facts, []),
    forall(member(Concept, {concepts}),
           ( set_facts(Facts), findall(x, proof(Concept, _), _), set_facts(Facts),
             statistics(inferences, Before), findall(x, proof(Concept, _), Found),
             statistics(inferences, After), Used is After - Before, length(Found, Count),
             format("~w ~w~n", [Count, Used]) ))
"""


def costs(facts, files, concepts):
    """The proofs and inferences of each concept. The first run has loaded Prolog's libraries."""
    goal = PROVE.format(rules=RULES, files=[*map(str, files)], facts=facts, concepts=concepts)
    done = subprocess.run(["swipl", "-g", goal, "-t", "halt"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [tuple(map(int, line.split())) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("case", "concepts"),
    [
        ("plain/gemm_flat.c", ["dot_product", "matrix_matrix_product", "tensor_contraction"]),
        pytest.param("catalogue/factorizations.c", ["cholesky", "lu"], marks=pytest.mark.thorough),
        ("catalogue/vectors.c", ["axpy", "norm", "transpose"]),
    ],
)
def test_other_concepts_cost_nothing(case, concepts, tmp_path):
    facts = tmp_path / "facts.pl"
    facts.write_text(recognizer.facts(CASES / case, flags=[f"-I{CASES}"]))
    everything = [*RULES.glob("concepts/*.pl"), *REPOSITORY.glob("*/plans.pl")]
    assert len(everything) > len(engine().roles) > 20
    for concept, full in zip(concepts, costs(facts, everything, concepts), strict=True):
        ((proofs, alone),) = costs(facts, [RULES / "concepts" / f"{concept}.pl"], [concept])
        assert full[0] == proofs > 0
        assert full[1] <= alone
