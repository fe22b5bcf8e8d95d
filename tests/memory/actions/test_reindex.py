import io

from django.core.management import call_command

from memory.actions import reindex
from memory.ledger import indexing
from memory.search.models import Embedding, Indexed, Posting
from review.installation import schema
from tests.support.acts import add, approve, correct, served
from tests.support.importing import head


def index(project):
    tables = (Indexed, Posting, Embedding)
    return [list(t.objects.filter(project_id=project.pk).order_by("pk").values()) for t in tables]


def test_a_damaged_index_is_built_again_as_the_writes_had_left_it(lead, member, monkeypatch):
    monkeypatch.setattr(indexing, "AT_ONCE", 2)
    project = lead.project
    room, lunch = (add(lead, said) for said in ("Use room 4.", "Lunch is at noon."))
    approve(lead, correct(member, room, "Use room 5."))
    correct(member, lunch, "Lunch is at one.")
    Embedding.objects.update(model=7, vector=[0.5])
    before, seq = index(project), head(project)
    Posting.objects.filter(term="room").delete()
    Indexed.objects.filter(slot=lunch.number).update(words=" tea ")
    Embedding.objects.create(project_id=project.pk, slot=99, text="Nobody said this.")
    assert served(lead, "room") == []

    call_command("reindex", stdout=(out := io.StringIO()))

    assert out.getvalue() == "orchard: 4 in the index.\n"
    assert (index(project), head(project)) == (before, seq)


def test_an_upgrade_builds_only_an_index_of_another_version_again(lead, outsider):
    add(lead, "Laptops come from IT.")
    add(outsider, "Boats come from the yard.")
    Indexed.objects.filter(project_id=lead.project.pk).update(version=1, spellings="")
    Posting.objects.filter(term="IT").delete()
    assert reindex.outdated() == [lead.project]

    schema.bring_up_to_date()

    assert (reindex.outdated(), served(lead, "contact IT")) == ([], ["Laptops come from IT."])
