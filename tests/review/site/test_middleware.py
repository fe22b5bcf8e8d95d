import psycopg
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext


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


def test_a_request_by_token_touches_no_session_even_with_a_cookie(signed_in, lead, token):
    client = signed_in(lead)
    with CaptureQueriesContext(connection) as queries:
        response = client.get(
            "/api/v1/projects/orchard/head", headers={"Authorization": f"Bearer {token}"}
        )
    assert (response.status_code, response["Cache-Control"]) == (200, "no-store")
    assert not any("django_session" in query["sql"] for query in queries)
