import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memory.actions.accept import accept
from memory.actions.assistants import set_may_end
from memory.actions.dismiss import dismiss
from memory.actions.refuse import refuse
from memory.errors import Refusal
from memory.gate.assessment import assess
from memory.models.content import Ending
from tests.review.api.calling import addition, kinds, replacement, row, statements
from tests.support.acts import add, approve, assert_verifies, pending, retraction
from tests.support.pages import submit, unwrapped

OLD = "The welcome email goes out 24 hours after signup."
NEW = "The welcome email goes out 2 hours after signup."


def test_an_assistant_reports_proposes_and_is_then_served_the_successor(api, project, member, lead):
    add(member, OLD)
    check = api.post("entries/1/checks", {"outcome": "differs", "says": "hours=2"})
    filed = api.post("proposals", replacement([1], NEW, check=check["id"]))

    [waiting] = api.get("recall", q="when is the welcome email sent?")["entries"]
    assert waiting["statement"] == OLD
    assert kinds(waiting["marks"]) == ["contradicted", "change_pending"]
    assert NEW not in api.last.text

    approve(lead, row(project, filed))
    answer = api.get("recall", q="welcome email 24 hours")
    assert statements(answer["entries"]) == [NEW]
    assert answer["entries"][0]["sources"] == [{"locator": "docs/notes.md", "excerpt": "hours=2"}]
    assert answer["substitutions"] == [
        {"retired": 1, "how": "superseded", "served": [2], "reason": "it changed"}
    ]
    assert "24 hours" not in api.last.text

    old = api.get("entries/1")
    assert (old["state"], old["statement"], old["replaced_by"]) == ("superseded", OLD, [2])
    assert old["retired"]["proposed_by"] == {"name": "scheduler-bot", "type": "assistant"}
    assert old["retired"]["decided_by"] == {"name": "lena", "type": "person"}
    assert old["citation"].endswith(f"on lena's call. Entry 2 now says: {NEW}")
    assert_verifies(project)


def test_the_same_proposal_five_times_is_one_queue_item(api, project):
    first = api.post("proposals", addition("Invoices use EUR"))
    for _ in range(4):
        assert api.post("proposals", addition("Invoices use EUR"), 200)["id"] == first["id"]
    api.post("proposals", addition("Invoices use USD"))

    assert len(pending(project)) == 2
    assert api.recalled("invoices") == []


def test_adding_what_is_current_points_to_the_entry(api, member):
    add(member, "Invoices use EUR")
    problem = api.post("proposals", addition("invoices use EUR."), 409)
    assert (problem["code"], problem["entry"]) == ("already_current", 1)


def test_retired_words_wait_as_a_revival(api, member, lead):
    approve(lead, retraction(member, add(member, "Deploys happen on Friday.")))

    filed = api.post("proposals", addition("deploys  happen on friday"))

    assert "revival" in kinds(filed["warnings"])
    assert api.recalled("deploys friday") == []


def test_a_proposal_overtaken_by_a_retraction_becomes_a_revival(api, project, member, lead):
    filed = api.post("proposals", addition("Use room 4"))
    assert filed["warnings"] == []
    approve(lead, retraction(member, add(member, "Use room 4")))

    assert kinds(api.get(f"proposals/{filed['id']}")["warnings"]) == ["revival"]
    with pytest.raises(Refusal, match="Tick the box"):
        approve(lead, row(project, filed), note="back again")
    approve(lead, row(project, filed), acknowledged=True, note="back again")
    assert api.get("recall", q="room")["entries"][0]["revives"] == 1


def test_a_merge_is_told_what_it_loses(api, project, member, lead):
    facts = ["We install with pnpm", "Styles use Tailwind v4", *(f"fact {c}" for c in "bcdefghj")]
    ids = [add(member, fact).number for fact in facts]

    filed = api.post("proposals", replacement(ids, "Styles use Tailwind"))

    [loss] = [warning["detail"] for warning in filed["warnings"] if warning["kind"] == "loss"]
    assert "pnpm" in loss
    assert "v4" in loss
    with pytest.raises(Refusal, match="Tick the box"):
        approve(lead, row(project, filed))
    approve(lead, row(project, filed), acknowledged=True, note="fine")
    assert statements(api.get("entries", state="superseded")["items"]) == facts


def test_an_author_reads_why_it_was_refused_and_is_reminded(api, lead):
    filed = api.post("proposals", addition("Invoices use USD"))
    refuse(lead, [filed["id"]], note="We bill in euros")

    [listed] = api.get("proposals", status="refused")["items"]
    assert (listed["note"], listed["decided_by"]["name"]) == ("We bill in euros", "lena")
    assert "refused_before" in kinds(
        api.post("proposals", addition("Invoices use USD"))["warnings"]
    )


def test_an_accepted_proposal_tells_the_present_state_of_its_entry(api, project, member, lead):
    entry = approve(lead, row(project, api.post("proposals", addition("Use room 4"))))
    approve(lead, retraction(member, entry))

    proposal = api.get("proposals/1")
    assert (proposal["status"], proposal["entry"]) == ("accepted", 1)
    assert proposal["entry_state"] == "retracted"


def test_proposals_are_listed_newest_first_a_page_at_a_time(api, member):
    retraction(member, add(member, "Use room 4"))
    for name in ("apples", "pears", "plums"):
        api.post("proposals", addition(f"We grow {name}"))

    first = api.get("proposals", limit=2, mine=True)
    second = api.get("proposals", limit=2, mine=True, cursor=first["next"])

    assert [item["id"] for item in first["items"] + second["items"]] == [4, 3, 2]
    assert second["next"] is None


def test_only_ones_own_pending_proposal_can_be_withdrawn(api, member):
    theirs = retraction(member, add(member, "Use room 4"))
    mine = api.post("proposals", addition("We grow pears"))

    api.post(f"proposals/{theirs.number}/withdraw", expect=403)
    assert api.post(f"proposals/{mine['id']}/withdraw", expect=200)["status"] == "withdrawn"
    api.post(f"proposals/{mine['id']}/withdraw", expect=409)


def test_a_retraction_says_which_fields_it_could_not_keep(api, member):
    add(member, "Use room 4")
    body = {"kind": "retract", "replaces": [1], "reason": "gone", "sources": [{"locator": "map"}]}
    [warning] = api.post("proposals", body)["warnings"]
    assert warning["kind"] == "ignored"
    assert "sources" in warning["detail"]


def test_a_dismissed_report_filed_again_gives_the_leads_reason(api, member, lead):
    add(member, OLD)
    first = api.post("entries/1/checks", {"outcome": "gone"})
    dismiss(lead, first["id"], "It only moved")

    again = api.post("entries/1/checks", {"outcome": "gone"})

    assert (again["id"], again["open"], again["dismissed"]) == (first["id"], False, "It only moved")


def test_a_declared_ending_is_a_proposal_unless_a_lead_granted_it(api, member, lead, assistant):
    add(member, "Freeze the schema", ends=Ending("work", "OPS-142"))
    done = {"kind": "work", "value": "ops-142", "reason": "merged"}

    assert api.post("endings", done, 200) == {"expired": [], "proposals": [1]}
    set_may_end(lead, assistant.actor.number, True)
    assert api.post("endings", done, 200) == {"expired": [1], "proposals": []}


def test_a_reported_conflict_serves_both_sides_and_the_choice_is_logged(api, member):
    add(member, "Deploy from the main branch")
    add(member, "Only tags go to production")
    api.post("conflicts", {"entries": [1, 2], "reason": "which one?"})

    answer = api.get("recall", q="branch", limit=1)

    assert [kinds(entry["marks"]) for entry in answer["entries"]] == [["conflicted"]] * 2
    route = f"receipts/{answer['receipt']}/choices"
    assert api.post(route, {"entry": 2, "reason": "newer"})["entry"] == 2
    api.post(route, {"entry": 3, "reason": "newer"}, 422)


def test_an_episode_is_kept_word_for_word_and_never_recalled(api, project, lead):
    text = "  mira: pears ripen in autumn\r\n"
    episode = api.post("episodes", {"title": "Stand-up", "text": text})
    filed = api.post("proposals", addition("We grow fruit", sources=None, episodes=[episode["id"]]))
    approve(lead, row(project, filed))

    assert api.get("entries/1")["episodes"] == [episode["id"]]
    assert api.get(f"episodes/{episode['id']}")["text"] == text
    assert api.recalled("pears ripen") == []


@pytest.mark.django_db(transaction=True)
def test_of_two_rivals_accepted_at_once_exactly_one_wins(api, project, member, lead, second_lead):
    add(member, "Use room 4")
    rivals = [row(project, api.post("proposals", replacement([1], f"Use room {n}"))) for n in "56"]
    ready = threading.Barrier(2)

    def decide(decider, proposal):
        seen = assess(project, proposal).digest
        ready.wait()
        with contextlib.closing(connection), contextlib.suppress(Refusal):
            accept(decider, proposal.number, seen=seen)

    with ThreadPoolExecutor(2) as leads:
        list(leads.map(decide, (lead, second_lead), rivals))

    outcomes = {item["status"]: item["statement"] for item in api.get("proposals")["items"]}
    assert outcomes.keys() == {"accepted", "outdated"}
    assert api.recalled("room") == [outcomes["accepted"]]
    assert_verifies(project)


def test_a_dismissed_gone_is_reported_again_after_a_match_or_in_new_words(api, lead, member):
    def report(outcome="gone", says=""):
        return api.post("entries/1/checks", {"outcome": outcome, "says": says})["id"]

    add(member, OLD)
    dismiss(lead, report(), "it only moved")
    assert report() == 1

    dismiss(lead, report(says="It is not in the new place either."), "look again")
    assert (report(), report(says="It is not in the new place either")) == (1, 2)

    report("matches")
    assert (report(), report(says="Really.")) == (4, 4)
    assert kinds(api.get("entries/1")["marks"]) == ["source_gone"]


def test_no_context_overlaps_any_and_a_correction_names_the_same_words(
    api, signed_in, lead, member
):
    for context in ("Mail", "Signup"):
        add(member, OLD, context=context)

    assert "Entry 1 already" in api.post("proposals", addition(OLD), expect=409)["detail"]
    assert "same_words" in kinds(api.post("proposals", replacement([1], NEW))["warnings"])
    page = signed_in(lead).get("/p/orchard/proposals/1/")
    assert unwrapped(page).count("has the same words") == 1
    submit(signed_in(lead), page, "Accept", suspend=2)
    assert api.recalled() == [NEW]
