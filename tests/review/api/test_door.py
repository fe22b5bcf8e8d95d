import datetime
import json

import psycopg
import pytest
from django import db

from memory import clock, tokens
from memory.actions.assistants import add_assistant, revoke_token
from memory.actions.members import remove_member, set_member
from memory.actions.projects import change_project
from memory.actions.record_episode import record_episode
from memory.limits import LIMITS
from review.operations.problems import problem_of
from tests.review.api.calling import Api, addition, replacement
from tests.support.acts import add, approve, pending, retraction


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer crg_0000", "Basic bGVuYQ==", "Bearer é"])
def test_a_request_without_a_good_token_gets_401(api, header):
    response = api.client.get(f"{api.root}head", headers={"Authorization": header})
    assert api.checked(response, 401)["code"] == "unauthenticated"
    assert response["WWW-Authenticate"].startswith("Bearer")


def test_a_session_does_not_open_the_api(signed_in, lead):
    assert signed_in(lead).get("/api/v1/projects/orchard/head").status_code == 401


def test_a_token_stops_when_it_is_revoked(api, member):
    api.get("head")
    revoke_token(member, 1)
    api.get("head", 401)


def test_a_token_stops_when_it_expires(member):
    tomorrow = clock.now() + datetime.timedelta(days=1)
    api = Api(add_assistant(member, "temp", member.person, expires_at=tomorrow).secret)
    api.get("head")
    with clock.stopped_at(tomorrow):
        api.get("head", 401)


def test_a_token_has_the_rights_that_its_owner_has_now(api, member, lead):
    set_member(lead, member.person, "auditor")
    api.get("recall")
    api.post("proposals", addition("Use room 4"), 403)
    remove_member(lead, member.person)
    api.get("recall", 401)


def test_not_even_a_leads_token_can_decide(project, lead):
    api = Api(add_assistant(lead, "lenas-bot", lead.person).secret)
    api.post("proposals", addition("Use room 4"))

    for verb in ("accept", "refuse"):
        assert api.post(f"proposals/1/{verb}", {}, 404)["code"] == "no_such_route"
    for flag in ("approved_by_user", "own_decision", "status"):
        problem = api.post("proposals", addition("Use room 5", **{flag: True}), 422)
        assert problem["errors"] == {flag: ["There is no such field."]}
    assert len(pending(project)) == 1


def test_a_token_learns_nothing_of_another_project(api, token, outsider):
    add(outsider, "The harbour dredges on Mondays")
    retraction(outsider, add(outsider, "The harbour closes at dusk"))
    record_episode(outsider, "Harbour log", "All quiet")
    theirs = Api(add_assistant(outsider, "gull", outsider.person).secret, "harbour")
    receipt = theirs.get("recall", q="harbour")["receipt"]

    for route in ("recall", "entries/1", "history", "head", "proposals", "agents-md"):
        assert Api(token, "harbour").get(route, 404) == Api(token, "nowhere").get(route, 404)
    answer = api.get("recall", q="harbour")
    assert (answer["entries"], answer["withheld"], answer["omitted"]) == ([], [], 0)
    assert api.get("history", q="harbour")["items"] == api.get("proposals")["items"] == []
    their_row = (outsider.project.pk - 1) * 10**10 + 1
    for route in ("entries/1", f"entries/{their_row}", "proposals/1", "episodes/1"):
        api.get(route, 404)
    api.post("proposals", addition("So boats wait", derived_from=[1]), 422)
    api.post("proposals", replacement([1], "The harbour never dredges"), 404)
    api.post(f"receipts/{receipt}/choices", {"entry": 1, "reason": "mine now"}, 404)
    assert api.post("proposals", addition("The harbour dredges on Mondays"))["warnings"] == []


def test_a_wrong_method_says_which_are_right(api):
    assert api.checked(api.client.delete(f"{api.root}entries/1"), 405)["detail"].endswith("GET.")
    assert api.last["Allow"] == "GET"


@pytest.mark.parametrize(
    "body", [b"{", b"\xff\xfe{", b"[" * 100_000, b'{"check": ' + b"9" * 5000 + b"}"], ids=len
)
def test_a_body_that_is_not_json_is_refused(api, body):
    assert api.post("proposals", body, 422)["code"] == "bad_json"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"", "body"),
        ([], "body"),
        (addition("a\0b"), "statement"),
        (addition("a\ud800b"), "statement"),
        (addition("a\u202eb"), "statement"),
        (addition("x" * 4001), "statement"),
        (addition(""), "statement"),
        (addition("Fine", tags=["\0"]), "tags"),
        (addition("Fine", ends=None), "ends"),
        (addition("Fine", ends={"kind": "date", "value": "0001-01-01"}), "ends"),
        (addition("Fine", sources=[]), "sources"),
        (addition("Fine", sources=[{"path": "a"}]), "sources"),
        (addition("Fine", derived_from=[10**30]), "derived_from"),
        (addition("Fine", derived_from=[True]), "derived_from"),
        (addition("Fine", kind="accept"), "kind"),
    ],
)
def test_a_bad_proposal_names_its_field_and_stores_nothing(api, project, body, field):
    assert list(api.post("proposals", body, 422)["errors"]) == [field]
    assert pending(project) == []


def test_a_field_whose_name_is_not_text_is_refused(api):
    api.post("proposals", addition("Fine", **{"\ud800": 1}), 422)


@pytest.mark.parametrize(
    ("route", "field", "value"),
    [
        ("recall", "q", "a\0"),
        ("recall", "q", "x" * 1001),
        ("recall", "source", "\0"),
        ("recall", "limit", 501),
        ("recall", "budget", 0),
        ("recall", "since", 10**30),
        ("recall", "cursor", "é"),
        ("entries", "cursor", "12"),
        ("entries", "state", "pending"),
        ("entries", "as_of", "2026-04-28T14:02:00"),
        ("entries", "as_of", "0001-01-01T00:00:00+23:00"),
        ("history", "from", "2026-02-30"),
        ("history", "person", "\0"),
    ],
)
def test_a_bad_parameter_is_named(api, route, field, value):
    assert list(api.get(route, 422, **{field: value})["errors"]) == [field]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Adak", "Asia/Manila"])
def test_the_ends_of_the_calendar_are_dates_like_any_other(api, member, lead, zone):
    change_project(lead, time_zone=zone)
    add(member, "Use room 5")
    approve(lead, retraction(member, add(member, "Use room 4")))

    assert api.get("entries", as_of="0001-01-01")["items"] == []
    assert len(api.get("entries", as_of="9999-12-31")["items"]) == 1
    assert len(api.get("history", **{"from": "0001-01-01", "to": "9999-12-31"})["items"]) == 1


def test_an_episode_over_the_limit_gets_413(api):
    api.post("episodes", {"title": "Log", "text": "x" * (LIMITS.episode_bytes + 1)}, 413)


def test_reads_past_the_limit_wait_for_the_next_minute(api, monkeypatch):
    monkeypatch.setattr(LIMITS, "reads_per_minute", 2)
    moment = clock.now().replace(second=45)
    with clock.stopped_at(moment):
        api.get("recall")
        api.get("head")
        assert "2 reads a minute" in api.get("recall", 429)["detail"]
        assert api.last["Retry-After"] == "15"
        api.post("proposals", addition("Writes are counted apart"))
    with clock.stopped_at(moment + datetime.timedelta(seconds=15)):
        api.get("recall")


def test_a_deadlock_is_logged_as_a_fault_and_not_taken_for_an_absence(caplog):
    error = db.OperationalError()
    error.__cause__ = psycopg.errors.DeadlockDetected()

    assert problem_of(error).status == 500
    assert caplog.records[-1].exc_info[1] is error


def test_a_database_that_is_away_gives_503(api, monkeypatch):
    def fail(*arguments):
        raise db.OperationalError from psycopg.OperationalError("connection to db.internal refused")

    monkeypatch.setattr(tokens, "authenticate", fail)
    assert "db.internal" not in json.dumps(api.get("recall", 503))
    assert api.last["Retry-After"]
