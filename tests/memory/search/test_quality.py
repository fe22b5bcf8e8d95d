import pytest

from memory import search
from tests.benchmarks.quality import dataset
from tests.memory.search.shelving import ORCHARD, found


@pytest.mark.django_db
def test_questions_in_a_real_entrys_own_terms_find_it_among_the_first_five(shared_data):
    documents, questions = dataset.load(shared_data)
    search.add(ORCHARD, search.Shelf.CURRENT, documents)
    asked = [q for q in questions if q.kind == "direct" and not q.held_out]
    missed = [q.text for q in asked if not q.answers.intersection(found(q.text, limit=5))]
    assert len(missed) <= len(asked) // 20, missed
