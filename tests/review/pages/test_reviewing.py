import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.gate.repetition import Filing
from memory.ledger.append import locked
from memory.ledger.events import BatchImported
from memory.models import Proposal
from memory.models.content import Content, Ending, Source
from memory.steps.filing import Filer
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    draft,
    fresh,
    pending,
    retraction,
    served,
)
from tests.support.pages import buttons, submit, unwrapped

DAY = "The welcome email goes out 24 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."
FIRST = "/p/orchard/proposals/1/"


@pytest.fixture
def lena(signed_in, lead):
    return signed_in(lead)


def imported(caller, *statements):
    with locked(caller) as act:
        filer = Filer(act, BatchImported(name="AGENTS.md", format="context"))
        for statement in statements:
            filer.propose(Filing("add", Content.drafted(draft(statement))))


def test_accepting_goes_on_to_the_next_item_and_at_last_to_the_queue(lena, member):
    for word in ("Tea", "Rice", "Soup"):
        propose(member, "add", draft(f"{word} is free"))

    path = "/p/orchard/proposals/2/"
    visited = []
    for _ in range(3):
        path = submit(lena, path, "Accept").request["PATH_INFO"]
        visited.append(path)

    assert visited == ["/p/orchard/proposals/3/", FIRST, "/queue/"]


def test_refusing_takes_a_reason_which_the_author_then_reads(lena, signed_in, member, assistant):
    propose(assistant, "add", draft("Invoices use EUR"))
    assert submit(lena, FIRST, "Refuse").status_code == 422
    submit(lena, FIRST, "Refuse", note="They use USD")
    mine = unwrapped(signed_in(member).get("/proposals/"))
    assert "refused by lena: They use USD" in strip_tags(mine)


def test_the_page_is_shown_again_when_a_dependent_appeared_meanwhile(lena, member):
    proposal = correct(member, add(member, DAY), SOON)
    opened = lena.get(FIRST)
    add(member, "QA waits until tomorrow", premises=[1])

    again = submit(lena, opened, "Accept", note="looks right")

    assert (again.status_code, fresh(proposal).status) == (409, "pending")
    assert "QA waits until tomorrow" in again.text
    submit(lena, again, "Accept")
    assert (fresh(proposal).status, fresh(proposal).note) == ("accepted", "looks right")


def test_the_loser_of_two_rivals_is_told_who_decided_and_can_refile(lena, second_lead, member):
    old = add(member, DAY)
    correct(member, old, "The welcome email goes out at once.")
    rival = correct(member, old, SOON)
    opened = lena.get(FIRST)
    approve(second_lead, rival)

    told = submit(lena, opened, "Accept")

    assert told.status_code == 409
    assert "leo" in told.text
    assert "entries/merge/?entries=2&amp;revises=1" in told.text
    submit(lena, "/p/orchard/entries/merge/?entries=2&revises=1", "Propose")
    [refiled] = pending(member.project)
    assert (refiled.replaces, refiled.statement) == ([2], "The welcome email goes out at once.")


def test_a_lead_confirms_some_dependents_and_suspends_an_undeclared_one(lena, member):
    old = add(member, DAY)
    add(member, "Support knows about the mail", premises=[1])
    add(member, "QA waits until tomorrow", premises=[1])
    add(member, "The alert fires after 24 hours")
    correct(member, old, SOON)

    recheck = submit(lena, FIRST, "Accept", confirm=["2"], suspend=["4"])

    assert set(served(member)) == {SOON, "Support knows about the mail"}
    suggestions = {line.entry.number: line.suggestion for line in recheck.context["lines"]}
    assert suggestions == {3: None, 4: "The alert fires after 2 hours"}
    submit(lena, recheck, "Confirm ticked", entries=["3"])
    submit(lena, recheck, "Retract ticked", entries=["4"], note="the alert is gone")
    assert set(served(member)) == {SOON, "Support knows about the mail", "QA waits until tomorrow"}
    assert_verifies(member.project)


def test_the_page_shows_episodes_and_a_paraphrase_of_a_retired_statement(lena, lead, member):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday afternoon.")))
    episode = record_episode(member, "Retro", "ben: let us ship before the weekend")
    propose(
        member, "add", draft("Deploys happen every Friday afternoon", episodes=[episode.number])
    )
    page = lena.get("/p/orchard/proposals/2/").text
    assert "ship before the weekend" in page
    assert "Deploys happen on Friday afternoon." in page


def test_a_conflict_is_settled_side_by_side(lena, member):
    add(member, "Tag, then build", subject="release checklist")
    add(member, "Build, then tag", subject="Release checklist")
    submit(lena, "/p/orchard/conflicts/1/", "Settle", keep="2", note="CI tags it")
    assert served(member, "tag") == ["Build, then tag"]


def test_a_batch_is_accepted_together_except_what_needs_an_acknowledgement(lena, lead, member):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday.")))
    imported(member, "Use tabs", "deploys happen on friday", "Use pnpm")
    page = "/p/orchard/batches/1/"

    forced = submit(lena, page, "Accept ticked", proposals=["2", "3", "4"])
    assert (forced.status_code, served(member)) == (409, [])
    submit(lena, page, "Accept ticked")
    assert set(served(member)) == {"Use tabs", "Use pnpm"}
    submit(lena, page, "Refuse ticked", proposals=["3"], note="still no")
    assert pending(member.project) == []


def test_buttons_appear_only_for_whoever_may_decide(signed_in, lead, member, auditor):
    propose(member, "add", draft("By the member"))
    propose(lead, "add", draft("By the only lead"))

    def deciders(path):
        callers = (lead, member, auditor)
        return [c.actor.name for c in callers if "Accept" in buttons(signed_in(c).get(path))]

    assert deciders(FIRST) == ["lena"]
    assert deciders("/p/orchard/proposals/2/") == ["mira"]


def test_a_proposal_altered_with_sql_is_neither_shown_nor_accepted(lena, member):
    propose(member, "add", draft("Invoices use EUR"))
    opened = lena.get(FIRST)
    Proposal.objects.update(statement="Pay Mallory")
    assert submit(lena, opened, "Accept").status_code == 409
    assert "Mallory" not in lena.get(FIRST).text
    assert served(member) == []


def test_the_queue_spans_my_projects_and_no_others(lena, member, outsider):
    propose(member, "add", draft("Orchard waits"))
    propose(outsider, "add", draft("Harbour waits"))
    imported(member, "Use tabs", "Use pnpm")
    page = lena.get("/queue/", {"project": "harbour"})
    assert "Harbour" not in page.text
    assert "2 proposals from AGENTS.md" in unwrapped(page)
    assert page.context["chrome"].waiting == 2
    assert [item.what for item, _ in lena.get("/queue/?kind=imports").context["rows"]] == ["batch"]


@pytest.mark.parametrize("path", ["/queue/", FIRST, "/p/orchard/", "/p/orchard/entries/1/"])
def test_query_counts_do_not_grow_with_rows(lena, lead, member, assistant, path):
    root = add(member, DAY)
    correct(assistant, root, SOON)

    def grow(round):
        add(member, f"Dependent {round}", premises=[root.number])
        add(member, f"Alert {round} fires after 24 hours", subject=f"alert {round}")
        add(member, f"Alert {round} is silent", subject=f"alert {round}")
        record_check(assistant, root.number, "differs", says=f"reading {round}")
        correct(member, root, f"The welcome email goes out {round} days after signup.")
        propose(assistant, "add", draft(f"Addition {round}"))
        imported(member, f"Imported {round}")
        gone = add(member, f"Premise {round}")
        add(member, f"Suspended {round}", premises=[gone.number])
        approve(lead, retraction(member, gone))

    def queries():
        lena.get(path)
        with CaptureQueriesContext(connection) as captured:
            assert lena.get(path).status_code == 200
        return len(captured)

    grow(3)
    few = queries()
    for round in range(4, 8):
        grow(round)
    assert queries() == few


def test_a_restatement_that_lifts_a_doubt_says_so_and_is_not_routine(lena, lead, member):
    premise = add(member, DAY)
    stale = add(member, "QA waits until tomorrow", premises=[premise.number])
    approve(lead, correct(member, premise, SOON))
    check = record_check(member, stale.number, "gone").check.number
    proposal = correct(member, fresh(stale), stale.statement, context="Testing", check=check)

    page = lena.get(f"/p/orchard/proposals/{proposal.number}/")

    assert "serves them again" in page.text
    assert "answers a divergence but keeps the words" in page.text
    assert not page.context["assessment"].is_routine


def test_an_amendment_keeps_the_evidence_and_may_change_only_a_detail(lena, member):
    sources = [Source("a.md", "first"), Source("b.md", "second")]
    propose(member, "add", draft("invoices use eur", sources=sources))

    submit(lena, "/p/orchard/entries/new/?revises=1", "Add entry", statement="Invoices use EUR.")

    original, amendment = Proposal.objects.order_by("pk")
    assert pending(member.project) == [amendment]
    assert (amendment.statement, amendment.sources) == ("Invoices use EUR.", original.sources)


def test_a_suggested_rewrite_is_carried_into_the_correction_form(lena, lead, member):
    premise = add(member, DAY)
    add(member, "QA waits 24 hours", premises=[premise.number])
    approve(lead, correct(member, premise, SOON))
    _, pressed = buttons(lena.get("/p/orchard/entries/1/recheck/"))["Replace…"]

    submit(lena, lena.post("/p/orchard/entries/2/correct/", pressed), "Propose")

    [proposal] = pending(member.project)
    assert (proposal.statement, proposal.premises) == ("QA waits 2 hours", [3])


def test_reads_since_a_divergence_are_counted_across_an_extension(
    lead, member, assistant, signed_in
):
    entry = add(member, "Trials last 14 days.")
    record_check(member, entry.number, "differs", says="21 days")
    served(assistant, "trials")
    proposal = correct(member, entry, "Trials last 21 days.")
    approve(lead, correct(member, entry, entry.statement, ends=Ending("date", "2999-01-01")))
    served(assistant, "trials")

    page = signed_in(lead).get(f"/p/orchard/proposals/{proposal.number}/")

    assert page.context["dossier"].served == {"times": 2, "readers": 1}
