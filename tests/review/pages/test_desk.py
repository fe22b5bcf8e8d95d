"""What each kind of item shows in the frame, and what its form does without JavaScript."""

import pytest

from memory.actions.comment import comment
from memory.actions.dismiss import dismiss_together
from memory.actions.projects import change_project
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.report_conflict import report_conflict
from memory.actions.resolve_conflict import resolve_conflict
from memory.models.content import Ending
from tests.memory.ledger.tampering import sql
from tests.support.acts import (
    add,
    approve,
    correct,
    draft,
    entry_saying,
    pending,
    retraction,
    served,
)
from tests.support.importing import asked, bring, bring_folder, divergences
from tests.support.pages import buttons, submit, unwrapped
from tests.support.repositories import Checkout
from tests.support.scanning import finding, scanned
from tests.support.syncing import rules, sync, syncer

DAY = "The welcome email goes out 24 hours after signup."
TYPO = "The welcom email goes out 2 hours after signup."
SOON = "The welcome email goes out 2 hours after signup."
AT = "/p/orchard/"


@pytest.fixture
def lena(signed_in, lead):
    return signed_in(lead)


@pytest.mark.parametrize("policy", ["standard", "independent"])
def test_history_and_the_author_see_an_edit(lead, second_lead, api, signed_in, member, policy):
    correct(member, add(member, DAY), TYPO)
    change_project(lead, policy=policy)

    submit(signed_in(lead), f"{AT}proposals/1/", "Accept", statement=SOON)
    for revision in pending(lead.project):
        approve(second_lead, revision)

    mira = signed_in(member)
    assert "lena edited</strong> what mira had" in unwrapped(mira.get(f"{AT}history/"))
    for path in "history/", "proposals/1/":
        assert "<del>welcom</del><ins>welcome</ins>" in mira.get(AT + path).text
    told = {"standard": "with an edit by lena", "independent": "Edited as proposal 2"}
    assert told[policy] in unwrapped(mira.get("/proposals/"))
    assert api.get("proposals/1")["edited"] == (policy == "standard")


def test_a_refused_edit_is_kept_and_the_page_shows_what_it_would_do(lena, lead, member):
    approve(lead, retraction(member, add(member, DAY)))
    propose(member, "add", draft("Tea is free"))

    emptied = submit(lena, f"{AT}proposals/2/", "Accept", statement="")
    again = submit(lena, emptied, "Accept", statement=DAY)

    assert (emptied.status_code, again.status_code, "Reversal." in again.text) == (422, 409, True)
    submit(lena, again, "Accept", acknowledge="on", note="it is back")
    assert served(member) == [DAY]


def test_each_affected_entry_has_one_choice(lena, member):
    old = add(member, DAY)
    add(member, "Support knows about the mail", premises=[1])
    add(member, "QA waits 24 hours", premises=[1])
    add(member, "The alert fires after 24 hours")
    add(member, "Someone is on call", premises=[4])
    correct(member, old, SOON)

    page = lena.get(f"{AT}proposals/1/")

    offered = {each.field: [o.label for o in each.options] for each in page.context["asked"]}
    three = ["Still holds", "Suspend", "Take the rewrite"]
    assert offered == {"choice-1-2": three[:2], "choice-1-3": three, "choice-1-4": three}
    assert "Someone is on call" in page.text
    chosen = {"choice-1-2": "confirm", "choice-1-3": "rewrite", "choice-1-4": "suspend"}
    recheck = submit(lena, page, "Accept", **chosen)
    assert set(served(member)) == {SOON, "Support knows about the mail", "QA waits 2 hours"}
    submit(lena, submit(lena, recheck, "Take the rewrite"), "Confirm ticked")
    assert {"The alert fires after 2 hours", "Someone is on call"} <= set(served(member))


def test_a_batch_is_grouped_by_file_and_has_the_same_choices(lena, lead, member):
    kept = ["Use tabs.", "Be kind."]
    web = ["Write tests first.", "Lint with flake8.", "Keep it small.", "Ship daily.", "Smile."]
    bring_folder(lead, {"AGENTS.md": rules(*kept), "web/AGENTS.md": rules(*web)}, adopt=True)
    undeclared = add(member, "Silence flake8 with noqa.")
    web[1], web[3] = "Lint with ruff.", "Never log a password."
    files = {"AGENTS.md": rules(*kept, "Use pnpm."), "web/AGENTS.md": rules("Read it all.", *web)}
    address = f"{AT}batches/{bring_folder(member, files).batch}/"
    number = {proposal.statement: proposal.number for proposal in pending(lead.project)}

    page = lena.get(address)

    assert [
        (f, [r.line.proposal.statement for r in rows]) for f, rows in page.context["files"]
    ] == [
        ("web/AGENTS.md", [web[3], web[1], "Read it all."]),
        ("AGENTS.md", ["Use pnpm."]),
    ]
    chosen = {f"choice-{number[web[1]]}-{undeclared.number}": "suspend"}
    submit(lena, page, "Accept ticked", keeping_old=number[web[3]], note="fine by me", **chosen)
    now = set(served(member, limit=50))
    assert {"Ship daily.", *web} <= now
    assert not {"Lint with flake8.", undeclared.statement} & now
    assert "fine by me" in lena.get(address).text


def test_a_replacement_shows_under_both_commits_and_findings_follow(lena, member, assistant):
    both, other = add(member, "Run `a.sh` and `b.sh`."), add(member, "Read `c.md`.")
    moved = [finding(both, "a.sh", "x.sh"), finding(both, "b.sh", "y.sh", commit="b")]
    scanned(assistant, {both: moved, other: [finding(other, "c.md", commit="b")]})

    for batch in (1, 2):
        [line] = lena.get(f"{AT}batches/{batch}/").context["lines"]
        assert line.proposal.statement == "Run `x.sh` and `y.sh`."
    rows = lena.get("/queue/").context["rows"]
    assert [item.findings[0][1] for item, _ in rows] == [line.proposal] * 2
    for listing in lena.get("/queue/"), lena.get(f"{AT}batches/2/"):
        assert f'href="{AT}entries/2/divergence/"' in listing.text
        assert '<del><code class="raw">c.md</code></del>' in listing.text
    assert "as git claims</span>:" in lena.get(f"{AT}proposals/1/").text

    finding_left = submit(lena, f"{AT}batches/2/", "Accept ticked")
    assert finding_left.request["PATH_INFO"] == f"{AT}entries/2/divergence/"
    submit(lena, finding_left, "Propose to retract")
    assert asked(member.project) == [("retract", [other.statement], "")]


def test_a_batch_shows_what_was_said_of_a_line_and_leaves_it_unticked(lena, lead, member):
    bring(member, rules("Use tabs.", "Never deploy at night."))
    comment(lead, "proposal", 2, "Not even hotfixes?", asks=True)
    assert "Not even hotfixes?" in lena.get(f"{AT}batches/1/").text
    comment(member, "proposal", 2, "That line is wrong.")
    page = lena.get(f"{AT}batches/1/")

    assert "That line is wrong." in page.text
    assert "That line is wrong." in lena.get("/queue/").text
    submit(lena, page, "Accept ticked")
    assert served(member) == ["Use tabs."]


def test_a_stale_batch_accepts_nothing_over_a_comment(lena, member):
    bring(member, rules("Use tabs.", "Never deploy at night."))
    stale = lena.get(f"{AT}batches/1/")
    comment(member, "proposal", 2, "That line is wrong.")
    assert submit(lena, stale, "Refuse ticked", note="No.").status_code == 409
    refused = submit(lena, stale, "Accept ticked")
    assert (refused.status_code, served(member)) == (409, [])
    submit(lena, refused, "Accept ticked")
    assert served(member) == ["Use tabs."]


def test_a_scans_findings_are_gone_through_past_a_question(lena, second_lead, member, assistant):
    olds = [add(member, f"Read `{name}.md`.") for name in "abc"]
    scanned(
        assistant,
        {old: [finding(old, f"{name}.md")] for old, name in zip(olds, "abc", strict=True)},
    )

    def own_turn():
        return lena.get("/queue/").context["mine"]

    first = lena.get(f"{AT}entries/1/divergence/?kind=scans")
    page = submit(lena, first, "Ask for changes", text="Did it move?")
    assert page.request["PATH_INFO"] == f"{AT}entries/2/divergence/"
    assert f"{AT}entries/2/divergence/?kind=scans" in lena.get(f"{AT}batches/1/?kind=scans").text
    page = submit(lena, page, "Propose to retract")
    assert page.request["QUERY_STRING"] == "kind=scans"
    submit(lena, page, "Propose to retract")
    assert own_turn() == 0
    submit(lena, submit(lena, first.request["PATH_INFO"], "Stop waiting"), "Propose to retract")
    assert own_turn() == 0


def test_a_scans_replacement_stands_under_the_file_of_a_reviewed_rule(
    lena, lead, member, assistant
):
    bring(member, rules("Run `a.sh` first."))
    old = approve(lead, pending(lead.project)[0])
    scanned(assistant, {old: [finding(old, "a.sh", "b.sh")]})
    assert [file for file, _ in lena.get(f"{AT}batches/2/").context["files"]] == ["AGENTS.md"]


def test_a_question_is_no_longer_open_once_its_proposal_is_decided(lead, api, assistant):
    proposal = propose(assistant, "add", draft(DAY)).proposal
    comment(lead, "proposal", 1, "Says who?", asks=True)
    assert api.get("proposals/1")["comments"][0]["open"]
    approve(lead, proposal)
    assert not api.get("proposals/1")["comments"][0]["open"]


def test_an_edit_that_comes_too_late_is_shown_to_its_writer(lena, member):
    propose(member, "add", draft(TYPO))
    page = lena.get(f"{AT}proposals/1/")
    propose(member, "add", draft(DAY), revises=1)
    assert SOON in submit(lena, page, "Accept", statement=SOON).text
    assert "were not used" not in submit(lena, page, "Accept").text


def test_next_ignores_a_filter_that_another_tab_chose(lena, member):
    for statement in DAY, "Tea is free.":
        propose(member, "add", draft(statement))
    page = lena.get(f"{AT}proposals/1/")
    lena.get("/queue/?kind=conflicts")
    assert submit(lena, page, "Accept").request["PATH_INFO"] == f"{AT}proposals/2/"


def test_an_edit_for_another_lead_says_that_choices_are_theirs(lena, lead, second_lead, member):
    old = add(member, DAY)
    add(member, "The reminder follows.", premises=[old.number])
    correct(member, old, TYPO)
    change_project(lead, policy="independent")
    chosen = {"statement": SOON, "choice-1-2": "confirm"}
    assert "were not kept" in submit(lena, f"{AT}proposals/1/", "Accept", **chosen).text


def test_every_item_names_the_author_of_a_synced_rule(lena, lead, member, tmp_path):
    checkout = Checkout(tmp_path)
    checkout.commit({"AGENTS.md": rules("Use tabs.", "Use spaces.")}, author="Grace Hopper")
    sync(syncer(lead), checkout)
    record_check(member, 1, "differs", says="indent = 4")
    report_conflict(member, [1, 2], "They cannot both hold.")
    waiting = correct(member, entry_saying(lead.project, "Use spaces."), "Use four spaces.")

    for path in "entries/1/divergence/", "conflicts/1/", f"proposals/{waiting.number}/":
        assert "<bdi>Grace Hopper</bdi>" in lena.get(AT + path).text, path


def test_a_divergence_is_corrected_or_dismissed(lena, member, assistant):
    for statement, says in [(DAY, SOON), ("Tea is at four.", "tea = 17:00")]:
        record_check(assistant, add(member, statement).number, "differs", says=says)
    first, second = (lena.get(f"{AT}entries/{n}/divergence/") for n in (1, 2))

    submit(lena, first, "Propose the correction")
    assert asked(member.project) == [("replace", [DAY], SOON)]

    assert "own words" in submit(lena, second, "Propose the correction").text
    assert submit(lena, second, "Dismiss").status_code == 422
    submit(lena, second, "Dismiss", note="that is Paris time")
    assert divergences(member.project) == [("differs", DAY)]
    stale = submit(lena, second, "Propose to retract")
    assert (stale.status_code, "that is Paris time" in stale.text) == (409, True)


def test_extend_shows_the_present_date_and_starts_beyond_it(lena, member):
    add(member, DAY, ends=Ending("date", "2998-03-01"))
    page = lena.get(f"{AT}entries/1/expiry/")

    assert "1 March 2998" in page.text
    assert 'value="2998-08-30"' in lena.get(f"{AT}entries/1/correct/?extend").text
    for until in "2998-02-01", "soon", "":
        assert submit(lena, page, "Extend", until=until).status_code == 422
    assert "runs until 2998-08-30" in submit(lena, page, "Extend").text


def test_a_conflict_shows_what_goes_with_a_side_and_afterwards_who_ruled(lena, member):
    loser = add(member, "Tag, then build", subject="release")
    add(member, "Build, then tag", subject="release")
    add(member, "The tag starts the build", premises=[1])
    correct(member, loser, "Tag, wait, then build")
    page = lena.get(f"{AT}conflicts/1/")
    assert "The tag starts the build" in page.text
    assert "would be outdated" in unwrapped(page)

    submit(lena, page, "Settle", keep=2, note="CI tags it")

    afterwards = unwrapped(lena.get(f"{AT}conflicts/1/"))
    assert "<bdi>lena</bdi>" in afterwards
    assert "CI tags it" in afterwards


def test_an_altered_cause_is_restored_from_its_recheck(signed_in, lead, member):
    cause = add(member, DAY)
    add(member, "QA waits until tomorrow", premises=[1])
    approve(lead, correct(member, cause, SOON))
    sql("UPDATE memory_entry SET statement = 'Forged' WHERE number = 1")
    address = f"{AT}entries/1/recheck/"
    assert "Restore from the ledger" not in buttons(signed_in(member).get(address))
    assert signed_in(member).post(address, {"decision": "restore"}).status_code == 403

    page = signed_in(lead).get(address)

    assert (page.status_code, "Forged" in page.text) == (200, False)
    assert "Confirm ticked" in buttons(submit(signed_in(lead), page, "Restore from the ledger"))


def test_a_late_decision_gives_back_only_what_its_lead_wrote(lena, second_lead, member, assistant):
    add(member, DAY)
    record_check(assistant, 1, "differs", says=SOON)
    stale = lena.get(f"{AT}entries/1/divergence/")
    assert buttons(stale)["Dismiss"][0]["values"]["statement"] == SOON
    dismiss_together(second_lead, [1], "The source is old.")

    late = unwrapped(submit(lena, stale, "Dismiss", note="My careful reason"))
    assert ("My careful reason" in late, "Your words" in late) == (True, False)
    assert (
        "My own words" in submit(lena, stale, "Dismiss", note="So", statement="My own words").text
    )


def test_a_leads_ruling_is_not_shown_to_a_member_as_their_note(
    lead, second_lead, member, signed_in
):
    for price in ("free", "a euro"):
        add(member, f"Tea is {price}.", subject="tea")
    change_project(lead, policy="independent")
    resolve_conflict(lead, 1, keep=1, note="The canteen says so.", seen=[1, 2])
    page = signed_in(member).get(f"{AT}conflicts/1/").text
    assert ("The canteen says so." in page, "Your note" in page) == (True, False)
