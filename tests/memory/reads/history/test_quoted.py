import pytest

from memory.models import Receipt
from memory.reads.entries import list_entries
from memory.reads.history.archived import HistoryFilters, history
from tests.memory.reads.history.stories import change
from tests.support.acts import add, approve, retraction


@pytest.mark.parametrize(
    "read",
    [
        lambda caller: list_entries(caller, state="superseded"),
        lambda caller: history(caller, HistoryFilters(how="superseded")),
    ],
    ids=["list", "history"],
)
def test_a_receipt_names_a_successor_only_if_its_words_were_given(lead, member, assistant, read):
    blue = add(member, "Labels are blue")
    ink, room = add(member, "Buy ink", premises=[blue.number]), add(member, "Use room 4")
    change(lead, member, ink, "Buy more ink")
    quoted = change(lead, member, room, "Use room 5")
    approve(lead, retraction(member, blue))

    read(assistant)

    assert sorted(Receipt.objects.get().served) == [ink.number, room.number, quoted.number]
