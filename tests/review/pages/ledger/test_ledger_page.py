import datetime
import functools
import io
import re
import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from memory import clock
from memory.actions import verify as verifying
from memory.actions.assistants import add_assistant
from memory.chain.checkpoints import Checkpoint
from memory.chain.envelope import Envelope
from memory.chain.files import verify_file
from memory.ledger.events import TYPES
from memory.ledger.verify import verify
from memory.models import Entry, Event, Head, Key
from memory.reads import events
from memory.reads.exports.ledger import checkpoint
from review.pages.ledger.sentences import Narrator
from tests.memory.ledger.tampering import sql, undone
from tests.support.acts import add, assert_verifies, served
from tests.support.pages import unwrapped

LEDGER = "/p/orchard/ledger/"


def words(response):
    return " ".join(strip_tags(response.text).split())


def listed(response):
    return [line.event.number for line in response.context["page"]]


def test_every_type_of_event_has_a_sentence(story):
    narrator = Narrator(story)
    told = [
        strip_tags(narrator.sentence(Envelope.parse(event.envelope)))
        for event in Event.objects.all()
    ]

    assert sorted({event.type for event in Event.objects.all()}) == sorted(TYPES)
    assert {
        "system made mira a member.",
        "scheduler-bot found that the source of entry 1 differs (check 2).",
        "lena superseded entry 1 with entry 3, on proposal 4.",
        "lena suspended entry 2, because entry 1 was retired.",
        "lena revoked key 4, which was held for mira.",
        "lena restored from the ledger what had been altered: entry 2.",
    } <= set(told)


def test_names_and_statements_stay_text(lead, signed_in):
    add_assistant(lead, "<i>{who}</i>", lead.person)
    add(lead, "<script>alert(1)</script>")

    for address in (LEDGER, f"{LEDGER}{Head.objects.get().seq}/", f"{LEDGER}keys/"):
        html = signed_in(lead).get(address).text
        assert "<i>" not in html
        assert "<script>alert" not in html
        assert "&lt;" in html


def test_paging_visits_every_event_once(story, auditor, signed_in):
    client = signed_in(auditor)
    pages = [client.get(LEDGER)]
    while start := pages[-1].context["page"].next:
        pages.append(client.get(LEDGER, {"from": start}))

    assert len(pages) > 1
    assert [n for page in pages for n in listed(page)] == list(range(Head.objects.get().seq, 0, -1))


def test_a_rare_filter_goes_on_from_window_to_window(project, lead, signed_in, monkeypatch):
    monkeypatch.setattr(events, "WINDOW", 4)
    first = signed_in(lead).get(LEDGER, {"type": "project"})
    second = signed_in(lead).get(LEDGER, {"type": "project", "from": first.context["page"].next})

    assert "Older events have not been looked through yet" in unwrapped(first)
    assert (listed(first), listed(second)) == ([], [1])


def test_filters_narrow_the_list(project, lead, member, signed_in):
    add(member, "Labels are blue.")
    with clock.stopped_at(clock.now() + datetime.timedelta(days=3)):
        add(lead, "Buttons are round.")
    last = Head.objects.get().seq

    def found(**filters):
        return listed(signed_in(lead).get(LEDGER, filters))

    assert found(type="entry") == found(type="entry.admitted") == [last, last - 1]
    assert found(door="page") == [last, last - 1]
    assert found(actor=member.actor.number) == [last - 1]
    assert found(about="Entry 2") == found(about="entry:2") == found(about="2") == [last]
    assert found(until=project.today() + datetime.timedelta(days=1))[0] == last - 1
    assert found(until="2001-01-01") == []


@pytest.mark.parametrize(
    "query",
    [
        "about=x%00",
        "about=cat+1",
        "until=soon",
        "until=9999-12-31",
        "actor=99",
        "type=%00",
        "door=window",
    ],
)
def test_a_bad_filter_is_explained(lead, signed_in, query):
    response = signed_in(lead).get(f"{LEDGER}?{query}")

    assert response.status_code == 422
    assert re.search(r'role="alert" id="id_\w+_error"', response.text)


@pytest.mark.parametrize(
    "query", ["until=9998-12-31", "until=1000-01-01", "from=-1", "about=9999999999"]
)
def test_an_extreme_filter_is_answered(lead, signed_in, query):
    assert signed_in(lead).get(f"{LEDGER}?{query}").status_code == 200


def test_an_events_page_shows_the_signed_bytes_and_its_text(lead, signed_in):
    add(lead, "Labels are blue.")
    event = Event.objects.latest("pk")
    shown = signed_in(lead).get(f"{LEDGER}{event.number}/").text.replace("&quot;", '"')

    for part in (event.envelope, event.signature, event.text.body, event.text.salt):
        assert part in shown


def test_a_damaged_event_is_shown_as_such(lead, signed_in):
    sql("UPDATE memory_event SET envelope = '<b>' WHERE number = 5")

    for address in (LEDGER, f"{LEDGER}5/"):
        assert "Event 5 is not a well-formed envelope" in signed_in(lead).get(address).text


def test_an_auditor_verifies_and_a_lead_restores(project, lead, auditor, signed_in):
    add(lead, "Labels are blue.")
    Entry.objects.update(statement="Labels are red.")

    failed = words(signed_in(auditor).post(f"{LEDGER}verify/", follow=True))
    assert "Verification failed The statement of entry 1 is not what the ledger says." in failed
    assert "Labels are red" not in failed
    assert "Restore from the ledger" not in failed

    restored = words(signed_in(lead).post(f"{LEDGER}repair/", follow=True))
    assert "1 row restored" in restored
    assert "Intact when last verified" in restored
    assert "Integrity alert" not in restored
    assert served(lead) == ["Labels are blue."]


def test_an_alert_leaves_the_page_once_its_row_is_right(project, lead, signed_in):
    add(lead, "Labels are blue.")
    Entry.objects.update(statement="Labels are red.")
    served(lead)
    assert "Integrity alert" in signed_in(lead).get(LEDGER).text

    Entry.objects.update(statement="Labels are blue.")
    assert "Integrity alert" not in signed_in(lead).get(LEDGER).text


def test_an_uploaded_checkpoint_is_compared(project, lead, auditor, signed_in):
    def compare(content):
        upload = {"checkpoint": SimpleUploadedFile("kept.json", content.encode())}
        return words(signed_in(auditor).post(f"{LEDGER}verify/", upload, follow=True))

    with undone():
        add(lead, "Labels are blue.")
        later = checkpoint(auditor)

    assert "events of your checkpoint" in compare(checkpoint(auditor).line())
    assert "not a checkpoint" in compare("Dear diary")
    assert f"Verification failed Event {later.seq} is missing" in compare(later.line())


def test_a_long_ledger_is_verified_after_the_request(
    transactional_db, lead, signed_in, monkeypatch
):
    client, meeting = signed_in(lead), threading.Barrier(2, timeout=60)
    paused = functools.partial(verify, advance=lambda _: (meeting.wait(), meeting.wait()))
    monkeypatch.setattr(verifying, "verify", paused)
    monkeypatch.setattr(verifying, "MOST_AT_ONCE", 1)

    assert "Verification has begun" in client.post(f"{LEDGER}verify/", follow=True).text
    meeting.wait()
    [thread] = [thread for thread in threading.enumerate() if thread.name == "verify"]
    meanwhile = client.post(f"{LEDGER}verify/", follow=True).text
    meeting.wait()
    thread.join()

    assert "A verification is running" in meanwhile
    assert "already running" in meanwhile
    assert "Intact when last verified" in client.get(LEDGER).text


def test_the_downloads_verify_against_each_other(project, member, signed_in):
    kept = signed_in(member).get(f"{LEDGER}checkpoint/")
    ledger = signed_in(member).get(f"{LEDGER}export/")

    chain = verify_file(io.BytesIO(ledger.getvalue()), Checkpoint.read(io.BytesIO(kept.content)))
    assert chain.seq == Head.objects.get().seq
    assert f'filename="orchard-checkpoint-{chain.seq}.json"' in kept["Content-Disposition"]


def test_a_lead_rotates_and_revokes_keys(project, lead, member, signed_in):
    for verb in ("rotate", "revoke"):
        number = Key.objects.get(actor=member.actor, revoked_at=None).number
        response = signed_in(lead).post(f"{LEDGER}keys/{number}/{verb}/", follow=True)
        assert f"Key {number} is revoked" in response.text

    assert words(response).count("mira revoked") == 2
    assert_verifies(project)


def test_each_role_reaches_only_what_it_may(member, auditor, outsider, signed_in):
    acts = ["verify/", "repair/", "keys/2/rotate/", "keys/2/revoke/"]
    pages = ["", "1/", "keys/", "checkpoint/", "export/"]

    assert {signed_in(outsider).get(LEDGER + page).status_code for page in pages} == {404}
    assert {signed_in(outsider).post(LEDGER + act).status_code for act in acts} == {404}
    assert {signed_in(member).post(LEDGER + act).status_code for act in acts} == {403}
    assert {signed_in(auditor).post(LEDGER + act).status_code for act in acts[1:]} == {403}
