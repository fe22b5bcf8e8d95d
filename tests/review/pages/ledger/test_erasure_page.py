import pytest

from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.models import Episode, Proposal, Receipt
from memory.reads.recall import Question, recall
from review.pages.ledger import erasure
from tests.support.acts import add, approve, assert_verifies, correct, fresh
from tests.support.pages import buttons, submit, unwrapped

SECRET = "Ada lives at 12 Mill Lane."
ERASE = "/p/orchard/entries/1/erase/"


def as_shown(response):
    """What a browser would send for the erasure form, untouched but for the note."""
    form, _ = buttons(response)["Erase"]
    return form["values"] | {"note": "She asked us to."}


def test_the_preview_ticks_every_copy_but_a_current_entry(lead, assistant, signed_in):
    client, entry = signed_in(lead), add(lead, SECRET)
    other = add(lead, f"Remember that {SECRET}")
    episode = record_episode(lead, "Call", SECRET.upper())
    recall(assistant, Question(SECRET))

    shown = client.get(ERASE)
    done = client.post(ERASE, as_shown(shown), follow=True)

    assert "current: will be retracted" in shown.text
    assert [fresh(row).erased for row in (entry, other, episode)] == [True, False, True]
    assert Receipt.objects.get().asked == {"erased": True}
    assert "Entry 1 is erased" in done.text
    assert "1 text that you left may still hold it" in done.text
    assert "Mill Lane" not in done.text + str(dict(client.session)) + str(client.cookies)
    assert_verifies(lead.project)


def test_a_refused_form_keeps_what_was_unticked(lead, signed_in):
    client, entry = signed_in(lead), add(lead, SECRET)
    kept, gone = (record_episode(lead, title, SECRET) for title in ("Kept", "Gone"))
    sent = as_shown(client.get(ERASE))
    sent["also"].pop(0)

    refused = client.post(ERASE, sent | {"note": SECRET})
    assert (refused.status_code, fresh(entry).erased) == (422, False)
    assert "The note repeats what you are erasing" in refused.text

    client.post(ERASE, as_shown(refused))
    assert [fresh(row).erased for row in (entry, kept, gone)] == [True, False, True]


def test_a_copy_that_the_lead_has_not_seen_is_shown_first(lead, signed_in):
    client, entry = signed_in(lead), add(lead, SECRET)
    sent = as_shown(client.get(ERASE))
    episode = record_episode(lead, "Call", SECRET)

    again = client.post(ERASE, sent)
    assert (again.status_code, fresh(entry).erased) == (409, False)

    client.post(ERASE, as_shown(again))
    assert fresh(episode).erased


def test_a_phrase_finds_texts_that_hold_only_a_part(lead, signed_in):
    client, entry = signed_in(lead), add(lead, SECRET)
    episode = record_episode(lead, "Call", "Send it to 12 Mill Lane, please.")
    assert "No other text in this project does" in client.get(ERASE).text

    wider = client.post(ERASE, {"look": "", "phrase": "12 mill lane"})
    assert not fresh(entry).erased
    client.post(ERASE, as_shown(wider))

    assert fresh(episode).erased


def test_one_box_stands_for_the_copies_past_the_first_few(lead, signed_in, monkeypatch):
    monkeypatch.setattr(erasure, "MOST_BOXES", 1)
    add(lead, SECRET)
    for _ in range(3):
        record_episode(lead, "Call", SECRET)

    shown = signed_in(lead).get(ERASE)
    signed_in(lead).post(ERASE, as_shown(shown))

    assert "2 more texts" in shown.text
    assert not Episode.objects.filter(erased=False).exists()


@pytest.mark.parametrize("kind", ["entries", "proposals", "checks", "episodes"])
def test_only_a_lead_erases_each_kind_and_its_page_then_opens(
    lead, member, outsider, signed_in, kind
):
    entry = add(member, SECRET)
    row = {
        "entries": entry,
        "proposals": correct(member, entry, "Ada has moved to Bath."),
        "checks": record_check(member, 1, "differs", says="She moved.").check,
        "episodes": record_episode(member, "Call", "She is packing."),
    }[kind]
    address = f"/p/orchard/{kind}/1/erase/"

    assert signed_in(member).post(address, {"note": "Private."}).status_code == 403
    assert signed_in(outsider).get(address).status_code == 404
    client = signed_in(lead)
    assert client.post(address, as_shown(client.get(address)), follow=True).status_code == 200
    assert fresh(row).erased
    assert "already erased" in client.get(address).text
    assert client.get(f"/p/orchard/{kind}/99/erase/").status_code == 404


@pytest.mark.parametrize("boxes", [0, 300])
def test_a_doubtful_match_stays_unless_it_is_ticked(lead, assistant, signed_in, monkeypatch, boxes):
    monkeypatch.setattr(erasure, "MOST_BOXES", boxes)
    client = signed_in(lead)
    rows = [add(lead, text) for text in ("Use room 4", "Use room 42", "Guests use room 4 too")]
    recall(assistant, Question("use room 42"))

    client.post(ERASE, as_shown(client.get(ERASE)))

    assert [fresh(row).erased for row in rows] == [True, False, False]
    assert Receipt.objects.get().asked["q"] == "use room 42"

    shown = client.post(ERASE, {"look": "", "phrase": "room 4"})
    copy = shown.context["erasure"].copies[0]
    client.post(ERASE, as_shown(shown) | ({"also": copy.seq} if boxes else {"doubtful": "on"}))
    assert fresh(rows[1]).erased


def test_the_words_that_we_quoted_in_a_correction_go_too(lead, member, signed_in):
    entry = add(member, SECRET)
    record_check(member, entry.number, "differs", says="She left the mill.")
    typed = {"statement": "Ada lives at the coast.", "reason": "she moved"}
    submit(signed_in(member), "/p/orchard/entries/1/correct/", "Propose", **typed)
    assert "Mill Lane" in Proposal.objects.get().contradicted
    successor = approve(lead, Proposal.objects.get(), acknowledged=True)
    client = signed_in(lead)

    shown = client.get(ERASE)
    client.post(ERASE, as_shown(shown))

    assert "She left the mill." in shown.text
    assert b"Mill Lane" not in client.get("/p/orchard/ledger/export/").getvalue()
    assert "Mill Lane" not in client.get("/p/orchard/proposals/1/").text
    assert (fresh(successor).is_current, fresh(successor).erased) == (True, False)
    assert_verifies(lead.project)


def test_a_phrase_that_was_typed_but_not_looked_for_is_looked_for_first(lead, signed_in):
    client, entry = signed_in(lead), add(lead, SECRET)
    spared = record_episode(lead, "Minutes", SECRET)
    episode = record_episode(lead, "Call", "Send it to Mill Lane, please.")

    looked = submit(client, ERASE, "Erase", phrase="mill lane", note="She asked.", also=[])
    assert "Nothing was erased yet" in unwrapped(looked)
    assert not fresh(entry).erased

    submit(client, looked, "Erase")
    assert [fresh(row).erased for row in (entry, spared, episode)] == [True, False, True]


def test_an_erasure_is_continued_without_the_words(lead, assistant, signed_in):
    client = signed_in(lead)
    _, other = add(lead, SECRET), add(lead, f"Remember that {SECRET}")
    recall(assistant, Question(SECRET))
    first = submit(client, ERASE, "Erase", note="She asked.", receipts=[])
    assert "Continue erasing" in unwrapped(first)

    again = client.get(ERASE)
    assert "Remember that" in again.text
    submit(client, again, "Erase", note="Here too.", also=other.admitted_seq, receipts="on")

    assert (fresh(other).erased, Receipt.objects.get().asked) == (True, {"erased": True})
    assert_verifies(lead.project)


def test_erasing_what_was_erased_meanwhile_says_so(lead, signed_in):
    add(lead, SECRET)
    client = signed_in(lead)
    here, there = as_shown(client.get(ERASE)), as_shown(client.get(ERASE))
    for sent, outcome in [(here, "is erased"), (here, "is erased"), (there, "was already erased")]:
        assert f"Entry 1 {outcome}" in client.post(ERASE, sent, follow=True).text
