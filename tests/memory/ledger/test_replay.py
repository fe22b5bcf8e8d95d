import pytest

from memory.models import Alert
from tests.memory.ledger.tampering import sql
from tests.support.acts import add, served


@pytest.mark.parametrize(
    "alteration",
    [
        "UPDATE memory_entry SET statement = 'Labels are red.'",
        "UPDATE memory_event SET signature = reverse(signature) WHERE subject = 'entry:1'",
        "UPDATE memory_event SET envelope = envelope || ' ' WHERE subject = 'entry:1'",
        "UPDATE memory_text SET body = replace(body, 'blue', 'red')",
        "DELETE FROM memory_text WHERE body LIKE '%blue%'",
        "UPDATE memory_event SET subject = 'entry:9' WHERE subject = 'entry:1'",
    ],
)
def test_an_entry_that_was_just_served_is_withheld_once_altered(lead, alteration):
    add(lead, "Labels are blue.")
    assert served(lead) == ["Labels are blue."]

    sql(alteration)

    assert served(lead) == []
    assert Alert.objects.get().entry == 1
