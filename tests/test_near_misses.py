"""Each concept on its nests in `mutation/nests`. `make mutation` shows that they are enough."""

import pytest

from tests.mutation.examples import CONCEPTS, examples


@pytest.mark.parametrize("concept", CONCEPTS)
def test_matches_have_their_roles_and_near_misses_do_not_match(concept, tmp_path):
    nests = examples(concept, tmp_path)
    assert {each.name: each.matches() for each in nests} == {
        each.name: each.expected for each in nests
    }
