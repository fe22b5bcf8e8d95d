"""A small team that uses a running installation from outside: by command, API and page."""

import re
from html.parser import HTMLParser

import httpx2

from tests.support.oauth import REGISTRATION, OAuthClient

SLUG = "onboarding"
PASSWORD = "a long walk to the harbour"


def found(installation):
    """Makes a project that lena leads, and gives the token of ben's assistant."""
    for name in ("lena", "ben"):
        installation.run("user", "add", name, "--password-stdin", input=PASSWORD)
    installation.run("project", "add", SLUG, "--lead", "lena")
    installation.run("member", "add", SLUG, "ben", "--role", "member")
    return installation.run("assistant", "add", SLUG, "bot", "--owner", "ben").stdout.split()[-1]


def connect_client(url, slug=SLUG):
    """An OAuth client to which lena has consented, and its tokens."""
    http = httpx2.Client(base_url=url, timeout=60)
    client_id = http.post("/oauth/register", json=REGISTRATION).json()["client_id"]
    app = OAuthClient(http, client_id, f"{url}/p/{slug}/mcp")
    return app, app.connect(Lead(url).sign_in())


class Assistant(httpx2.Client):
    def __init__(self, url, token, slug=SLUG):
        super().__init__(
            base_url=f"{url}/api/v1/projects/{slug}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
        )

    def read(self, route, **parameters):
        return self.get(route, params=parameters or None).raise_for_status().json()

    def read_all(self, route, **parameters):
        page = self.read(route, limit=500, **parameters)
        yield from page["items"]
        while page["next"]:
            page = self.read(route, limit=500, cursor=page["next"], **parameters)
            yield from page["items"]

    def propose(self, statement, replaces=None):
        fields = {
            "kind": "add",
            "statement": statement,
            "sources": [{"locator": "jobs/scheduler.py"}],
            "ends": {"kind": "trigger", "value": "the delay changes"},
        }
        if replaces:
            fields |= {"kind": "replace", "replaces": [replaces], "contradicted": "the delay"}
            fields |= {"reason": "The scheduler changed"}
        return self.post("proposals", json=fields).raise_for_status().json()


class Lead(httpx2.Client):
    """A browser without JavaScript."""

    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=60, **options)

    def sign_in(self):
        reply = self.press("/accounts/login/", "Sign in", login="lena", password=PASSWORD)
        assert reply.is_redirect, "The sign-in was refused."
        return self

    def accept(self, proposal):
        """Whether the server confirmed it. It may show the page again instead."""
        return self.press(f"/p/{SLUG}/proposals/{proposal}/", "Accept").is_redirect

    def press(self, page, label, **typed):
        forms = Forms()
        forms.feed(self.get(page).raise_for_status().text)
        action, fields = forms.submission(label)
        reply = self.post(action or page, data=fields | typed)
        if reply.is_error and reply.status_code != 409:
            reply.raise_for_status()
        return reply


class Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.buttons = []
        self.action, self.hidden, self.in_button = None, {}, False

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form":
            self.action, self.hidden = given.get("action"), {}
        elif tag == "input" and given.get("type") == "hidden":
            self.hidden[given["name"]] = given.get("value") or ""
        elif tag == "button":
            self.in_button = True
            self.buttons.append(
                {
                    "label": "",
                    "action": given.get("formaction", self.action),
                    "hidden": self.hidden,
                    "own": {given["name"]: given.get("value", "")} if "name" in given else {},
                }
            )

    def handle_endtag(self, tag):
        self.in_button &= tag != "button"

    def handle_data(self, data):
        if self.in_button:
            self.buttons[-1]["label"] += data

    def submission(self, label):
        for button in self.buttons:
            if button["label"].strip().lower().startswith(label.lower()):
                return button["action"], button["hidden"] | button["own"]
        raise LookupError(f"The page has no button {label!r}.")


def correct_once(assistant, lead):
    """The whole loop: a statement is admitted, replaced, and no longer served."""
    first = assistant.propose("The welcome email goes out 24 hours after signup.")
    assert lead.accept(first["id"])
    old = assistant.read(f"proposals/{first['id']}")["entry"]
    second = assistant.propose("The welcome email goes out 2 hours after signup.", replaces=old)
    assert lead.accept(second["id"])
    served = assistant.read("recall", q="welcome email")["entries"]
    assert [entry["statement"] for entry in served] == [second["statement"]]


def static_files(page):
    return re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
