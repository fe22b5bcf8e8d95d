import psycopg
import pytest
from django.db import connection


@pytest.mark.parametrize(
    ("error", "status"),
    [(psycopg.errors.AdminShutdown, 503), (psycopg.errors.ProgramLimitExceeded, 500)],
)
def test_a_page_says_503_only_when_the_database_is_away(signed_in, lead, error, status):
    def fail(*arguments):
        with connection.wrap_database_errors:
            raise error

    client = signed_in(lead)
    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        assert client.get("/").status_code == status
