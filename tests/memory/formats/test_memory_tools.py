import json
from datetime import date

import pytest

from memory.errors import Invalid
from memory.formats import files, readers
from memory.formats.records import File

ENTITIES = [
    {"type": "entity", "name": "Mira", "entityType": "person", "observations": ["Leads", "Runs"]},
    {"type": "entity", "name": "Rota", "entityType": "plan", "observations": ["Mira signs it"]},
    {"type": "entity", "name": "Ben", "entityType": "person", "observations": []},
]
RELATIONS = [
    {"type": "relation", "from": "Rota", "to": "Mira", "relationType": "derived_from"},
    {"type": "relation", "from": "Ben", "to": "Mira", "relationType": "works with"},
]


def read(*objects):
    return readers.read([File("memory.json", "\n".join(map(json.dumps, objects)).encode())])


@pytest.mark.parametrize(
    "objects", [ENTITIES + RELATIONS, [{"entities": ENTITIES, "relations": RELATIONS}]]
)
def test_each_observation_is_a_record_about_its_entity_and_the_rest_is_accounted_for(objects):
    reading = read(*objects)
    assert [(r.ref, r.context, r.statement, r.derived_from) for r in reading.records] == [
        ("Mira#1", "Mira", "Leads", ()),
        ("Mira#2", "Mira", "Runs", ()),
        ("Rota#1", "Rota", "Mira signs it", ("Mira#1", "Mira#2")),
    ]
    assert "Ben has no observations" in reading.skipped[0].why
    assert "Ben works with Mira" in reading.skipped[1].why


def test_a_line_that_is_not_part_of_a_graph_is_refused():
    with pytest.raises(Invalid, match=r"memory\.json, line 2"):
        read(ENTITIES[0], {"type": "entity"})


@pytest.mark.parametrize("wrap", [lambda items: {"results": items}, list])
def test_each_mem0_memory_is_a_record_about_its_user(wrap):
    memory = {
        "id": "a1",
        "memory": "Prefers tea",
        "user_id": "mira",
        "actor_id": "ben",
        "created_at": "2025-03-04T10:00:00-08:00",
        "metadata": {"derived_from": "gone", "mood": "calm"},
    }
    (record,) = read(wrap([memory])).records
    assert (record.key, record.statement, record.context) == ("a1", "Prefers tea", "user mira")
    assert (record.author, record.date, record.derived_from) == ("ben", date(2025, 3, 4), ())
    assert "calm" in record.note
    assert "gone" in record.note


@pytest.mark.parametrize(
    ("name", "format", "count"),
    [("mem0-get-all.json", "mem0", 12), ("mcp-memory.jsonl", "mcp-memory", 11)],
)
def test_files_written_by_the_real_tools_are_read(shared_data, name, format, count):
    reading = readers.read(files.from_path(shared_data / "peers" / name))
    assert (reading.format, len(reading.records)) == (format, count)
    assert sum(bool(record.derived_from) for record in reading.records) == 8


GRAPH = {"entities": ENTITIES, "relations": RELATIONS}
AS_TEXT = {"content": [{"type": "text", "text": json.dumps(GRAPH, indent=2)}]}


@pytest.mark.parametrize(
    "reply", [AS_TEXT, {"structuredContent": GRAPH}, {"jsonrpc": "2.0", "id": 1, "result": AS_TEXT}]
)
def test_a_whole_read_graph_reply_is_read(reply):
    assert read(reply).records == read(GRAPH).records


def test_mem0s_other_shapes_give_owner_date_ending_and_successor():
    old = {"id": "a", "memory": "Tea", "userId": "mira", "createdAt": "2025-03-04T10:00:00Z"}
    old |= {"lifecycle_state": "superseded", "replaced_by": "b"}
    new = {"id": "b", "memory": "Coffee", "metadata": {"expirationDate": "2030-01-01"}}
    first, second = read({"results": [old, new]}).records
    assert (first.context, first.date) == ("user mira", date(2025, 3, 4))
    assert (first.status, first.replaced_by) == ("superseded", ("b",))
    assert (second.status, second.ends) == ("current", ("date", "2030-01-01"))


@pytest.mark.parametrize(
    ("count", "page", "notice"),
    [
        (20, {}, "may be cut off"),
        (2, {"count": 9}, "only 2 of 9"),
        (2, {"next": "https://example.org/?page=2"}, "only the first 2"),
    ],
)
def test_a_page_that_is_cut_off_is_noticed(count, page, notice):
    memories = [{"id": str(n), "memory": f"Fact {n}"} for n in range(count)]
    assert notice in read({"results": memories} | page).notice
    assert not read({"results": memories, "count": count, "next": None}).notice
