import pytest

from memory.models import Receipt
from tests.memory.gate.test_repeats import DAY, POSSIBLE, SOON, SURE
from tests.review.api.calling import addition, kinds, replacement
from tests.support.acts import add, approve, correct


@pytest.fixture(autouse=True)
def corrected(lead, member):
    approve(lead, correct(member, add(member, DAY), SOON))


def test_a_sure_repeat_is_a_revival_and_a_possible_one_is_warned_of(api):
    sure = api.post("proposals", addition(SURE))
    assert (sure["kind"], sure["replaces"]) == ("replace", [2])
    assert "revival" in kinds(sure["warnings"])
    assert "revival" in kinds(api.post("proposals", replacement([2], f"Note: {SURE}"))["warnings"])
    possible = api.post("proposals", addition(POSSIBLE))
    assert possible["kind"] == "add"
    assert possible["warnings"][0] == {
        "kind": "repeat",
        "detail": "This may repeat retired entry 1. Entry 2 replaced it.",
    }


def test_only_a_sure_repeat_stops_a_release(api):
    reply = api.post("releases", {"text": f"Hello! {SURE}\n\n- {POSSIBLE}"}, 200)
    assert (reply["ok"], reply["problems"]) == (False, [])
    assert reply["repeats"] == [
        {"sentence": SURE, "retired": 1, "now": [2], "sure": True},
        {"sentence": POSSIBLE, "retired": 1, "now": [2], "sure": False},
    ]
    assert "Hello" not in repr(vars(Receipt.objects.get()))
    assert api.post("releases", {"entries": [2], "text": f"{POSSIBLE} {SOON}"}, 200)["ok"]
    assert api.post("releases", {"entries": [2]}, 200)["repeats"] == []


def test_a_draft_is_read_to_its_end(api):
    text = f" {SURE}".rjust(100_000, ".")
    assert not api.post("releases", {"text": text}, 200)["ok"]


@pytest.mark.parametrize(
    ("body", "field"),
    [({}, "entries"), ({"text": "x" * 100_001}, "text"), ({"text": "\0"}, "text")],
)
def test_a_release_needs_entries_or_a_text_within_the_limit(api, body, field):
    assert list(api.post("releases", body, 422)["errors"]) == [field]
