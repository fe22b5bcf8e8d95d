import datetime

import pytest

from memory.actions.adopt_history import adopt_history
from memory.actions.assistants import set_reviewed_in_git
from memory.actions.erase import erase
from memory.actions.projects import change_project
from memory.actions.sync_source import sync_source
from memory.errors import Forbidden, Invalid, WrongState
from memory.models import Commit, Entry
from memory.reads.entries import get_entry, list_entries
from memory.reads.erasure import preview
from memory.reads.exports.spreadsheets import history_csv
from memory.reads.history.archived import HistoryFilters, citation, history
from memory.syncing import sending
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    entry_saying,
    pending,
    retraction,
)
from tests.support.importing import asked, bring, head
from tests.support.syncing import current, deliveries, rules, sync, syncer

TABS, PNPM, NPM = "Indent with tabs.", "Install with pnpm, always.", "Install with npm, always."
LINT, DOCS = "Run the linter before a push.", "Document every public function."


@pytest.fixture
def bot(lead):
    return syncer(lead)


@pytest.fixture
def connected(bot, checkout):
    checkout.commit({"AGENTS.md": rules(TABS, NPM, LINT)}, at="2024-01-01T12:00Z")
    sync(bot, checkout)
    return checkout


def notes(changes):
    return [change.note for change in changes if change.outcome == "pending"]


def as_of(caller, day):
    moment = datetime.datetime.fromisoformat(f"{day}T23:00Z")
    return sorted(entry.statement for entry in list_entries(caller, as_of=moment))


def past(checkout):
    return [
        checkout.commit({"CLAUDE.md": rules(TABS, NPM)}, "Start", at="2024-01-01T12:00Z"),
        checkout.commit({"app.py": "pass"}, "Unrelated", at="2024-01-15T12:00Z"),
        checkout.commit(
            {"CLAUDE.md": rules(TABS, PNPM)},
            "Move to pnpm (#7)\n\nIt is faster.",
            author="Grace Hopper",
            at="2024-02-01T12:00Z",
        ),
        checkout.commit(
            {"CLAUDE.md": None, "AGENTS.md": rules(TABS, PNPM)}, at="2024-03-01T12:00Z"
        ),
        checkout.commit({"AGENTS.md": rules(TABS, NPM)}, "Go back", at="2024-04-01T12:00Z"),
    ]


@pytest.mark.parametrize("way", ["sync", "in pieces", "import", "import of the file"])
def test_the_first_sync_replays_the_past(way, project, lead, bot, checkout, monkeypatch):
    checkout.git("remote", "add", "origin", "https://ci:secret@github.com/orchard/app.git")
    ids = past(checkout)
    monkeypatch.setattr(sending, "LANDINGS_AT_ONCE", 1 if way == "in pieces" else 10)
    if way == "in pieces":
        sync_source(bot, deliveries(bot, checkout)[0])  # and then it is cut off
    if way.startswith("import"):
        path = checkout.folder / ("AGENTS.md" if way.endswith("file") else "")
        adopt_history(lead, path, name="orchard-app")
    else:
        sync(bot, checkout)

    assert (current(project), pending(project)) == ([TABS, NPM], [])
    assert [as_of(lead, day) for day in ("2023-12-31", "2024-01-20", "2024-03-15")] == [
        [],
        [TABS, NPM],
        [TABS, PNPM],
    ]
    back, moved = history(lead, HistoryFilters())
    commit = moved.retired_commit
    assert (commit.sha, commit.author, commit.at.month) == (ids[2], "Grace Hopper", 2)
    assert (moved.retired_reason, commit.body) == ("Move to pnpm (#7)", "It is faster.")
    assert commit.url == "https://github.com/orchard/app/pull/7"
    assert (moved.granted_by, back.commit, back.grantor) == (lead.actor, commit, lead.actor)
    assert back.successors[0].revives == moved.number
    assert f"Grace Hopper in commit {ids[2][:8]} (as git claims)" in citation(project, moved)
    assert len(history(lead, HistoryFilters(person="grace hopper"))) == 2
    assert f"{ids[2]},Grace Hopper,2024-02-01" in "".join(history_csv(lead, HistoryFilters()))
    before = head(project)
    assert (sync(bot, checkout), head(project)) == ([], before)
    assert_verifies(project)


def test_a_merge_credits_the_commits_that_it_brought(lead, bot, connected):
    connected.git("switch", "--create", "topic")
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT)}, "Use pnpm", author="Grace Hopper")
    connected.commit({"AGENTS.md": rules(PNPM, LINT)}, "Drop tabs", author="Alan Turing")
    connected.git("switch", "main")
    connected.git("merge", "--no-ff", "topic", "--message", "Merge", at="2024-05-01T12:00Z")
    sync(bot, connected)
    lines = history(lead, HistoryFilters())
    assert {(e.statement, e.retired_commit.author, e.retired_at.month) for e in lines} == {
        (NPM, "Grace Hopper", 5),
        (TABS, "Alan Turing", 5),
    }


def test_guides_and_decision_records_are_followed(project, bot, checkout):
    record = "# Use {}\n\n## Status\n\n{}\n\n## Decision\n\nWe will store orders in {}.\n"
    first = {
        "AGENTS.md": rules(TABS, LINT) + "\n@docs/style.md\n",
        "docs/adr/0001-mysql.md": record.format("MySQL", "Accepted", "MySQL"),
        "docs/manual.md": rules("Not a rule of ours."),
    }
    checkout.commit(first)
    checkout.commit({"docs/style.md": rules(DOCS)})
    superseded = "Superseded by [2](0002-postgres.md)"
    checkout.commit(
        {
            "docs/adr/0001-mysql.md": record.format("MySQL", superseded, "MySQL"),
            "docs/adr/0002-postgres.md": record.format("Postgres", "Accepted", "Postgres"),
        }
    )
    assert not notes(sync(bot, checkout))
    *said, decision = current(project)
    assert (said, "Postgres" in decision) == ([DOCS, TABS, LINT], True)
    assert Entry.objects.get(statement__contains="MySQL").state == "superseded"


def test_a_revival_waits_and_then_counts_from_its_commit(project, lead, bot, connected):
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT)}, at="2024-02-01T12:00Z")
    connected.commit({"AGENTS.md": rules(TABS, NPM, LINT, DOCS)}, at="2024-03-01T12:00Z")
    assert notes(sync(bot, connected)) == ["it brings back retired entry 2"]
    assert current(project) == [DOCS, TABS, PNPM, LINT]
    revived = approve(lead, pending(project)[0], acknowledged=True, note="Yes.")
    assert (revived.since.month, revived.accepted_by, revived.grantor) == (3, lead.actor, None)


def test_old_words_beside_their_successor_do_not_retire_it(project, lead, bot, connected):
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT)})
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT, NPM)})
    sync(bot, connected)
    approve(lead, pending(project)[0], acknowledged=True, note="Both.")
    assert current(project) == [TABS, NPM, PNPM, LINT]


@pytest.mark.parametrize("here", ["replaced", "retracted"])
@pytest.mark.parametrize("there", [[PNPM], []], ids=["edited", "removed"])
def test_a_change_to_a_corrected_entry_waits(here, there, project, lead, member, bot, connected):
    entry = entry_saying(project, NPM)
    change = (
        correct(member, entry, "Use yarn.") if here == "replaced" else retraction(member, entry)
    )
    approve(lead, change)
    before = current(project)
    connected.commit({"AGENTS.md": rules(TABS, *there, LINT)})
    waits = ["its entry was corrected here meanwhile"] * bool(there or here == "replaced")
    assert notes(sync(bot, connected)) == waits
    if there:
        connected.commit({"AGENTS.md": rules(TABS, "Install with pnpm 9, always.", LINT)})
        assert notes(sync(bot, connected)) == waits
    assert (current(project), len(pending(project))) == (before, len(waits))


def test_removing_most_of_a_source_waits(project, bot, connected):
    connected.commit({"AGENTS.md": None})
    assert notes(sync(bot, connected)) == ["the commit removes most of the source"] * 3
    connected.commit({"AGENTS.md": rules(TABS, NPM, LINT)})
    assert [change.outcome for change in sync(bot, connected)] == ["withdrawn"] * 3
    assert (current(project), pending(project)) == ([TABS, NPM, LINT], [])


def test_the_grant_reaches_only_its_own_entries(project, lead, bot, connected):
    add(lead, DOCS, context="Rules")
    connected.commit({"AGENTS.md": rules(TABS, NPM, LINT, DOCS)})
    connected.commit({"AGENTS.md": rules(TABS, NPM, LINT)})
    assert notes(sync(bot, connected)) == ["its entry is not one of this source's own"]

    bring(lead, rules(TABS, PNPM, heading="Other"), name="other.md", adopt=True)
    connected.commit({"AGENTS.md": rules(TABS, heading="Other")})
    assert {c.outcome for c in sync(bot, connected, "other.md")} == {"pending"}
    assert {DOCS, PNPM} <= set(current(project))


def test_someone_elses_proposal_does_not_hold_up_a_reviewed_change(project, member, bot, connected):
    correct(member, entry_saying(project, NPM), PNPM)
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT)})
    sync(bot, connected)
    assert (current(project), pending(project)) == ([TABS, PNPM, LINT], [])


@pytest.mark.parametrize("why", ["no grant", "independent"])
def test_without_a_grant_the_net_change_is_proposed(
    why, project, lead, second_lead, bot, connected
):
    if why == "no grant":
        set_reviewed_in_git(lead, bot.actor.number, False)
    else:
        change_project(lead, policy="independent")
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT, DOCS)}, "pnpm", author="Grace Hopper")
    connected.commit({"AGENTS.md": rules(TABS, PNPM)}, "Fewer rules", author="Alan Turing")
    sync(bot, connected)
    assert asked(project) == [("replace", [NPM], PNPM), ("retract", [LINT], "")]
    assert [(p.commit.author, p.reason) for p in pending(project)] == [
        ("Grace Hopper", "pnpm"),
        ("Alan Turing", "Fewer rules"),
    ]
    new = approve(second_lead, pending(project)[0])
    assert (new.commit.author, new.grantor, new.since.year > 2024) == ("Grace Hopper", None, True)
    assert get_entry(lead, 1).grantor == lead.actor


def test_a_sync_without_the_grant_does_not_take_changes_from_one_with(project, lead, bot, checkout):
    laptop = syncer(lead, "laptop", granted=False)
    past(checkout)
    sync(laptop, checkout)
    sync(bot, checkout)
    assert (len(history(lead, HistoryFilters())), pending(project)) == (2, [])
    checkout.commit({"AGENTS.md": rules(NPM, LINT, DOCS)}, author="Grace Hopper")
    sync(laptop, checkout)
    sync(bot, checkout)
    assert (current(project), pending(project)) == ([DOCS, NPM, LINT], [])
    assert entry_saying(project, DOCS).commit.author == "Grace Hopper"


def test_only_a_lead_grants_or_adopts(member, checkout):
    with pytest.raises(Forbidden):
        syncer(member)
    with pytest.raises(Forbidden):
        adopt_history(member, checkout.folder, name="app")


def test_an_imported_source_keeps_its_entries(project, lead, bot, checkout):
    bring(lead, rules(TABS, NPM, LINT), adopt=True)
    checkout.commit({"AGENTS.md": rules(TABS, NPM, LINT)})
    checkout.commit({"AGENTS.md": rules(TABS, PNPM, LINT)}, author="Grace Hopper")
    checkout.commit({"AGENTS.md": rules(TABS, PNPM, LINT, DOCS)})
    assert [change.outcome for change in sync(bot, checkout, "AGENTS.md")] == ["applied"] * 2
    assert [entry_saying(project, said).number for said in (TABS, LINT)] == [1, 3]
    assert get_entry(lead, 2).retired_commit.author == "Grace Hopper"
    with pytest.raises(WrongState, match="already has entries"):
        adopt_history(lead, checkout.folder, name="AGENTS.md")


def test_a_file_that_was_unreadable_stops_a_sync_only_while_it_is(project, bot, connected):
    connected.commit({"AGENTS.md": b"\0\1\2\3" * 50})
    with pytest.raises(Invalid, match=r"AGENTS\.md is a binary file"):
        sync(bot, connected)
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT)})
    [delivery] = deliveries(bot, connected)
    assert "cannot be read" in sync_source(bot, delivery).notices[0]
    assert current(project) == [TABS, PNPM, LINT]
    with pytest.raises(WrongState, match="Another sync"):
        sync_source(bot, delivery)


def test_what_a_commit_claims_is_tamed_and_can_be_erased(project, lead, bot, connected):
    message = f"Ask Ottilie Marsh\x1b[2J\n\ncrg_{'ab12' * 12}"
    connected.commit({"AGENTS.md": rules(TABS, PNPM, LINT, DOCS)}, message, at="2099-01-01T00:00Z")
    sync(bot, connected)
    commit = get_entry(lead, 2).retired_commit
    assert commit.message == "Ask Ottilie Marsh[2J\n\n[held a credential]"
    assert commit.landed_at.year < 2099
    erase(lead, "entry", 2, "A name.", seen=head(project), phrase="Ottilie Marsh")
    assert Commit.objects.get(pk=commit.pk).message == ""
    assert current(project) == [DOCS, TABS, PNPM, LINT]
    assert_verifies(project)


def test_an_altered_commit_is_not_shown(lead, connected):
    Commit.objects.update(author="Somebody Else")
    assert get_entry(lead, 1).commit is None


def test_a_dry_run_writes_nothing(project, bot, checkout):
    past(checkout)
    before = head(project)
    assert len(sync(bot, checkout, dry_run=True)) == 4
    assert (head(project), len(sync(bot, checkout))) == (before, 4)


def test_an_older_copy_says_what_it_withdraws(project, lead):
    bring(lead, rules(TABS, NPM), adopt=True)
    bring(lead, rules(TABS, PNPM))
    report = bring(lead, rules(TABS, NPM))
    assert (report.as_json()["withdrawn"], "withdraws proposals" in report.notice) == ([1], True)


def test_nested_rules_stay_in_force_while_the_file_has_them(project, bot, checkout):
    versions = [
        f"- {NPM}\n  - {TABS}\n    - {DOCS}\n- {LINT}\n",
        f"- {PNPM}\n  - {TABS}\n    - {DOCS}\n- {LINT}\n",
        f"- Install with pnpm 9, always.\n  - Indent with four tabs.\n    - {DOCS}\n- {LINT}\n",
        f"- Install with pnpm 9, always.\n- {LINT}\n  - Indent with four tabs.\n    - {DOCS}\n",
        f"- Install with pnpm 10, always.\n- {LINT}\n  - Indent with four tabs.\n    - {DOCS}\n",
        f"- Install with pnpm 10, always.\n- {LINT}\n  - {DOCS}\n",
    ]
    for text in versions:
        checkout.commit({"AGENTS.md": f"# Rules\n\n{text}"})
        assert not notes(sync(bot, checkout))
        assert current(project) == sorted(line.lstrip(" -") for line in text.splitlines())
    assert entry_saying(project, DOCS).premises == [entry_saying(project, LINT).number]


def test_a_rewording_of_what_git_removed_is_no_conflict(project, bot, connected):
    connected.commit({"AGENTS.md": rules(TABS, NPM)})
    connected.commit({"AGENTS.md": rules(TABS, NPM, "Run the tests before a push.")})
    assert "its entry was corrected here meanwhile" not in notes(sync(bot, connected))


def placed(entries):
    return sorted((entry.statement, entry.context) for entry in entries)


STEPS = "Pack it.\n- Run the whole suite of tests once more.\n- Tell the team in the chat about it."


@pytest.mark.parametrize("is_granted", [True, False])
@pytest.mark.parametrize(
    "versions",
    [
        # A list that was one statement with its lead-in comes apart.
        ["**To ship:**\n- pack it\n- test it\n", f"**To ship:**\n- {STEPS}\n"],
        # A heading with nothing under it was a rule, until something came under it.
        ["## Work on the main branch\n", f"## Work on the main branch\n\n- {TABS}\n"],
        [f"- Code style\n- {NPM}\n", f"- {NPM}\n", f"- {NPM}\n\n## Code style\n\n- {TABS}\n"],
        [
            f"We have two kinds:\n1. Steady data\n2. Odd data\n\n## Odd data\n\n- {TABS}\n",
            f"We have two kinds:\n1. Steady data\n2. Rare data\n\n## Odd data\n\n- {TABS}\n",
        ],
    ],
)
def test_words_that_a_file_has_turned_into_a_title_hold_no_rule_back(
    versions, is_granted, lead, outsider, checkout
):
    bot = syncer(lead, granted=is_granted)
    for text in versions:
        checkout.commit({"AGENTS.md": (text := f"# Rules\n\n{LINT}\n\n{DOCS}\n\n{text}")})
        sync(bot, checkout)
        for proposal in pending(lead.project):
            approve(lead, proposal, acknowledged=True)
    bring(outsider, text, adopt=True)
    assert placed(list_entries(lead)) == placed(list_entries(outsider))


def test_a_parent_that_comes_back_as_a_rule_holds_its_new_child_back(project, bot, connected):
    connected.commit({"AGENTS.md": rules(TABS, LINT, DOCS)})
    sync(bot, connected)
    connected.commit({"AGENTS.md": rules(TABS, LINT, DOCS, f"{NPM}\n  - Commit the lock file.")})
    sync(bot, connected)
    assert current(project) == sorted([TABS, LINT, DOCS])


def test_as_of_a_day_a_nested_rule_is_under_that_days_parent(lead, bot, checkout):
    for parent, day in ((NPM, "01"), (PNPM, "03")):
        checkout.commit({"AGENTS.md": rules(f"{parent}\n  - {TABS}")}, at=f"2024-01-{day}T12:00Z")
    sync(bot, checkout)

    def context_on(day):
        moment = datetime.datetime.fromisoformat(f"2024-01-{day}T12:00Z")
        return dict(placed(list_entries(lead, as_of=moment)))[TABS]

    assert [context_on("02"), context_on("04")] == [f"Rules › {NPM}", f"Rules › {PNPM}"]
    erase(lead, "entry", 1, "private", seen=preview(lead, "entry", 1).head, ticked=[])
    assert NPM not in context_on("02")


def test_a_file_counts_towards_a_delivery_for_each_commit_that_has_it(bot, checkout, monkeypatch):
    large = rules(*(f"Rule {n} of the yard stands." for n in range(40)))
    checkout.commit({"yard/AGENTS.md": large})
    for statement in (TABS, PNPM, LINT):
        checkout.commit({"AGENTS.md": rules(statement)})
    monkeypatch.setattr(sending, "BYTES_AT_ONCE", 2 * len(large))
    assert [len(delivery.landings) for delivery in deliveries(bot, checkout)] == [2, 2]
