import pytest

from recognizer.authoring.checks import Builder
from tests.programs import rewrite_to


@pytest.fixture
def builds_of(tmp_path, support, libraries):
    """Rewrites once. The function that it gives compares the two programs in a build."""

    def rewrite(path, target, flags=()):
        result, sources = rewrite_to(tmp_path, path, flags, target=target)
        link = [flag for name in target.split(",") for flag in libraries[name]]
        builder = Builder(tmp_path, link, support, True)
        return result, lambda *other: builder.compare(path, sources, other)

    return rewrite
