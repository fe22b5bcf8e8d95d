"""Every form that edits in place, sent from a page that was opened before another's change."""

import datetime

import pytest
from allauth.mfa.models import Authenticator

from memory.actions.assign import assign
from memory.actions.assistants import add_assistant, revoke_assistant
from memory.actions.curate import curate
from memory.actions.expiry import extend, let_lapse
from memory.actions.invitations import bring_in
from memory.actions.keys import rotate_key
from memory.actions.members import remove_member, set_member
from memory.actions.people import change_email
from memory.actions.projects import change_project
from memory.models import Assistant, Destination, Key, Motion, Outbox
from memory.models.assignments import Assignment
from memory.models.content import Ending
from memory.outbox.destinations import add_destination, change_destination, remove_destination
from memory.permissions import OPERATOR, memberships
from memory.reads.people import has_totp
from tests.review.pages.test_import_page import confirm, preview
from tests.support.acts import add, approve, assert_verifies, correct, fresh, pending, retraction
from tests.support.importing import bring
from tests.support.pages import buttons, submit, unwrapped

SETTINGS = "/p/orchard/settings/"
# The route of each test's form. test_twice.py fails for a form that is missing without a reason.
EDITS = []


def edits(*routes):
    EDITS.extend(routes)
    return lambda test: test


@pytest.fixture
def lena(signed_in, lead):
    return signed_in(lead)


@edits("settings")
def test_settings(lena, second_lead, project):
    def stored():
        now = fresh(project)
        return now.name, now.policy, now.time_zone, now.require_totp

    stale = lena.get(SETTINGS)
    change_project(second_lead, policy="independent", time_zone="Asia/Tokyo")
    submit(lena, stale, "Save settings", name="Grove")
    assert stored() == ("Grove", "independent", "Asia/Tokyo", False)
    assert not Motion.objects.exists()

    refused = submit(lena, stale, "Save settings", name="Copse", time_zone="Europe/Oslo")
    assert "changed to “Grove” after you opened the page" in unwrapped(refused)
    refused = submit(lena, refused, "Save settings")
    assert "changed to “Asia/Tokyo”" in unwrapped(refused)
    assert stored() == ("Grove", "independent", "Asia/Tokyo", False)
    submit(lena, refused, "Save settings")
    assert stored() == ("Copse", "independent", "Europe/Oslo", False)


def test_a_box_that_another_ticked_stays_ticked(lena, lead, project, monkeypatch):
    monkeypatch.setattr("review.pages.accounts.middleware.must_set_up_totp", lambda *_: False)
    stale = lena.get(SETTINGS)
    change_project(lead, require_totp=True)
    submit(lena, stale, "Save settings", name="Grove")
    assert (fresh(project).name, fresh(project).require_totp) == ("Grove", True)


@edits("member_change")
def test_a_members_row(lena, second_lead, member):
    def roles():
        return [each.role for each in memberships().filter(person=member.person)]

    form, remove = buttons(lena.get(SETTINGS))["Remove mira"]

    def press(**pressed):
        return unwrapped(lena.post(form["action"], form["values"] | pressed, follow=True))

    set_member(second_lead, member.person, "lead")
    for pressed in ({"role": "member"}, {"role": "auditor"}, remove):
        assert "role became lead after you opened the page" in press(**pressed)
        assert roles() == ["lead"]
    remove_member(second_lead, member.person)
    assert "mira is not in this project" in press(role="lead")
    assert roles() == []


@edits("entry_curate")
def test_tags(lena, lead, second_lead):
    entry = add(lead, "Plums are washed.", tags=["fruit", "old", "water"])
    stale = lena.get("/p/orchard/entries/1/")
    curate(second_lead, 1, pinned=True, tags=["fruit", "water", "theirs"])
    submit(lena, stale, "Save tags", tags="fruit, old, mine")
    assert (fresh(entry).pinned, fresh(entry).tags) == (True, ["fruit", "mine", "theirs"])
    submit(lena, stale, "Pin")
    assert fresh(entry).pinned


@edits("person")
def test_an_accounts_address(signed_in, outsider, member):
    admin = signed_in(outsider)
    stale = admin.get(f"/people/{member.person.pk}/")
    change_email(OPERATOR, member.person, "new@example.com")
    submit(admin, stale, "Save email")
    refused = submit(admin, stale, "Save email", email="mine@example.com")
    assert (refused.status_code, fresh(member.person).email) == (409, "new@example.com")


@edits("destination")
def test_a_destination(lena, second_lead, receiver):
    hook = add_destination(second_lead, "webhook", address=receiver.url, quotes=True)
    stale = lena.get(f"{SETTINGS}notifications/{hook.pk}/")
    change_destination(second_lead, hook.pk, name=hook.name, occasions=["integrity"])
    submit(lena, stale, "Save", name="Mine")
    hook = fresh(hook)
    assert (hook.name, hook.occasions, hook.quotes) == ("Mine", ["integrity"], False)
    refused = submit(lena, stale, "Save", occasions=["checkpoint"])
    assert refused.status_code == 409
    submit(lena, refused, "Save")
    assert fresh(hook).occasions == ["checkpoint"]


@edits("destination_skip")
def test_a_destinations_address_and_backlog(lena, second_lead, receiver):
    hook = add_destination(second_lead, "webhook", address=receiver.url)
    stale = lena.get(f"{SETTINGS}notifications/{hook.pk}/")
    theirs, mine = (f"{receiver.url}?{name}" for name in ("leo", "lena"))
    change_destination(second_lead, hook.pk, address=theirs, name="", occasions=hook.occasions)
    refused = submit(lena, stale, "Save", address=mine)
    assert (refused.status_code, fresh(hook).address) == (409, theirs)
    submit(lena, refused, "Save")
    assert fresh(hook).address == mine

    Outbox.objects.update(failures=1, position=1)
    stale = lena.get(f"{SETTINGS}notifications/")
    Outbox.objects.update(position=2)
    submit(lena, stale, f"Drop unsent messages for {hook.name}")
    assert Outbox.objects.get().position == 2


@edits("entry_end")
def test_declaring_an_ending_of_an_entry_that_was_corrected(lena, lead, member):
    old = add(member, "Nets stay on.", ends=Ending("work", "OPS-1"))
    stale = lena.get("/p/orchard/entries/1/end/")
    new = approve(lead, correct(member, old, "Both nets stay on."))
    refused = submit(lena, stale, "Declare ended", reason="it shipped")
    assert (refused.status_code, "Both nets" in refused.text) == (409, True)
    submit(lena, refused, "Declare ended", entries=new.number)
    assert fresh(new).retired_reason == "it shipped"


@edits("assign")
def test_an_assignment(lena, lead, second_lead, member):
    retraction(member, add(member, "Plums are washed."))
    stale = lena.get("/p/orchard/proposals/1/")
    assign(second_lead, "proposal", 1, second_lead.actor.number)
    assert "assigned to leo after you opened" in unwrapped(submit(lena, stale, "lena (you)"))
    assert Assignment.objects.get().assignee == second_lead.actor
    submit(lena, "/p/orchard/proposals/1/", "lena (you)")
    assert Assignment.objects.latest("pk").assignee == lead.actor


def test_a_correction_keeps_the_tags_and_the_pin_set_meanwhile(lead, member, signed_in):
    add(member, "Plums are washed.", tags=["fruit", "old"])
    mira = signed_in(member)
    opened = mira.get("/p/orchard/entries/1/correct/")
    curate(lead, 1, tags=["fruit", "old", "while open"])
    submit(
        mira, opened, "Propose", statement="Plums are rinsed.", reason="so", tags="fruit, old, mine"
    )
    curate(lead, 1, pinned=True, tags=["fruit", "while open", "while pending"])

    new = approve(lead, pending(lead.project)[0])

    assert (new.pinned, new.tags) == (True, ["fruit", "mine", "while open", "while pending"])
    assert_verifies(lead.project)


def test_a_merge_keeps_a_tag_that_one_of_its_entries_still_has(lead, member):
    olds = [add(member, f"{drink} is free.", tags=["kitchen"]) for drink in ("Tea", "Coffee")]
    merge = correct(member, olds, "Tea and Coffee are free.")
    curate(lead, 1, tags=[])
    assert fresh(merge).tags == ["kitchen"]
    curate(lead, 2, tags=[])
    assert fresh(merge).tags == []


def test_a_proposal_that_a_lead_has_overtaken_in_all_leaves_the_queue(lead, member):
    tea = add(member, "Tea is free.", ends=Ending("date", "2998-01-01"))
    tagging = correct(member, tea, tea.statement, tags=["kitchen"], ends=None, sources=None)
    extension = extend(member, 1, datetime.date(2998, 3, 1)).proposal
    curate(lead, 1, pinned=True)
    assert pending(lead.project) == [tagging, extension]
    curate(lead, 1, tags=["kitchen"])
    assert pending(lead.project) == [extension]
    extend(lead, 1, datetime.date(2998, 9, 1))
    assert {fresh(each).status for each in (tagging, extension)} == {"outdated"}
    assert_verifies(lead.project)


@edits("expiry")
def test_an_extension_after_another_let_it_lapse(lena, second_lead, member):
    entry = add(member, "Tea is free.", ends=Ending("date", "2998-01-01"))
    stale = lena.get("/p/orchard/entries/1/expiry/")
    let_lapse(second_lead, 1)
    refused = submit(lena, stale, "Extend")
    assert (refused.status_code, fresh(entry).is_current) == (409, True)
    submit(lena, refused, "Extend")
    assert fresh(entry).restated


@edits("invitation")
def test_cancelling_an_invitation_whose_role_changed(lena, lead, second_lead):
    sam = bring_in(lead, "sam", "member", invite=True).person
    stale = lena.get(SETTINGS)
    set_member(second_lead, sam, "lead")
    assert "role became lead" in unwrapped(submit(lena, stale, "Cancel invitation of sam"))
    assert fresh(sam).is_active


@edits("person_change")
def test_resetting_two_step_after_a_new_device_was_set_up(signed_in, outsider, member):
    def set_up():
        return Authenticator.objects.create(user=member.person, type="totp", data={})

    admin, lost = signed_in(outsider), set_up()
    stale = admin.get(f"/people/{member.person.pk}/")
    lost.delete()
    set_up()
    refused = submit(admin, stale, "Reset two-step sign-in")
    assert has_totp(member.person)
    submit(admin, refused, "Reset two-step sign-in")
    assert not has_totp(member.person)


def test_a_project_form_that_is_filled_in_again_makes_no_second_project(signed_in, outsider):
    admin = signed_in(outsider)
    submit(admin, "/projects/new/", "Create project", name="Grove")
    again = submit(admin, "/projects/new/", "Create project", name="grove ")
    assert "already in a project called" in again.text
    assert memberships().filter(project__name__icontains="grove").count() == 1


@edits("mail_auditors", "destination_remove")
def test_what_another_lead_has_added_or_removed(lena, second_lead, auditor, receiver, settings):
    settings.EMAIL_HOST = "localhost"
    hook = add_destination(second_lead, "webhook", address=receiver.url)
    listed, own = (lena.get(f"{SETTINGS}notifications/{path}") for path in ("", f"{hook.pk}/"))
    remove_destination(second_lead, hook.pk)
    theirs = add_destination(second_lead, "mail", name="Theirs")

    for stale, button, reason in [
        (own, "Remove destination", "It may have been removed."),
        (listed, "Mail 1 auditor", "“Theirs” already sends there."),
    ]:
        back = submit(lena, stale, button)
        assert (back.resolver_match.url_name, reason in back.text) == ("destinations", True)
    assert list(Destination.objects.all()) == [theirs]
    assert lena.post(f"{SETTINGS}notifications/{hook.pk}/remove/").status_code == 404


@edits("proposal_withdraw")
def test_withdrawing_what_was_accepted_meanwhile(lead, member, signed_in):
    proposal = retraction(member, add(member, "Plums are washed."))
    mira = signed_in(member)
    stale = mira.get("/p/orchard/proposals/1/")
    approve(lead, proposal)
    back = submit(mira, stale, "Withdraw")
    assert (back.resolver_match.url_name, fresh(proposal).status) == ("proposal", "accepted")
    assert "Proposal 1 is already accepted." in back.text


@edits("key_rotate", "key_revoke")
def test_a_key_that_another_lead_has_replaced(lena, lead, second_lead):
    hers = Key.objects.filter(actor=lead.actor, revoked_at=None)
    stale, old = lena.get("/p/orchard/ledger/keys/"), hers.get()
    rotate_key(second_lead, old.number)
    new = hers.get()
    for verb in ("Rotate", "Revoke"):
        back = submit(lena, stale, verb)
        assert (back.resolver_match.url_name, hers.get()) == ("keys", new)
        assert "already revoked" in back.text


@edits("revoke_assistant")
def test_revoking_an_assistant_whose_name_has_passed_to_another(lena, member, assistant):
    stale = lena.get("/p/orchard/assistants/")
    revoke_assistant(member, assistant.actor.number)
    add_assistant(member, "scheduler-bot", member.person)
    back = submit(lena, stale, "Revoke assistant")
    assert "There is no active assistant" in back.text
    assert Assistant.objects.filter(is_active=True).count() == 1


@edits("import")
def test_a_stale_preview_withdraws_nobodys_proposals_unseen(signed_in, lead, member, project):
    bring(lead, "- Be kind", adopt=True)
    client = signed_in(lead)
    stale = preview(client)
    bring(member, "- Be kind\n- Ship daily")

    page = confirm(client, stale)
    assert "withdraws proposals that were waiting: 1" in page.text
    assert [each.statement for each in pending(project)] == ["Ship daily"]
    confirm(client, page)
    assert [each.statement for each in pending(project)] == ["Use <b>tabs</b>"]
