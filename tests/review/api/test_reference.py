import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from memory.actions.record_episode import record_episode
from tests.support.acts import add, approve, correct

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_the_reference_shows_every_route_to_anyone_and_its_links_lead_somewhere(client):
    page = client.get("/api/v1/").text
    document = client.get("/api/v1/openapi.json").json()

    anchors = set(re.findall(r' id="([^"]+)"', page))
    routes = {op["operationId"] for path in document["paths"].values() for op in path.values()}
    assert routes
    assert routes <= anchors
    assert set(re.findall(r'href="#([^"]+)"', page)) <= anchors
    assert not re.search(r'(src|href)="(https?:)?//', page)


@pytest.fixture
def stocked(member, lead):
    approve(lead, correct(member, add(member, "Use room 4"), "Use room 5"))
    correct(member, add(member, "Invoices use EUR"), "Invoices use USD")
    record_episode(member, "Log", "All quiet")


def test_generated_requests_get_no_500_and_no_reply_outside_the_schema(served, token, stocked):
    schema = schemathesis.openapi.from_url(f"{served}/api/v1/openapi.json")
    statuses = set()

    for result in schema.get_all_operations():

        @settings(max_examples=8, suppress_health_check=list(HealthCheck))
        @given(result.ok().as_strategy())
        def holds(case):
            case.path_parameters["slug"] = "orchard"
            if isinstance(number := case.path_parameters.get("id"), int):
                case.path_parameters["id"] = number % 4 or number
            headers = {"Authorization": f"Bearer {token}"}
            response = case.call(headers=headers)
            case.validate_response(response, checks=CHECKS)
            statuses.add(response.status_code)

        holds()

    assert {200, 201, 404, 422} <= statuses
