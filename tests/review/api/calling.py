import json

from django.test import Client

from memory.models import Proposal

ENDS = {"kind": "trigger", "value": "things change"}


def addition(statement, **fields):
    body = {"kind": "add", "statement": statement, "ends": ENDS}
    return body | {"sources": [{"locator": "docs/notes.md"}]} | fields


def replacement(ids, statement, **fields):
    body = {"kind": "replace", "replaces": ids, "statement": statement}
    return body | {"contradicted": "the details", "reason": "it changed"} | fields


def row(project, proposal):
    return Proposal.objects.find(project, proposal["id"])


def statements(entries):
    return [entry["statement"] for entry in entries]


def kinds(items):
    return [item["kind"] for item in items]


class Api:
    """Calls one project's routes, checks the status, and gives the JSON."""

    def __init__(self, token, slug="orchard"):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})
        self.root = f"/api/v1/projects/{slug}/"

    def get(self, route, expect=200, **parameters):
        return self.checked(self.client.get(self.root + route, parameters), expect)

    def post(self, route, body=None, expect=201):
        data = body if isinstance(body, bytes) else json.dumps(body)
        return self.checked(self.client.post(self.root + route, data, "application/json"), expect)

    def recalled(self, q="", **parameters):
        return statements(self.get("recall", q=q, **parameters)["entries"])

    def checked(self, response, expect):
        self.last = response
        assert response.status_code == expect, response.content
        if expect >= 400:
            assert response["Content-Type"] == "application/problem+json"
            assert response.json()["status"] == expect
        return response.json()
