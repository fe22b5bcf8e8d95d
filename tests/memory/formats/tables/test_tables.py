import csv
import io
import json
from collections import Counter
from dataclasses import replace
from datetime import date

import openpyxl
import pytest

from memory.errors import Invalid, TooLarge
from memory.formats import files, readers
from memory.formats.choices import Choices
from memory.formats.records import File
from memory.limits import LIMITS

ROWS = [
    ["id", "statement", "status", "date", "replaces"],
    ["1", 'Invoices say "EUR", not €', "Superseded", "2024-03-04", ""],
    ["2", "Café opens at 9;\nnot on Sundays", "Accepted", "2024-06-25", "1"],
]


def delimited(rows=ROWS, **style):
    buffer = io.StringIO()
    csv.writer(buffer, **style).writerows(rows)
    return buffer.getvalue()


def workbook(*sheets, far_cell=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if far_cell:
        sheet[far_cell] = "x"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def read(data, name="t.csv", **options):
    data = data.encode() if isinstance(data, str) else data
    return readers.read(files.from_upload(name, data), **options)


def content(reading):
    return [replace(record, file="", line=0) for record in reading.records]


def test_every_column_reaches_the_record():
    text = (
        "id,statement,status,date,ended,author,reason,source,subject,kind,tags,ends,derived_from\n"
        'A 1,Old,retracted,2020-01-02,2021-01-02,Mira,Cost,"a.md\nb, c.md",room,Rule,"x, y",,\n'
        "B,New,,,,,,,,,,work: OPS-1,A 1\n"
    )
    old, new = read(text).records
    assert (old.key, old.status, old.author, old.reason) == ("A 1", "retracted", "Mira", "Cost")
    assert (old.date, old.ended) == (date(2020, 1, 2), date(2021, 1, 2))
    assert (old.sources, old.tags) == (("a.md", "b, c.md"), ("x", "y"))
    assert (old.subject, old.kind) == ("room", "rule")
    assert (new.line, new.ends, new.derived_from) == (4, ("work", "OPS-1"), ("A 1",))


OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
VARIANTS = {
    "semicolons.csv": "sep=;\n" + delimited(delimiter=";"),
    "tabs.tsv": delimited(delimiter="\t").encode("utf-16"),
    "windows.csv": delimited().encode("cp1252"),
    "titled.csv": "Decisions\n\n" + delimited([ROWS[0], [], ROWS[1], ["", ""], ROWS[0], ROWS[2]]),
    "spelled.csv": delimited(
        [["#", " Statement ", "STATE", "Date (UTC)", "Supersedes"], *ROWS[1:]]
    ),
    "dates.csv": delimited().replace("2024-03-04", "04/03/24").replace("2024-06-25", "25/06/24"),
    "floats.csv": delimited().replace(",1\r", ",1.0\r"),
    "escaped.csv": delimited(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "no-suffix": delimited(),
    "pasted.csv": "```csv\n" + delimited().replace("Café ", "Cafe\u0301\xa0") + "```\n",
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=2),
    "book.xlsx": workbook(
        [["Read me first"]],
        [["Log"], [], ROWS[0], [1, *ROWS[1][1:3], date(2024, 3, 4)], [2, *ROWS[2][1:4], 1]],
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_reads_the_same_however_it_was_saved(name):
    assert content(read(VARIANTS[name], name)) == content(read(delimited()))


def test_a_table_without_statuses_is_current_and_an_empty_status_is_pending():
    (record,) = read("statement\nUse room 4, not 5\n").records
    assert (record.ref, record.statement, record.status) == ("1", "Use room 4, not 5", "current")
    for text in ("statement,status\nA,\n", '{"statement": "A"}\n{"statement": "B", "status": 1}'):
        assert read(text).records[0].status == "pending"


def test_a_row_that_has_ended_or_was_rejected_is_not_current_for_want_of_a_status_column():
    assert read("statement,outcome\nA,Rejected\n").records[0].status == "refused"
    assert read("statement,ended\nA,2020-01-01\n").records[0].status == "pending"
    assert read("id,statement,superseded by\n1,A,2\n2,B,\n").records[0].status == "superseded"


def test_unquoted_tsv_keeps_its_quotation_marks():
    assert read('id\tstatement\n1\t"Done" means live\n').records[0].statement == '"Done" means live'


@pytest.mark.parametrize(
    ("cell", "ends"),
    [
        ("date: 2027-01-31", ("date", "2027-01-31")),
        ("31 Jan 2027", ("date", "2027-01-31")),
        ("trigger: work: done", ("trigger", "work: done")),
        ("the delay changes", ("trigger", "the delay changes")),
    ],
)
def test_an_ending_is_named_or_bare(cell, ends):
    assert read(f"statement,ends\nA,{cell}\n").records[0].ends == ends


def test_an_ambiguous_date_names_its_line_and_the_option_that_settles_it():
    text = "statement,date\nA,2024-01-01\nB,03/04/2024\n"
    with pytest.raises(Invalid, match=r"t.csv, line 3: '03/04/2024' .* the date order"):
        read(text)
    assert read(text, date_order="mdy").records[1].date == date(2024, 3, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,age\nA,3\n", "line 1: no column is named “statement”"),
        ("statement,Statement\nA,B\n", "line 1: two columns"),
        ("id,statement\n1,A\n1,B\n", "line 3: the id '1' is also used at t.csv, line 2"),
        ("id,statement,replaces\n1,A,7\n", "line 2: it replaces '7', but no row"),
        ("id,statement,derived_from\n1,A,1\n", "line 2: records derive from each other"),
        ("id,statement\n1,A, and B\n", "line 2: the row has 3 cells"),
        ('id,statement\n1,A\n2,"B and', "line 3: a quotation mark is never closed"),
        ("id,statement,status\n1,A,final\n2,B an", "line 3: the last row has 2 of 3 cells"),
        ("statement,date\nA,2023-02-30\n", "line 2: '2023-02-30' in the date column is not a date"),
        ("statement,date\nA,25/12/2024\nB,12/25/2024\n", "line 3: .* not a date in the order dmy"),
        ('{"statement": "A"}\n{"statement": "B', "line 2: the JSON .* is cut off"),
        ('{"statement": "\\ud800"}', "line 1: the JSON holds half of a character"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(text, message):
    with pytest.raises(Invalid, match=f"t.csv, {message}"):
        read(text)


def test_whatever_is_not_read_is_reported():
    reading = read("id,statement,colour,replaces\n1,,red,\n2,B,blue,1\n")
    assert [item.why for item in reading.skipped] == [
        "line 2 has no statement",
        "columns that are not read: colour",
    ]
    assert reading.records[0].replaces == ()
    assert "row 1" in reading.records[0].note


def test_an_overlong_statement_is_kept_whole_as_an_episode():
    text = "It goes on. " * 500 + "End"
    (record,) = read(f"id,statement\n1,{text}\n").records
    assert len(record.statement) <= LIMITS.text
    assert record.episode == text


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(LIMITS, "import_records", 2)
    with pytest.raises(TooLarge, match="line 4: an import holds at most 2 records"):
        read("statement\nA\nB\nC\n")


def test_a_workbook_names_the_row_as_the_spreadsheet_numbers_it():
    data = workbook([[], [], [None, "statement", "date"], [None, "A", "3 of 12"]])
    with pytest.raises(Invalid, match=r"t\.xlsx, line 4"):
        read(data, "t.xlsx")


def test_a_workbook_that_would_fill_the_memory_is_refused():
    with pytest.raises(TooLarge, match="a sheet spans"):
        read(workbook(ROWS, far_cell="ZZ20000"), "t.xlsx")


def test_a_damaged_workbook_is_refused():
    with pytest.raises(Invalid, match=r"t\.xlsx cannot be"):
        read(workbook(ROWS)[:-200], "t.xlsx")


def test_the_peps_keep_their_statuses_and_links(shared_data):
    records = readers.read([File("peps.csv", (shared_data / "peps.csv").read_bytes())]).records
    counts = Counter(record.status for record in records)
    assert counts == {"current": 423, "superseded": 25, "refused": 202, "pending": 86}
    assert next(record for record in records if record.ref == "566").replaces == ("345", "426")


def test_a_title_is_followed_by_its_description_unless_a_column_is_chosen():
    def statement(*column):
        text = "Title,Description,Words\nUse pnpm,It is quicker.,Ours\n"
        return read(text, choices=Choices.parse(column=column)).records[0].statement

    assert statement() == "Use pnpm. It is quicker."
    assert statement("details=") == statement("statement=title") == "Use pnpm"
    assert statement("statement=Words") == "Ours"
    with pytest.raises(Invalid, match="no column is named “Who”"):
        statement("author=Who")


def test_a_sheet_can_be_chosen():
    book = workbook([["statement"], ["First"]], [["statement"], ["Second"]])
    assert read(book, choices=Choices.parse(sheet="sheet2")).records[0].statement == "Second"
    with pytest.raises(Invalid, match=r"no sheet “Log”\. It has: .*Sheet2"):
        read(book, choices=Choices.parse(sheet="Log"))


def test_only_the_rows_of_a_cycle_wait():
    records = read("id,statement,replaces\n1,A,2\n2,B,1\n3,C,4\n4,D,\n").records
    assert [record.status for record in records] == ["pending", "pending", "current", "current"]
