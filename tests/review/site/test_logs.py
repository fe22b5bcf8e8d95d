import logging

import pytest
from django.http import HttpResponse
from django.urls import path

from review.site.logs import DiscreetFormatter

STATEMENT = "The merger closes in May"


def failing(request, key):
    try:
        int(STATEMENT)
    except ValueError as error:
        raise RuntimeError(STATEMENT) from error


failing.login_required = False
urlpatterns = [path("invitations/<key>/", failing)]


def handler500(request):
    return HttpResponse(status=500)


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(DiscreetFormatter())
    return caplog


@pytest.mark.urls(__name__)
def test_a_failed_request_is_logged_by_route_and_frames_alone(client, db, log):
    client.raise_request_exception = False
    client.get("/invitations/0ne-t1me/?q=merger", headers={"Authorization": "Bearer t0ken"})
    for useful in ("500 GET /invitations/<key>/", "in failing", "ValueError", "RuntimeError"):
        assert useful in log.text
    for private in ("0ne-t1me", "merger", "t0ken"):
        assert private not in log.text


def test_the_messages_of_other_libraries_are_logged_by_place_alone(log):
    logging.getLogger("mcp.server").warning(f"Invalid arguments: {STATEMENT}")
    assert "mcp.server" in log.text
    assert STATEMENT not in log.text
