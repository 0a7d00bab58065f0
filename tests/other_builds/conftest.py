import pytest

from tests.programs import builder_for, rewrite_to


@pytest.fixture
def builds_of(tmp_path, support, libraries):
    """Rewrites once. The function that it gives compares the two programs in a build."""

    def rewrite(path, target, flags=()):
        result, sources = rewrite_to(tmp_path, path, flags, target=target)
        builder = builder_for(target, tmp_path, libraries, support)
        return result, lambda *other: builder.compare(path, sources, other)

    return rewrite
