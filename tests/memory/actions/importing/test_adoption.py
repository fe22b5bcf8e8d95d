import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.errors import Invalid
from memory.models import Conflict, Entry, Proposal
from memory.reads.entries import in_force
from tests.support.acts import add, assert_verifies, entry_saying, served
from tests.support.importing import bring, divergences, outcomes


def adopt(lead, text, name="log.csv"):
    report = bring(lead, text, name, adopt=True)
    assert_verifies(lead.project)
    return report


def span(project, statement):
    entry = entry_saying(project, statement)
    return str(entry.since.date()), entry.retired_at and str(entry.retired_at.date())


def test_each_status_has_its_outcome(lead, project):
    statuses = ["accepted", "superseded", "deprecated", "expired", "rejected", "draft", "whatever"]
    rows = "".join(f"Rule {status},{status}\n" for status in statuses)
    report = adopt(lead, f"statement,status\n{rows}Rule in part,partly superseded\n")
    assert outcomes(report) == [
        "current", "superseded", "retracted", "expired", "refused", "pending", "pending", "current",
    ]  # fmt: skip
    assert sorted(served(lead)) == ["Rule accepted", "Rule in part"]
    assert divergences(project) == [("differs", "Rule in part")]
    assert list(Proposal.objects.order_by("pk").values_list("status", "undecided")) == [
        ("refused", False), ("pending", True), ("pending", True),
    ]  # fmt: skip


def test_a_retired_record_ends_as_stated_or_with_its_successor_or_on_no_known_day(lead, project):
    adopt(
        lead,
        "id,statement,status,date,ended,replaces\n"
        "1,Stated,superseded,2020-01-01,2020-06-01,\n"
        "2,Followed,accepted,2020-01-01,,\n"
        "3,Younger,superseded,2023-01-01,,\n"
        "4,Unknown,deprecated,2020-01-01,,\n"
        '5,Heir,accepted,2021-01-01,,"1,2,3"\n'
        "6,Later successor,accepted,2022-01-01,,2\n",
    )
    assert span(project, "Stated") == ("2020-01-01", "2020-06-01")
    assert span(project, "Followed") == ("2020-01-01", "2021-01-01")
    assert span(project, "Younger") == ("2023-01-01", "2023-01-01")
    assert span(project, "Unknown") == ("2020-01-01", None)
    then = in_force(project, project.end_of(datetime.date(2020, 3, 1)))
    assert {entry.statement for entry in then} == {"Stated", "Followed"}
    assert entry_saying(project, "Heir").replaces == [1, 2, 3]


def test_a_record_that_was_never_in_force_replaces_nothing(lead):
    report = adopt(lead, "id,statement,status,replaces\n1,Old,accepted,\n2,Idea,rejected,1\n")
    assert outcomes(report) == ["current", "refused"]
    assert "2 was never in force" in report.rows[0].note


def test_an_ending_date_that_has_passed_has_expired(lead, project):
    report = adopt(lead, "statement,date,ends\nFreeze,2020-01-01,2020-02-01\n")
    assert (outcomes(report), span(project, "Freeze")) == (
        ["expired"],
        ("2020-01-01", "2020-02-01"),
    )


def test_what_derives_from_a_retired_record_is_suspended_at_any_depth(lead):
    adopt(
        lead,
        "id,statement,status,derived_from\n"
        "1,Leaf,accepted,2\n2,Branch,accepted,3\n3,Root,deprecated,\n4,Twig,accepted,5\n5,Sound,accepted,\n",
    )
    assert sorted(served(lead)) == ["Sound", "Twig"]
    assert Entry.objects.get(statement="Twig").premises == [5]


def test_a_shared_subject_is_a_conflict_also_with_what_was_there(lead):
    add(lead, "Use port 80", subject="port")
    adopt(lead, "statement,subject\nUse port 81,Port\n")
    assert Conflict.objects.get().entries == [1, 2]


def test_adoption_retires_no_existing_entry(lead):
    add(lead, "Use MySQL")
    report = adopt(lead, "id,statement,replaces\n1,Use MySQL,\n2,Use Postgres,1\n")
    assert outcomes(report) == ["skipped", "current"]
    assert sorted(served(lead)) == ["Use MySQL", "Use Postgres"]


def test_retired_words_return_only_where_the_source_tells_of_the_reversal(lead):
    report = adopt(
        lead,
        "id,statement,status,replaces\n1,Blue,superseded,\n2,Green,accepted,1\n3,Blue,accepted,2\n"
        "4,Fridays,deprecated,\n5,fridays,accepted,\n",
    )
    assert outcomes(report) == ["superseded", "superseded", "current", "retracted", "pending"]
    assert Entry.objects.get(state="current").revives == 1


def test_the_number_of_queries_does_not_grow_with_the_records(lead):
    def queries(size):
        rows = [f"{n},Rule {n} of {size},accepted,{n - 1 if n % 2 else ''}\n" for n in range(size)]
        text, name = "id,statement,status,replaces\n" + "".join(rows), f"{size}.csv"
        with CaptureQueriesContext(connection) as captured:
            bring(lead, text, name, adopt=True)
            bring(lead, text.replace("Rule", "Law"), name)
        return len(captured)

    queries(2)
    assert queries(200) <= queries(20) + 2


def test_a_cycle_through_two_rows_in_the_same_words_is_refused(lead):
    with pytest.raises(Invalid, match=r"log\.csv, line \d: .* in a cycle"):
        adopt(lead, "id,statement,derived_from\n1,X,2\n2,Y,3\n3,X,\n")
    assert not Entry.objects.exists()
