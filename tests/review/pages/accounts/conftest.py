import pytest

from memory.actions.people import create_person
from tests.review.pages.accounts.helpers import browser_of, mail_server
from tests.support.acts import PASSWORD


@pytest.fixture
def smtp(settings):
    with mail_server() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        yield server


@pytest.fixture
def ada(db):
    """A site admin who is in no project."""
    return create_person("ada", password=PASSWORD, is_admin=True)


@pytest.fixture
def as_admin(ada):
    return browser_of("ada")
