"""Drawing spellings with hypothesis."""

from dataclasses import fields, replace

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests.property.spelling import CONTAINERS, MUTATIONS, Spelling


@st.composite
def spellings(draw, language, mutated):
    """A few choices depart from the textbook loop, or many do."""
    random = draw(st.randoms(use_true_random=True))
    share = random.choice([0.15, 0.3, 0.5])
    chosen = {
        each.name: random.choice(each.metadata["options"][1:])
        for each in fields(Spelling)
        if random.random() < share
    }
    if language == "cpp":
        chosen[f"layout_{random.choice('abc')}"] = random.choice(CONTAINERS)
    return replace(
        Spelling(**chosen),
        kind=random.choice(["dot", "gemv", "gemv", "gemm", "gemm", "gemm"]),
        language=language,
        mutation=random.choice(MUTATIONS) if mutated else "",
    ).settled()


def sample(strategy, count, number):
    """The same examples for the same seed. They are checked later, many to a program."""
    drawn = []

    @seed(number)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(example):
        drawn.append(example)

    collect()
    return list(dict.fromkeys(drawn))
