import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from memory import search
from memory.search import Shelf
from memory.search.blocks import BLOCK_SLOTS
from memory.search.changes import SPAN
from memory.search.locators import normal
from memory.search.models import Embedding, Indexed, Posting
from memory.text.words import words_in
from tests.memory.search.shelving import HARBOUR, ORCHARD, found, shelve

pytestmark = pytest.mark.django_db


def everything_stored():
    return [list(model.objects.order_by("pk").values()) for model in (Indexed, Posting, Embedding)]


def test_adding_a_number_again_replaces_its_words():
    shelve({"statement": "Use room 4", "tags": ["office"]})
    shelve({"statement": "Use room 4", "tags": ["meetings"]})
    assert [found("office"), found("meetings"), found("room")] == [[], [1], [1]]


@pytest.mark.parametrize("shelf", Shelf)
def test_removal_leaves_the_tables_as_if_the_document_had_never_been_there(shelf):
    shelve(*["The password policy"] * 24)
    before = everything_stored()
    secret = {
        "statement": "The password hunterTwo is in ops/vault.txt",
        "context": "ops/, **/*.env › Secrets",
        "subject": "vault password",
        "tags": ["private"],
        "locators": ["/home/mira/notes.md"],
    }
    shelve(secret, shelf=shelf, start=25)
    assert everything_stored() != before
    search.remove(ORCHARD, [25], pending=shelf == Shelf.PENDING)
    assert everything_stored() == before


def test_an_entry_a_proposal_and_another_projects_entry_can_share_a_number():
    shelve("Labels are green")
    shelve("Labels are red", shelf=Shelf.PENDING)
    shelve("Labels are grey", project=HARBOUR)
    search.remove(ORCHARD, [1], pending=True)
    search.remove(HARBOUR, [1])
    assert found("labels", shelves=list(Shelf)) == found("green") == [1]


def test_numbers_that_are_not_indexed_are_passed_over():
    shelve("Labels are green")
    before = everything_stored()
    search.retire(ORCHARD, [7])
    search.remove(ORCHARD, [7])
    search.add(ORCHARD, Shelf.CURRENT, [])
    assert everything_stored() == before


def test_numbers_far_apart_are_all_found():
    starts = [2_000_000_000, 8192, 8191, 0]
    for start in starts:
        shelve("Labels are green", start=start)
    assert found("labels") == starts


def test_a_bulk_add_takes_as_many_queries_as_a_single_one():
    shelve("Statement zero", start=0)
    with CaptureQueriesContext(connection) as single:
        shelve("One statement")
    with CaptureQueriesContext(connection) as bulk:
        shelve(*(f"Statement {n}" for n in range(500)), start=2)
    assert len(bulk) == len(single) > 0


TRICKY = "aAbZ019 -_.':,+#/\\{}*[]\t\n›%会のーßİ½ﬁ\u0301\u2028"
texts = st.text(TRICKY) | st.text(st.characters(exclude_characters="\0", codec="utf-8"))


@given(statement=texts, other=texts)
def test_any_text_finds_itself_and_can_be_removed_without_trace(statement, other):
    shelve({"statement": statement, "context": other, "tags": [other], "locators": [other]})
    assert found(statement) == ([1] if words_in(statement) else [])
    assert search.by_source(ORCHARD, [other], limit=1).total == bool(normal(other))
    search.remove(ORCHARD, [1])
    assert everything_stored() == [[], [], []]


def test_rows_that_are_moved_together_lose_nothing():
    starts = [block * BLOCK_SLOTS for block in range(SPAN + 1)]
    for start in starts:
        shelve("Labels are green", start=start)
        shelve("Labels are green", start=start, project=HARBOUR)
    assert found("green") == starts[::-1]
