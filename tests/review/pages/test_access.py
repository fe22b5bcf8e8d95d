"""Every page and action of a project, tried in every role and from outside."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, resolve

from memory.actions.archive import archive_project
from memory.actions.invitations import bring_in
from memory.gate.assessment import assess, assess_rules
from memory.gate.rechecking import digest_of
from memory.models import Head, Key, Person, Proposal
from memory.models.numbered import row_id
from memory.outbox.destinations import add_destination
from review.pages.urls import project_pages
from tests.memory.ledger.tampering import fail_a_comparison
from tests.support.acts import add
from tests.support.pages import buttons
from tests.support.tour import AUDITORS, DOWNLOADS, EVERYONE, LEADS, PAGES, WRITERS, furnish

ROOT = "/p/orchard/"
ENTRY = {"statement": "Pears wait.", "source": "a.md", "ends_kind": "source", "reason": "why"}
# These answer, but append nothing to the ledger.
LOOKUPS = {
    "entries/similar/": WRITERS,
    "entries/pick/": WRITERS,
    "proposals/edit/": WRITERS,
    "entries/preview/?entries=3": WRITERS,
    "ledger/verify/": AUDITORS,
    "ledger/repair/": LEADS,
    "settings/unarchive/": LEADS,
}
# Nor do these, which are for leads.
DESTINATIONS = ("auditors/", "{}/", "{}/test/", "{}/retry/", "{}/skip/", "{}/remove/")


def actions(project, member, assistant):
    """(path, what is posted, who may). The member owns the assistant that filed proposal 2."""
    pending = Proposal.objects.by_number(project, [2, 3])
    accept = {"decision": "accept", "seen": assess(project, pending[2]).digest}
    together = {"proposals": 3, "seen-3": assess_rules(project, pending[3]).digest}
    bot, key = assistant.actor.number, Key.objects.get(actor=member.actor).number
    settings = {"name": "Grove", "policy": "standard", "time_zone": "UTC"}
    invitee = Person.objects.get(username="nia")
    head = Head.objects.get(project=project).seq
    changes = digest_of({1: [3]})
    erasures = ("entries/3", "proposals/2", "checks/1", "episodes/1", "comments/1")
    fail_a_comparison(project)
    failed = project.failed_comparisons.get()
    return [
        (f"ledger/comparisons/{failed.pk}/", {"note": "why"}, LEADS),
        ("entries/new/", ENTRY, WRITERS),
        ("entries/merge/?entries=4&entries=5", ENTRY, WRITERS),
        ("entries/3/correct/", ENTRY, WRITERS),
        ("entries/3/retract/", {"reason": "why"}, WRITERS),
        ("entries/3/check/", {"outcome": "matches"}, WRITERS),
        ("entries/4/end/", {"reason": "why", "entries": 4}, WRITERS),
        ("conflicts/new/", {"entries": "3, 4", "reason": "why"}, WRITERS),
        ("proposals/2/withdraw/", {}, {"member"}),
        ("proposals/2/", accept, LEADS),
        ("proposals/2/", {"decision": "refuse", "note": "why"}, LEADS),
        ("batches/1/", {"decision": "accept", **together}, LEADS),
        ("batches/1/", {"decision": "refuse", "note": "why", **together}, LEADS),
        ("entries/3/divergence/", {"decision": "retract", "checks": 1}, WRITERS),
        ("entries/3/divergence/", {"decision": "dismiss", "checks": 1, "note": "why"}, LEADS),
        ("entries/7/expiry/", {"decision": "extend", "until": "2999-01-01"}, WRITERS),
        ("entries/7/expiry/", {"decision": "lapse"}, LEADS),
        (
            "proposals/2/",
            accept | {"statement": "Plums are picked 95 days after the bloom."},
            LEADS,
        ),
        ("checks/1/dismiss/", {"reason": "why"}, LEADS),
        ("entries/3/curate/", {"pinned": "yes"}, LEADS),
        ("entries/1/recheck/", {"decision": "confirm", "entries": 2, "seen-2": changes}, LEADS),
        ("entries/1/recheck/", {"decision": "retract", "entries": 2, "note": "why"}, LEADS),
        ("conflicts/1/", {"keep": 4, "seen": [4, 5], "note": "why"}, LEADS),
        *((f"{target}/erase/", {"note": "why", "seen": head}, LEADS) for target in erasures),
        ("proposals/2/comments/", {"text": "why"}, WRITERS),
        ("proposals/2/comments/", {"take_back": ""}, LEADS),
        ("checks/1/comments/", {"text": "why"}, WRITERS),
        ("checks/1/assign/", {"assignee": member.actor.number}, LEADS),
        ("settings/owners/", {"by": "tag", "name": "jam", "actor": member.actor.number}, LEADS),
        ("settings/owners/1/remove/", {}, LEADS),
        ("motions/1/", {"decision": "second"}, LEADS),
        ("settings/", settings, LEADS),
        ("settings/members/", {"username": "hal", "role": "member"}, LEADS),
        (f"settings/members/{member.actor.number}/", {"role": "lead"}, LEADS),
        (f"settings/members/{member.actor.number}/", {"remove": ""}, LEADS),
        (f"settings/invitations/{invitee.pk}/", {"cancel": ""}, LEADS),
        ("settings/archive/", {}, LEADS),
        (f"ledger/keys/{key}/rotate/", {}, LEADS),
        (f"ledger/keys/{key}/revoke/", {}, LEADS),
        ("assistants/", {"name": "another-bot"}, EVERYONE),
        ("assistants/connect/", {"name": "another-bot"}, EVERYONE),
        (f"assistants/{bot}/tokens/", {}, {"member"}),
        (f"assistants/{bot}/reviewed-in-git/", {"grant": ""}, LEADS),
        (f"assistants/{bot}/may-end/", {"grant": ""}, LEADS),
        (f"assistants/{bot}/revoke/", {}, WRITERS),
        ("assistants/tokens/1/revoke/", {}, WRITERS),
    ]


@pytest.fixture
def receipt(lead, member, assistant):
    bring_in(lead, "nia", "member", invite=True)
    return furnish(lead, member, assistant)


@pytest.fixture(params=["lead", "member", "auditor", "outsider", "stranger", "token"])
def visitor(request, project):
    """The outsider is a site admin. A token is no way in to the pages."""
    role = request.param
    if role == "token":
        return role, Client(headers={"Authorization": f"Bearer {request.getfixturevalue(role)}"})
    client = Client()
    if role != "stranger":
        client.force_login(request.getfixturevalue(role).person)
    return role, client


def outcome(response):
    if response.status_code == 302 and response.url.startswith("/accounts/login/"):
        return "sign in"
    return "allowed" if response.status_code < 400 else response.status_code


def expected(role, allowed):
    if role in allowed:
        return "allowed"
    return {"outsider": 404, "stranger": "sign in", "token": "sign in"}.get(role, 403)


def test_pages_open_for_the_right_roles_only(receipt, auditor, visitor):
    role, client = visitor
    for path, allowed in (PAGES | DOWNLOADS).items():
        response = client.get(ROOT + path.format(receipt=receipt))
        assert outcome(response) == expected(role, allowed), path
        if role not in EVERYONE:
            assert not any(word in response.text for word in ("Plums", "Orchard")), path
    for path, allowed in LOOKUPS.items():
        assert outcome(client.post(ROOT + path)) == expected(role, allowed), path


def test_actions_change_the_ledger_for_the_right_roles_only(
    receipt, auditor, outsider, visitor, project, member, assistant
):
    role, client = visitor
    before = Head.objects.get(project=project).seq
    for path, posted, allowed in actions(project, member, assistant):
        with transaction.atomic():
            assert outcome(client.post(ROOT + path, posted)) == expected(role, allowed), path
            assert (Head.objects.get(project=project).seq > before) == (role in allowed), path
            transaction.set_rollback(True)


def test_only_leads_manage_destinations(visitor, lead, auditor, smtp):
    role, client = visitor
    for path in DESTINATIONS:
        with transaction.atomic():
            number = add_destination(lead, "mail").pk if "{}" in path else None
            address = f"{ROOT}settings/notifications/{path.format(number)}"
            answer = client.post(address, {"occasions": "checkpoint"})
            assert outcome(answer) == expected(role, LEADS), path
            transaction.set_rollback(True)


def test_an_archived_project_is_read_as_before_and_only_access_to_it_changes(
    signed_in, receipt, lead, member, assistant, outsider
):
    posts, client = actions(lead.project, member, assistant), signed_in(lead)
    archive_project(lead)
    for path, allowed in (PAGES | DOWNLOADS).items():
        status = client.get(ROOT + path.format(receipt=receipt)).status_code
        stays_open = allowed >= AUDITORS or path == "settings/notifications/"
        assert status < 400 if stays_open else status == 409, path
    archived_at, changed = Head.objects.get(project=lead.project).seq, set()
    for path, posted, allowed in posts:
        with transaction.atomic():
            signed_in(lead if "lead" in allowed else member).post(ROOT + path, posted)
            if Head.objects.get(project=lead.project).seq > archived_at:
                changed.add(resolve(ROOT + path.partition("?")[0]).url_name)
            transaction.set_rollback(True)
    assert changed == {
        *("member_add", "member_change", "invitation", "key_rotate", "key_revoke"),
        *("assistants", "connect", "new_token", "revoke_token", "revoke_assistant"),
    }


def test_only_writers_import(visitor, project):
    role, client = visitor
    before = Head.objects.get(project=project).seq
    file = SimpleUploadedFile("AGENTS.md", b"- Pears wait.\n")
    preview = client.post(f"{ROOT}import/", {"file": file})
    assert outcome(preview) == expected(role, WRITERS)
    if role in WRITERS:
        [(form, own)] = [pair for pair in buttons(preview).values() if "confirm" in pair[1]]
        client.post(f"{ROOT}import/", form["values"] | own)
    assert (Head.objects.get(project=project).seq > before) == (role in WRITERS)


def test_only_a_site_admin_makes_projects(visitor):
    role, client = visitor
    made = outcome(client.post("/projects/new/", {"name": "Mill"}))
    assert made == expected(role, {"outsider"})
    if role != "outsider":
        assert outcome(client.post("/projects/example/")) == made


def test_another_project_looks_the_same_as_none(signed_in, receipt, outsider):
    client = signed_in(outsider)
    pages = [client.get(f"/p/{slug}/entries/1/").context["refusal"] for slug in ("orchard", "nil")]
    assert pages[0].message == pages[1].message


def test_a_huge_number_does_not_reach_into_the_next_project(signed_in, lead, outsider):
    theirs = add(outsider, "Boats leave at dawn.")
    number = theirs.pk - row_id(lead.project.pk, 0)
    assert signed_in(lead).get(f"{ROOT}entries/{number}/").status_code == 404


def test_these_tables_leave_out_no_route(project, member, assistant, receipt):
    def names(patterns):
        for each in patterns:
            yield from names(each.url_patterns) if isinstance(each, URLResolver) else [each.name]

    paths = [*PAGES, *DOWNLOADS, *LOOKUPS, *(p for p, _, _ in actions(project, member, assistant))]
    paths += [f"settings/notifications/{path.format(1)}" for path in DESTINATIONS]
    tried = {resolve(ROOT + p.format(receipt=receipt).partition("?")[0]).url_name for p in paths}
    assert tried == set(names(project_pages))
