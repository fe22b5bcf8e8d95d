import re

import pytest

from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.models import Episode, Receipt
from memory.reads.recall import Question, recall
from review.pages.ledger import erasure
from tests.support.acts import add, assert_verifies, correct, fresh

SECRET = "Ada lives at 12 Mill Lane."
ERASE = "/p/orchard/entries/1/erase/"


def as_shown(response):
    """What a browser would send for the erasure form, untouched."""
    form = response.text.partition('class="erasure"')[2].partition("</form>")[0]
    sent = {}
    for tag in re.findall(r"<input [^>]*>", form):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if attributes["type"] == "hidden" or " checked" in tag:
            default = "" if attributes["type"] == "hidden" else "on"
            sent.setdefault(attributes["name"], []).append(attributes.get("value", default))
    return sent | {"note": "She asked us to."}


def test_the_preview_ticks_every_copy_and_erasing_takes_them_all(lead, assistant, signed_in):
    client, entry = signed_in(lead), add(lead, SECRET)
    other = add(lead, f"Remember that {SECRET}")
    episode = record_episode(lead, "Call", SECRET.upper())
    recall(assistant, Question(SECRET))

    shown = client.get(ERASE)
    done = client.post(ERASE, as_shown(shown), follow=True)

    assert "current: will be retracted" in shown.text
    assert [fresh(row).erased for row in (entry, other, episode)] == [True] * 3
    assert Receipt.objects.get().asked == {"erased": True}
    assert "Entry 1 is erased" in done.text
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

    assert [fresh(row).erased for row in rows] == [True, False, True]
    assert Receipt.objects.get().asked["q"] == "use room 42"

    shown = client.post(ERASE, {"look": "", "phrase": "room 4"})
    [copy] = shown.context["erasure"].copies
    client.post(ERASE, as_shown(shown) | ({"also": copy.seq} if boxes else {"doubtful": "on"}))
    assert fresh(rows[1]).erased
