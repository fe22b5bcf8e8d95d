"""A row that does not match the ledger is named, is not shown, and takes no other page down."""

import pytest

from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.actions.report_conflict import report_conflict
from tests.memory.ledger.tampering import sql
from tests.support.acts import add, correct

QUEUE, MINE = "/queue/", "/proposals/"
ENTRY, REVIEW = "/p/orchard/entries/1/", "/p/orchard/proposals/1/"


@pytest.mark.parametrize(
    ("noun", "number", "column", "pages"),
    [
        ("entry", 1, "statement", [QUEUE]),
        ("entry", 3, "statement", [QUEUE, "/p/orchard/conflicts/1/"]),
        ("proposal", 2, "statement", [QUEUE, MINE, ENTRY, REVIEW]),
        ("check", 1, "says", [QUEUE, ENTRY, REVIEW]),
        ("episode", 1, "text", [ENTRY, REVIEW]),
        ("conflict", 1, "reason", [QUEUE]),
    ],
)
def test_an_altered_row_is_withheld(member, signed_in, noun, number, column, pages):
    cited = [record_episode(member, "Call", "We agreed on tea").number]
    entry = add(member, "Tea is at four", episodes=cited)
    report_conflict(member, [add(member, s).number for s in ("Go left", "Go right")], "which?")
    record_check(member, entry.number, "differs", says="Tea is at five")
    correct(member, entry, "Tea is at five", episodes=cited)
    correct(member, entry, "Tea is at six")
    client = signed_in(member)
    assert not any("match the signed ledger" in client.get(page).text for page in pages)

    sql(f"UPDATE memory_{noun} SET {column} = 'Forged' WHERE number = %s", number)

    for page in pages:
        response = client.get(page)
        assert response.status_code == 200, page
        text = " ".join(response.text.split())
        assert "Forged" not in text, page
        assert "match the signed ledger" in text, page
        assert f"{noun} {number}" in text, page
