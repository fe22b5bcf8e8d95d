import re

from memory.actions.curate import curate
from memory.models import Person
from memory.reads.history.settings import setting_changes
from tests.support.acts import add, assert_verifies, fresh
from tests.support.pages import submit

SETTINGS = "/p/orchard/settings/"


def test_changes_say_who_changed_what_from_what_to_what(signed_in, project, lead, member):
    lena = signed_in(lead)
    submit(lena, SETTINGS, "Add person", username="MIRA", role="lead")
    submit(lena, SETTINGS, "Save settings", policy="independent", time_zone="Asia/Tokyo")

    changes = [change[1:] for change in setting_changes(project)]

    assert changes == [
        ("lena", "Review policy", "standard", "independent"),
        ("lena", "Time zone", "UTC", "Asia/Tokyo"),
        ("lena", "Role of mira", "member", "lead"),
        (None, "Role of mira", "none", "member"),
        (None, "Role of lena", "none", "lead"),
    ]
    assert "Asia/Tokyo" in lena.get(f"{SETTINGS}changes/").text
    assert_verifies(fresh(project))


def test_pins_and_tags_have_a_history_without_the_statement(project, lead):
    entry = add(lead, "A secret plan", tags=["old"])
    curate(lead, entry.number, pinned=True, tags=["new"])
    assert [change[1:] for change in setting_changes(project)[:2]] == [
        ("lena", "Pin of entry 1", "not pinned", "pinned"),
        ("lena", "Tags of entry 1", "old", "new"),
    ]
    assert "secret" not in str(list(entry.history.values()))


def test_independent_review_is_refused_with_one_lead(signed_in, project, lead):
    page = submit(signed_in(lead), SETTINGS, "Save settings", policy="independent")
    assert (page.status_code, fresh(project).policy) == (409, "standard")
    assert "needs two leads" in page.text


def test_the_only_lead_cannot_leave(signed_in, lead):
    assert "is the only lead" in submit(signed_in(lead), SETTINGS, "Remove lena").text


def test_an_unknown_name_makes_an_account_only_when_asked_to(signed_in, client, lead):
    lena = signed_in(lead)
    assert "There is no account" in submit(lena, SETTINGS, "Add person", username="nia").text
    assert not Person.objects.filter(username="nia").exists()

    page = submit(lena, SETTINGS, "Add person", username="nia@example.com", invite="on")

    link = re.search(r'id="link">https?://[^/]+([^<]+)', page.text)[1]
    client.logout()
    assert "new-password" in client.get(link, follow=True).text
    assert Person.objects.get(email="nia@example.com").memberships.get().role == "member"


def test_a_lead_gets_no_password_link_for_an_account_that_exists(signed_in, lead, outsider):
    page = submit(signed_in(lead), SETTINGS, "Add person", username="hal", invite="on")
    assert (page.status_code, 'id="link"' in page.text) == (409, False)
