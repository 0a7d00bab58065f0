import pytest

from tests import standin


@pytest.fixture(scope="session")
def standin_flags(tmp_path_factory):
    return standin.build(tmp_path_factory.mktemp("standin"))
