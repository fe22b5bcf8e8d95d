import csv
import io

import pytest
from django.db import connection

from memory.errors import Forbidden
from memory.formats import files, readers
from memory.models import Entry, Receipt
from memory.models.content import Ending, Source
from memory.reads import entries
from memory.reads.exports.spreadsheets import ALTERED, history_csv, record_csv
from memory.reads.history.archived import HistoryFilters
from tests.memory.reads.history.stories import at, change
from tests.support.acts import add, approve, retraction


def table(lines):
    return list(csv.DictReader(io.StringIO("".join(lines), newline="")))


def test_the_record_exports_every_entry_with_its_state_across_pages(lead, member, monkeypatch):
    monkeypatch.setattr(entries, "STREAM_PAGE", 2)
    blue = add(member, "Labels are blue")
    add(member, "Buy blue ink", premises=[blue.number])
    change(lead, member, blue, "Labels are green")
    assert [
        (row["id"], row["status"], row["replaces"], row["derived_from"], row["marks"])
        for row in table(record_csv(member))
    ] == [
        ("1", "superseded", "", "", ""),
        ("2", "current", "", "1", "suspended"),
        ("3", "current", "1", "", ""),
    ]


def test_a_formula_is_exported_as_text(lead, member):
    approve(lead, retraction(member, add(member, "=1+1"), "@SUM(A1)"))
    assert table(record_csv(member))[0]["statement"] == "'=1+1"
    [row] = table(history_csv(member, HistoryFilters()))
    assert (row["stopped_saying"], row["reason"]) == ("'=1+1", "'@SUM(A1)")


def test_history_exports_the_lines_that_its_filters_select(lead, member):
    with at("2026-03-03"):
        green = change(lead, member, add(member, "Labels are blue"), "Labels are green")
    with at("2026-04-28"):
        change(lead, member, green, "Labels are blue")
        april = HistoryFilters(start=lead.project.today())
    [row] = table(history_csv(member, april))
    assert (
        row.items()
        >= {
            "stopped_saying": "Labels are green",
            "now_saying": "Labels are blue",
            "ended": "2026-04-28T12:00:00+00:00",
            "decided_by": "lena",
            "proposed_by": "mira",
            "labels": "reversal",
        }.items()
    )


def test_an_export_ends_its_transaction_and_leaves_a_receipt_before_a_line_is_read(
    transactional_db, member
):
    add(member, "Use room 4")
    lines = record_csv(member)
    receipt = Receipt.objects.get()
    assert (receipt.kind, receipt.actor, receipt.served) == ("export", member.actor, [1])
    add(member, "Use room 5")
    assert next(lines).startswith("id,statement")
    assert not connection.in_atomic_block
    assert len(list(lines)) == 1


def test_an_altered_entry_is_named_and_its_text_left_out(member):
    add(member, "Use room 4")
    Entry.objects.update(statement="Use room 5")
    [row] = table(record_csv(member))
    assert (row["id"], row["statement"], row["marks"]) == ("1", "", ALTERED)
    assert Receipt.objects.get().account["withheld"] == {"1": "integrity"}


def test_an_assistant_may_not_export(assistant):
    with pytest.raises(Forbidden):
        record_csv(assistant)


def test_the_table_importer_reads_the_export_back(lead, member):
    statement = '-v means "verbose",\nnot version'
    ends = Ending("work", "OPS-142")
    sources = [Source("cli.py"), Source("https://example.com/a,b")]
    with at("2026-03-03"):
        old = add(member, statement, context="CLI", tags=["a", "b"], ends=ends, sources=sources)
    with at("2026-04-28"):
        change(lead, member, old, "-v means version")
    reading = readers.read(files.from_upload("record.csv", "".join(record_csv(member)).encode()))
    first, second = reading.records
    assert reading.ledger == str(member.project.ledger)
    assert not reading.skipped
    assert (first.statement, first.context, first.tags) == (statement, "CLI", ("a", "b"))
    assert first.sources == ("cli.py", "https://example.com/a,b")
    assert (first.status, str(first.ended)) == ("superseded", "2026-04-28")
    assert (second.ends, second.replaces, second.entry) == (("work", "OPS-142"), ("1",), 2)
