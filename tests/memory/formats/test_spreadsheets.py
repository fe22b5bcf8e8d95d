import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.formats import readers
from memory.formats.records import File
from memory.formats.spreadsheets import csv_lines


def imported(header, rows):
    return readers.read([File("export.csv", "".join(csv_lines(header, rows)).encode())])


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_a_formula_is_shown_as_text(text):
    assert list(csv.reader(csv_lines(["a"], [[text]]))) == [["a"], ["'" + text]]


def test_a_semicolon_cannot_start_a_new_cell():
    assert list(csv_lines(["a", "b"], [["x;=1", None]]))[1] == '"x;=1",\r\n'


@given(st.text("'=+-@\",;\\\t\n\xa0 aé", min_size=1).map(str.strip).filter(bool))
def test_any_statement_imports_back_exactly(statement):
    reading = imported(["id", "statement", "ledger"], [[1, statement, "L"]])
    assert reading.records[0].statement == statement


def test_an_export_says_which_entries_of_which_ledger_it_holds():
    header = ["id", "statement", "status", "context", "marks", "entry", "ledger"]
    rows = [
        [4, "A", "current", "web/ › CSS", "", 4, "L"],
        [5, "B", "current", "", "suspended", 5, "L"],
    ]
    reading = imported(header, rows)
    assert reading.ledger == "L"
    assert [(r.entry, r.context, r.status) for r in reading.records] == [
        (4, "web/ › CSS", "current"),
        (5, "", "pending"),
    ]
