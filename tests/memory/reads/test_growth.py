"""Much more round an entry makes a recall no larger, and no more work."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions.record_check import record_check
from memory.errors import Invalid, NotFound
from memory.ledger import events
from memory.models import Entry, graph
from memory.permissions import Right
from memory.reads import reading
from memory.reads.recall import MOST_PASSED_OVER, MOST_PINS, Question, recall
from memory.steps.acting import acting
from review.mcp.tools import TOOLS
from tests.support.acts import add, correct
from tests.support.importing import bring


@pytest.fixture
def cost(assistant, monkeypatch):
    """Gives an answer, and what it took: queries, and rows checked against the ledger."""
    checked, problems = [], reading.problems
    monkeypatch.setattr(
        reading, "problems", lambda p, rows: checked.extend(rows) or problems(p, rows)
    )

    def of(*question, **options):
        recall(assistant, Question(*question, **options))  # Fills the caches of keys and names.
        checked.clear()
        with CaptureQueriesContext(connection) as queries:
            answer = recall(assistant, Question(*question, **options))
        return answer, (len(queries), len(checked))

    return of


def adopt(lead, name, header, rows):
    bring(lead, "\n".join([header, *rows]), f"{name}.csv", adopt=True)


def all_pages(caller, **options):
    pages = [recall(caller, Question(**options))]
    while pages[-1].next:
        pages.append(recall(caller, Question(**options, cursor=pages[-1].next)))
    return [[entry.number for entry in page.entries] for page in pages]


def told(caller, **arguments):
    """What an assistant is sent over MCP."""
    tool = TOOLS["recall"]
    asked = tool.takes(**arguments)
    return tool.tell(tool.run(caller, asked), asked)


def test_a_large_conflict_gives_some_sides_their_count_and_a_way_on(lead, assistant, cost):
    for word, count in (("plums", 20), ("pears", 200)):
        adopt(
            lead,
            word,
            "statement,subject",
            (f"Ship {word} in box {n},{word}" for n in range(count)),
        )

    (_, few), (answer, many) = cost("plums", limit=1), cost("pears", limit=1)

    assert few == many
    assert len(answer.entries) == 10
    [mark] = answer.entries[0].marks
    assert len(mark.sides) == 200
    assert " and 18" in mark.detail
    pages = all_pages(assistant, conflict=mark.number, limit=100)
    assert pages == [list(range(21, 121)), list(range(121, 221))]

    text = told(assistant, q="pears", budget=1500)
    assert 2 <= text.count("Ship pears") < 10
    assert f"recall with conflict {mark.number}." in text
    assert len(text) <= 1500
    tight = recall(assistant, Question("pears", budget=30))
    assert tight.entries == []
    assert len(recall(assistant, Question("pears", budget=tight.needs_budget)).entries) == 2
    with pytest.raises(NotFound):
        recall(assistant, Question(conflict=99))
    with pytest.raises(Invalid):
        recall(assistant, Question("pears", conflict=mark.number))


def test_many_reversals_cost_no_more_and_crowd_nothing_out(lead, cost, monkeypatch):
    for word, count in (("plums", 60), ("pears", 300)):
        rows = [f"r{n},Keep {word} {n} days,current,{f'r{n - 1}' * (n > 0)}" for n in range(count)]
        last = f"x,Whoever is on duty in the yard may keep the bruised {word} for the pigs,current,"
        adopt(lead, word, "id,statement,status,replaces", [*rows, last])
    walks, walk = [], graph._walk
    monkeypatch.setattr(graph, "_walk", lambda *asked: walks.append(walk(*asked)) or walks[-1])

    (_, few), (answer, many) = cost("keep plums"), cost("keep pears")

    assert few == many
    assert max(map(len, walks)) <= 300
    assert [entry.statement[:14] for entry in answer.entries] == [
        "Keep pears 299",
        "Whoever is on ",
    ]
    assert len(answer.substitutions) <= MOST_PASSED_OVER + 1
    assert answer.next


def test_many_reports_come_as_the_latest_few_and_a_count(api, member, assistant):
    entry = add(member, "Plums ship on Monday.")
    for n in range(7):
        record_check(member, entry.number, "differs", says=f"Day {n}. " + "So it says. " * 300)
        correct(member, entry, f"Plums ship on day {n}.")

    def marks(**parameters):
        [served] = api.get("recall", q="plums", **parameters)["entries"]
        return served["marks"]

    assert [(mark["id"], mark["of_kind"]) for mark in marks()] == [(n, 7) for n in range(3, 8)] * 2
    latest = marks(budget=500)
    assert [(mark["id"], mark["of_kind"]) for mark in latest] == [(7, 7)] * 2
    assert sum(len(mark["detail"]) for mark in latest) <= 250
    text = told(assistant, q="plums", budget=700)
    assert ("Day 6." in text, text.count("and 6 more"), len(text) <= 700) == (True, 2, True)


def test_pins_are_paged(lead, assistant, cost):
    adopt(lead, "rules", "statement", (f"Rule number {n}" for n in range(110)))
    add(lead, "Plums ship on Monday.")

    def pin(numbers):
        with acting(lead, Right.DECIDE) as act:
            for entry in Entry.objects.numbered(lead.project, numbers):
                act.emit(entry.number, events.EntryCurated(pinned=True))
        return cost("plums")

    (_, few), (answer, many) = pin(range(1, 61)), pin(range(61, 111))

    assert few == many
    assert (len(answer.entries), answer.omitted) == (MOST_PINS + 1, 110 - MOST_PINS)
    assert answer.entries[-1].statement == "Plums ship on Monday."
    assert sorted(n for page in all_pages(assistant, q="plums") for n in page) == [*range(1, 112)]
