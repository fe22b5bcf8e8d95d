import re
from dataclasses import fields
from pathlib import Path

import pytest

from memory.chain.checker import NEVER_ERASED, ROOT_EVENTS
from memory.ledger import events
from memory.ledger.projection import Erasing, Payload
from memory.ledger.verify import verify
from memory.models import Entry
from memory.permissions import Right
from memory.steps.acting import acting
from tests.support.acts import add, assert_verifies

CHECKOUT = Path(__file__).parents[3]


@pytest.fixture
def registry():
    """Forgets the types that a test registers."""
    known = dict(events.TYPES)
    yield
    events.TYPES.clear()
    events.TYPES.update(known)


def test_a_misspelt_or_missing_member_is_refused_before_anything_is_signed():
    with pytest.raises(TypeError, match="pined"):
        events.EntryCurated(pined=True)
    with pytest.raises(TypeError, match="cause"):
        events.EntrySuspended()


def test_free_text_stays_out_of_the_envelope():
    data, text = events.EntryRetired(state="retracted", reason="Ann left", restated=False).parts()

    assert (data, text) == ({"state": "retracted"}, {"reason": "Ann left"})


def test_text_has_a_default_because_it_can_be_erased():
    for payload in events.TYPES.values():
        texts = [field for field in fields(payload) if payload.HOLDS.get(field.name) == "text"]
        assert all(field.default in ("", (), None) for field in texts), payload


def test_the_offline_checker_agrees_with_the_registry():
    assert set(events.types_erasing(Erasing.NEVER)) == NEVER_ERASED
    assert events.TYPES.keys() >= ROOT_EVENTS


def test_templates_name_only_types_that_exist():
    nouns = "|".join({name.partition(".")[0] for name in events.TYPES})
    templates = "".join(path.read_text() for path in (CHECKOUT / "templates").rglob("*.html"))

    assert events.TYPES.keys() >= set(re.findall(rf'"((?:{nouns})\.[a-z]+)"', templates))


def test_a_new_type_needs_only_its_entry(registry, lead, signed_in):
    class EntryStarred(Payload, type="entry.starred"):
        WORDING = "{who} starred {it}, as {like} is"
        like: events.Entry
        why: events.Text = ""

        def changes(self, event):
            return event.update(Entry, pinned=True)

    one, other = add(lead, "Tea is at four."), add(lead, "Lunch is at noon.")
    with acting(lead, Right.DECIDE) as act:
        act.emit(one.number, EntryStarred(like=other.number, why="It matters."))

    assert list(Entry.objects.filter(pinned=True)) == [one]
    assert_verifies(lead.project)
    page = re.sub("<[^>]*>", "", signed_in(lead).get("/p/orchard/ledger/").text)
    assert "lena starred entry 1, as entry 2 is." in page

    del events.TYPES["entry.starred"]
    assert "not of a kind that this release knows" in verify(lead.project).problem
