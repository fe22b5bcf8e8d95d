import pytest

from memory.actions.people import create_person
from tests.review.pages.accounts.helpers import browser_of
from tests.support.acts import PASSWORD


@pytest.fixture
def ada(db):
    """A site admin who is in no project."""
    return create_person("ada", password=PASSWORD, is_admin=True)


@pytest.fixture
def as_admin(ada):
    return browser_of("ada")
