import pytest

from recognizer.authoring.checks import Builder
from tests.programs import rewrite_to


@pytest.fixture
def builds_of(tmp_path, support, libraries):
    """Rewrites once. The function that it gives compares the two programs in a build."""

    def rewrite(path, target, flags=()):
        result, sources = rewrite_to(tmp_path, path, flags, target=target)
        builder = Builder(tmp_path, libraries[target], support, True)
        return result, lambda *other: builder.compare(path, sources, other)

    return rewrite
