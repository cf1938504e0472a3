import pytest

from tests.claims.shop import FILES


@pytest.fixture
def shop(repo):
    repo.commit(FILES)
    return repo
