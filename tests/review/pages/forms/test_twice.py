"""Presses every button of every form twice, and then once more from another tab."""

import inspect
import re
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.conf import settings as site
from django.db import connection, transaction
from django.template.library import SimpleNode
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, resolve

from memory.ledger.events import ERASED
from memory.models import Event
from review.pages import urls
from review.pages.accounts import urls as account_urls
from review.web.tags import csrf_token
from tests.review.pages.accounts.helpers import use_provider
from tests.review.pages.accounts.provider import running_provider
from tests.review.pages.forms import scenes
from tests.review.pages.forms.test_stale import EDITS
from tests.support.pages import every_button
from tests.support.tour import DOWNLOADS, PAGES, furnish

# (route, name of the button) where pressing changes nothing, so that a repeat looks again.
LOOKS = {("draft", ""), ("import", ""), ("entry_correct", "carry")}
# Routes that have no form, and that no form is sent to.
FORMLESS = {
    "home",
    "similar",
    "pick",
    "preview",
    "edit_preview",
    "openid_connect_callback",
    "project_ledger",
}
# Every route that a form is sent to has a test of a stale page, or one of these reasons for none.
NO_STALE_TEST = {
    "It files something new.": {
        "entry_new", "entry_correct", "merge", "entry_check", "entry_retract", "conflict_new",
        "proposal_thread", "check_thread", "member_add", "invite", "project_new", "example",
        "assistants", "connect", "connect_repository", "new_token", "destinations", "owners",
    },
    "It decides an item. The tests of the desk and of erasure send those from stale pages.": {
        "proposal", "batch", "divergence", "recheck", "conflict", "motion", "check_dismiss",
        *(f"{noun}_erase" for noun in ERASED),
    },
    "It names one state, which the button shows, and touches nothing else.": {
        "may_end", "reviewed_in_git", "revoke_token", "owner_remove", "project_archive",
        "project_unarchive", "project_delete", "destination_retry", "ledger_explain",
    },
    "It changes nothing that anyone has set.": {
        "draft", "destination_test", "ledger_verify", "ledger_repair",
    },
    "It is about one's own account.": {
        "first_run", "account_login", "account_logout", "account_reauthenticate", "forgotten",
        "openid_connect_login", "choose_password", "change_password", "change_email",
        "confirm_email", "choose_digest", "consent", "new_recovery_codes", "mfa_authenticate",
        "mfa_reauthenticate", "mfa_activate_totp", "mfa_deactivate_totp",
    },
}  # fmt: skip
TEXTS = ("text", "textarea", "email", "password", "search", "url", "date")


class Presser:
    def __init__(self):
        # A form is known by the place of its {% csrf_token %}: (template, line).
        self.places, self.pressed, self.routes = {}, set(), set()
        self.faults = []
        self.client, self.stage = Client(enforce_csrf_checks=True), scenes.Scene()

    def copy_of(self, client):
        self.client.cookies = deepcopy(client.cookies)
        return self.client

    def play(self, scene, *arguments):
        stage = self.stage
        stage.visit()
        with undone():
            for page in scene(stage, *arguments):
                self.routes.add(page.resolver_match.url_name)
                assert_names_no_flag(page)
                for label, form, own, attributes in every_button(page):
                    is_plain = not {"hidden", "type"} & set(attributes)
                    if is_plain and "submission" in form["values"]:
                        self.consider(stage, page, label, form, own)

    def consider(self, stage, page, label, form, own):
        address = form["action"] or page.wsgi_request.get_full_path()
        route = resolve(urlsplit(address).path).url_name
        place = self.places[form["values"]["submission"][0]]
        name, value = next(iter(own.items()), ("", ""))
        button = (place, route, name, value if name in ("decision", "action") else "")
        values = filled(form, stage.typed, route) | own
        is_possible = all(n in values for n, kind in form["controls"].items() if kind == "file")
        needs_typing = route in scenes.TYPED_BY_A_SCENE and not stage.typed and name != "confirm"
        if button in self.pressed or needs_typing or not (is_possible or name or route == "import"):
            return
        is_new_form = all(earlier[:2] != button[:2] for earlier in self.pressed)
        self.pressed.add(button)
        self.routes.add(route)
        try:
            if is_new_form:
                with undone():
                    go_astray(self.copy_of(stage.client), address, form, values)
            with undone():
                only_looks = (route, name) in LOOKS or name == "look"
                press_twice(self.copy_of(stage.client), address, values, only_looks)
        except Exception as fault:
            self.faults.append(f"“{label}” on {page.wsgi_request.path}: {fault!r}"[:400])


def press_twice(client, address, values, only_looks):
    events = Event.objects.count()
    first = post(client, address, values)
    assert first.status_code < 400, errors_on(first)
    assert not errors_on(first), errors_on(first)
    with CaptureQueriesContext(connection) as queries:
        second = post(client, address, values)
    assert second.status_code == first.status_code
    assert second.get("Location") == first.get("Location")
    if only_looks:
        assert Event.objects.count() == events
        assert second.templates, "a reload did not look again"
        return
    assert second.content == first.content
    for query in queries:
        assert re.search(r'SAVEPOINT|FROM "submissions_', query["sql"]), query["sql"]
    late = post(client, address, values | {"submission": "from another tab"})
    assert_is_clear(late)
    is_dead_end = "refused.html" in [template.name for template in late.templates]
    assert not is_dead_end or late.resolver_match.url_name == "project_delete", "a dead end"


def go_astray(client, address, form, values):
    """Comes to the form's address by GET, as after signing in, and sends it unfit text."""
    if form["action"]:
        assert client.get(address, follow=True).status_code == 200
    if unfit := {name: "a\x00" for name, kind in form["controls"].items() if kind in TEXTS}:
        assert_is_clear(post(client, address, values | unfit))


def assert_is_clear(page):
    assert page.status_code < 500
    assert_names_no_flag(page)
    names = [template.name for template in page.templates]
    if page.status_code >= 400 and not {"refused.html", "404.html", "403_csrf.html"} & set(names):
        alert = re.search(r'<[^>]*role="alert"(?![^>]*\bhidden)[^>]*>', page.text)
        assert alert, f"status {page.status_code}, and no error is shown"
        assert "autofocus" in alert[0], f"not scrolled to: {alert[0]}"
        before = page.text[: alert.start()]
        closed = []
        for tag in re.findall(r"</?details[^>]*>", before):
            closed.pop() if tag.startswith("</") else closed.append("open" not in tag)
        assert not any(closed), "the error is folded away"


def assert_names_no_flag(page):
    """Whole commands, set as code, are for the terminal and may."""
    prose = re.sub(r"<(code|pre)\b.*?</\1>|<[^>]*>", " ", page.text, flags=re.DOTALL)
    assert not re.findall(r"\s--[a-z]+", prose)


def errors_on(page):
    return re.findall(r'role="alert"[^>]*autofocus[^>]*>\s*([^<]*)', page.text)


def filled(form, typed, route):
    values = dict(form["values"])
    for name, kind in form["controls"].items():
        if kind == "file":
            values.pop(name, None)
        if kind in TEXTS and not any(values[name]) and name in scenes.TYPED:
            values[name] = scenes.TYPED[name]
    own = {name: value for name, value in typed.items() if name in form["controls"]}
    return values | scenes.CHOSEN.get(route, {}) | own


def post(client, address, values):
    return client.post(address, {name: v() if callable(v) else v for name, v in values.items()})


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def forms_in_templates():
    folder = Path(site.TEMPLATES[0]["DIRS"][0])
    return {
        (path.relative_to(folder).as_posix(), number)
        for path in folder.rglob("*.html")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if "csrf_token" in line
    }


def names_of(patterns):
    for each in patterns:
        yield from names_of(each.url_patterns) if isinstance(each, URLResolver) else [each.name]


@pytest.fixture
def presser(monkeypatch):
    presser, render = Presser(), SimpleNode.render

    def noting_the_place(node, context):
        html = render(node, context)
        if node.func is csrf_token:
            field = re.search(r'name="submission" value="([^"]+)"', html)[1]
            presser.places[field] = (node.origin.template_name, node.token.lineno)
        return html

    monkeypatch.setattr(SimpleNode, "render", noting_the_place)
    return presser


def test_every_form_acts_once_and_shows_its_errors(db, presser, request, settings):
    settings.EMAIL_HOST = "localhost"  # Tests keep their mail in memory.
    presser.play(scenes.first_run)
    cast = [request.getfixturevalue(name) for name in ("lead", "member", "assistant")]
    receipt = furnish(*cast)
    presser.play(scenes.project_pages, *cast[:2], receipt)
    with running_provider() as provider:
        use_provider(settings, provider.issuer)
        for scene in scenes.SCENES:
            _, *needs = inspect.signature(scene).parameters
            presser.play(scene, *map(request.getfixturevalue, needs))

    toured = (scenes.ROOT + path.format(receipt=receipt) for path in PAGES | DOWNLOADS)
    reached = presser.routes | {resolve(urlsplit(address).path).url_name for address in toured}
    routes = set(names_of(urls.urlpatterns + account_urls.urlpatterns))
    sent_to, stale = {b[1] for b in presser.pressed}, set(EDITS).union(*NO_STALE_TEST.values())
    left_out = {
        "forms that no scene shows": forms_in_templates() - {b[0] for b in presser.pressed},
        "routes that no scene reaches": routes - reached - FORMLESS,
        "forms with no test of a stale page": sent_to - stale,
        "routes that are named, and have no form": stale - sent_to,
    }
    faults = presser.faults + [f"{what}: {sorted(it)}" for what, it in left_out.items() if it]
    assert not faults, "\n".join(faults)
