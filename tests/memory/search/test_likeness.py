import pytest

from memory import search
from memory.search import Shelf
from tests.memory.search.shelving import HARBOUR, ORCHARD, numbers, shelve

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("known", "typed"),
    [
        (
            "The welcome email goes out 24 hours after signup.",
            "Welcome emails go out after 2 hours",
        ),
        ("The welcome email goes out 24 hours after signup.", "The welcome email"),
        ("Deploys happen on Friday.", "On Fridays we deploy"),
        ("Invoices use EUR", "Invoices use USD"),
        ("Labels are blue", "Labels are green"),
        ("定例会議は火曜日です", "定例会議は水曜日です"),
    ],
)
def test_a_rewording_or_a_changed_value_is_similar(known, typed):
    shelve(known, "The office has a kitchen.")
    assert numbers(search.similar(ORCHARD, typed, limit=5)) == [1]


@pytest.mark.parametrize("typed", ["Mira runs the book club", "The", "", "Billing is in cents"])
def test_sharing_a_word_is_not_enough(typed):
    shelve("Mira maintains the billing app")
    assert search.similar(ORCHARD, typed, limit=5) == []


def test_every_shelf_of_this_project_is_compared():
    shelve("Support closes at 17:00", "Support closes at 18:00")
    shelve("Support closes at 19:00", shelf=Shelf.PENDING)
    shelve("Support closes at 18:00", project=HARBOUR, start=9)
    search.retire(ORCHARD, [2])
    hits = search.similar(ORCHARD, "Support closes at 18:00", limit=5)
    assert [(hit.shelf, hit.number) for hit in hits] == [
        (Shelf.RETIRED, 2),
        (Shelf.CURRENT, 1),
        (Shelf.PENDING, 1),
    ]
