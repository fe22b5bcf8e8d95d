import datetime

import pytest
from django.db import connection

from memory import clock
from memory.actions.curate import curate
from memory.actions.erase import erase
from memory.ledger.verify import verify
from memory.models import Receipt
from memory.models.content import Source
from tests.review.api.calling import addition, kinds, row, statements
from tests.support.acts import add, approve, confirm, correct, retraction
from tests.support.importing import bring


def test_an_old_time_finds_only_the_newest_along_a_chain(api, member, lead):
    entry = add(member, "Stand-up is at 09:00")
    for time in ("09:30", "10:00"):
        entry = approve(lead, correct(member, entry, f"Stand-up is at {time}"))

    answer = api.get("recall", q="stand-up at 09:00")

    assert statements(answer["entries"]) == ["Stand-up is at 10:00"]
    assert (1, [3]) in [(swap["retired"], swap["served"]) for swap in answer["substitutions"]]
    lines = api.get("history")["items"]
    assert statements(lines) == ["Stand-up is at 09:30", "Stand-up is at 09:00"]
    assert all(line["citation"].endswith("Stand-up is at 10:00") for line in lines)


def test_two_entries_with_one_subject_are_served_together(api, project, member, lead):
    add(member, "Tag first, then publish", subject="release checklist")
    filed = api.post("proposals", addition("Write the notes", subject="Release checklist"))
    approve(lead, row(project, filed))

    entries = api.get("recall", q="publish", limit=1)["entries"]

    assert statements(entries) == ["Tag first, then publish", "Write the notes"]
    assert [kinds(entry["marks"]) for entry in entries] == [["conflicted"]] * 2
    strict = api.get("recall", q="publish", strict=True)
    assert (strict["entries"], strict["withheld"]) == ([], [{"id": 1, "why": "conflicted"}])


def test_a_small_budget_puts_pins_first_cuts_nothing_and_leads_to_the_rest(api, member, lead):
    texts = [f"Invoice rule {n} applies to everyone." for n in range(300)]
    bring(lead, "".join(f"- {text}\n" for text in texts), adopt=True)
    curate(lead, add(member, "Be kind.").number, pinned=True)

    page = api.get("recall", q="invoice", budget=200, limit=500)

    first = statements(page["entries"])
    assert first[0] == "Be kind."
    assert 150 < sum(map(len, first)) <= 200
    assert page["omitted"] == 301 - len(first)
    seen = first[1:]
    while page["next"]:
        page = api.get("recall", q="invoice", budget=3000, limit=500, cursor=page["next"])
        seen += statements(page["entries"])
    assert sorted(seen) == sorted(texts)


def test_dependents_are_withheld_until_confirmed(api, project, member, lead):
    root = add(member, "The trial lasts 14 days")
    for n, premise in enumerate([1, 1, 1, 2, 2, 3, 5, 6]):
        body = addition(f"Consequence {n} holds", sources=None, derived_from=[premise])
        approve(lead, row(project, api.post("proposals", body)))
    before = api.get("recall", q="consequence")
    assert len(before["entries"]) == 8

    approve(lead, correct(member, root, "The trial lasts 30 days"))

    after = api.get("recall", q="consequence", since=before["head"]["seq"])
    assert "Consequence" not in api.last.text
    assert [withheld["why"] for withheld in after["withheld"]] == ["suspended"] * 8
    assert [change["how"] for change in after["changes"]] == ["suspended"] * 8
    assert statements(api.get("entries")["items"]) == ["The trial lasts 30 days"]
    assert len(api.get("entries", as_of=clock.now().isoformat())["items"]) == 1
    assert kinds(api.get("entries/2")["marks"]) == ["suspended"]
    api.post("proposals", addition("More follows", derived_from=[2]), 409)

    confirm(lead, [2])
    assert {e["id"] for e in api.get("recall", q="consequence")["entries"]} == {2, 5, 6, 8, 9}


@pytest.mark.parametrize(
    ("retracted", "tampering"),
    [
        (False, "statement = 'Use room 5'"),
        (True, "state = 'current'"),
        (True, "state = 'current', retired_at = NULL, decided_by_id = NULL, stopped_seq = NULL"),
    ],
)
def test_a_row_changed_with_sql_is_served_nowhere(api, project, member, lead, retracted, tampering):
    entry = add(member, "Use room 4")
    if retracted:
        approve(lead, retraction(member, entry))
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE memory_entry SET {tampering}")

    answer = api.get("recall", q="room")

    assert (answer["entries"], answer["withheld"]) == ([], [{"id": 1, "why": "integrity"}])
    assert api.get("entries", state="all")["items"] == []
    assert api.get("entries/1", 409)["code"] == "integrity"
    assert "room" not in api.client.get(f"{api.root}agents-md").text
    assert not api.post("releases", {"entries": [1]}, 200)["ok"]
    assert [alert.entry for alert in project.alerts.all()] == [1]
    assert "entry 1" in verify(project).problem.lower()


@pytest.mark.parametrize("spelling", ["jobs/mail.py", "./jobs/mail.py", r"jobs\mail.py:12"])
def test_a_path_finds_its_entries_however_it_is_spelled(api, member, spelling):
    add(member, "Mail goes out hourly", sources=[Source("jobs/mail.py")])
    add(member, "Invoices use EUR")
    add(member, "Logs rotate daily", sources=[Source("ops/logs.conf")])

    assert set(api.recalled(source=[spelling, "ops/logs.conf"])) == {
        "Mail goes out hourly",
        "Logs rotate daily",
    }


def test_a_read_as_of_a_past_day_gives_what_was_said_with_its_present_state(api, member, lead):
    today = clock.now().date()
    with clock.stopped_at(clock.now() + datetime.timedelta(days=1)):
        entry = add(member, "Support closes at 17:00")
    with clock.stopped_at(clock.now() + datetime.timedelta(days=3)):
        approve(lead, retraction(member, entry))

    def states(as_of):
        return [item["state"] for item in api.get("entries", as_of=as_of)["items"]]

    days = [today + datetime.timedelta(days=n) for n in range(4)]
    assert [states(day) for day in days] == [[], ["retracted"], ["retracted"], []]
    assert states(f"{days[2]}T12:00:00 02:00") == ["retracted"]
    assert len(api.get("history", person="lena", **{"from": days[3]})["items"]) == 1
    assert api.get("history", to=days[2])["items"] == []


def test_entries_are_listed_a_page_at_a_time(api, member):
    for name in ("apples", "pears", "plums"):
        add(member, f"We grow {name}")

    first = api.get("entries", limit=2, cursor="")
    second = api.get("entries", limit=2, cursor=first["next"])

    assert [item["id"] for item in first["items"] + second["items"]] == [1, 2, 3]
    assert second["next"] is None
    assert api.get("recall", 422, cursor=first["next"])["code"] == "bad_cursor"


def test_a_release_names_the_cause_of_each_problem_and_is_a_receipt(api, member, lead):
    _, gone, old = (add(member, f"We grow {name}") for name in ("apples", "pears", "plums"))
    api.post(f"entries/{gone.number}/checks", {"outcome": "gone"})
    approve(lead, correct(member, old, "We grow figs"))

    answer = api.post("releases", {"entries": [1, 2, 3, 99]}, 200)

    assert not answer["ok"]
    assert [(problem["id"], problem["why"]) for problem in answer["problems"]] == [
        (2, "source_gone"),
        (3, "superseded"),
        (99, "unknown"),
    ]
    assert answer["head"] == api.get("head")
    assert Receipt.objects.get(pk=answer["receipt"]).served == [1]
    assert api.post("releases", {"entries": [1, 4]}, 200)["ok"]


def test_an_erased_statement_is_null_wherever_it_was(api, project, lead):
    approve(lead, row(project, api.post("proposals", addition("Ben lives at 4 Elm Road"))))
    erase(lead, "entry", 1, "personal data", seen=api.get("head")["seq"])

    assert api.get("entries/1")["statement"] is None
    assert api.get("proposals/1")["statement"] is None
    for route in ("recall", "history", "proposals", "entries/1"):
        api.get(route)
        assert "Elm" not in api.last.text
