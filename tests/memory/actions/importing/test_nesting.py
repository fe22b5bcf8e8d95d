"""A nested rule derives from its parent, and never quotes one that was retired."""

import pytest

from memory.actions.accept import accept_together
from memory.actions.erase import erase
from memory.actions.repair import repair
from memory.gate.assessment import assess_rules
from memory.models import Entry, Head
from memory.models.content import Ending
from memory.reads.erasure import preview
from memory.reads.recall import Question, recall
from tests.memory.ledger.tampering import erase_all, exported
from tests.support.acts import (
    approve,
    assert_verifies,
    confirm,
    correct,
    entry_saying,
    pending,
    retraction,
    served,
)
from tests.support.importing import asked, bring, head, outcomes
from tests.support.pages import submit

NPM, PNPM = "Install everything with npm.", "Install everything with pnpm."
CHILD, GRANDCHILD, OTHER = (
    "Commit the lock file.",
    "Never edit it by hand.",
    "Be kind to reviewers.",
)
FILE = f"# Tools\n\n- {NPM}\n  - {CHILD}\n    - {GRANDCHILD}\n- {OTHER}\n"
EDITED = FILE.replace(NPM, PNPM)


@pytest.fixture
def adopted(lead, member):
    bring(lead, FILE, adopt=True)
    return entry_saying(lead.project, NPM)


def contexts(caller):
    return {entry.statement: entry.context for entry in recall(caller, Question()).entries}


def links(project):
    said = dict(Entry.objects.of(project).values_list("number", "statement"))
    current = Entry.objects.of(project).filter(state="current").exclude(premises=[])
    return {entry.statement: [said[n] for n in entry.premises] for entry in current}


def accept_all(lead):
    seen = {p.number: assess_rules(lead.project, p).digest for p in pending(lead.project)}
    assert accept_together(lead, seen) == len(seen)


@pytest.mark.parametrize("order", [1, -1])
def test_rules_are_linked_in_whichever_order_they_are_accepted(project, lead, member, order):
    bring(member, FILE)
    for proposal in pending(project)[::order]:
        approve(lead, proposal)

    assert links(project) == {CHILD: [NPM], GRANDCHILD: [CHILD]}
    assert set(outcomes(bring(member, FILE))) == {"unchanged"}


@pytest.mark.parametrize(
    "parent",
    [
        "- **Install everything with npm, and with nothing else**",
        "- " + "Install everything with npm, because it is there, " * 6 + "and be done.",
        "- Install everything with npm.\n\n  It is on every machine.\n",
        "**Packages:** We are tidy. Install every package with npm\n",
    ],
)
def test_any_rule_that_a_context_quotes_is_a_parent(project, lead, member, parent):
    bring(lead, f"{parent}\n  - {CHILD}\n", adopt=True)

    approve(lead, retraction(member, Entry.objects.get(number=1)))

    assert served(member) == []
    assert entry_saying(project, CHILD).context == ""


def test_children_wait_and_then_quote_what_is_said_now(project, lead, member, adopted):
    waiting = correct(member, entry_saying(project, GRANDCHILD), "Let the tool write it.")
    yarn = approve(lead, correct(member, adopted, "Install everything with yarn."))
    approve(lead, correct(member, yarn, PNPM))
    assert set(served(member)) == {PNPM, OTHER}

    confirm(lead, [entry_saying(project, CHILD).number])
    approve(lead, waiting)

    assert contexts(member)["Let the tool write it."] == f"Tools › {PNPM} › {CHILD}"
    assert_verifies(project)


@pytest.mark.parametrize("page", ["proposals/1", "batches/2"])
def test_accepting_the_edit_of_a_parent_confirms_what_the_file_keeps(
    project, signed_in, lead, member, adopted, page
):
    bring(member, EDITED)
    assert asked(project) == [("replace", [NPM], PNPM)]

    button = "Accept" if "proposals" in page else "Accept ticked"
    submit(signed_in(lead), f"/p/orchard/{page}/", button)

    assert contexts(member)[GRANDCHILD] == f"Tools › {PNPM} › {CHILD}"
    assert links(project) == {CHILD: [PNPM], GRANDCHILD: [CHILD]}
    before = head(project)
    bring(member, EDITED)
    assert head(project) == before
    assert_verifies(project)


@pytest.mark.parametrize(
    "text",
    [
        EDITED.replace("# Tools", "# Packages"),
        EDITED.replace(CHILD, "Commit the new lock file."),
        EDITED.replace(f"    - {GRANDCHILD}\n", ""),
        EDITED.replace(GRANDCHILD, "Never ever edit it by hand."),
        FILE.replace(f"    - {GRANDCHILD}", f"- {GRANDCHILD}"),
    ],
)
def test_an_accepted_import_leaves_what_the_file_says(
    project, lead, member, adopted, outsider, text
):
    bring(member, text)
    accept_all(lead)

    bring(outsider, text, adopt=True)
    assert contexts(member) == contexts(outsider)
    assert links(project) == links(outsider.project)


def test_a_child_that_the_file_drops_is_not_confirmed(project, lead, member, adopted):
    bring(member, f"# Tools\n\n- {PNPM}\n- {OTHER}\n")

    approve(lead, pending(project)[0])

    assert set(served(member)) == {PNPM, OTHER}


def test_a_file_that_still_has_a_retired_parent_does_not_bring_its_words_back(
    project, lead, member, adopted
):
    approve(lead, correct(member, adopted, PNPM))
    confirm(lead, [entry_saying(project, CHILD).number])

    bring(member, FILE.replace("# Tools", "# Packages"))
    child = approve(lead, next(p for p in pending(project) if p.statement == CHILD))

    assert CHILD not in served(member)
    confirm(lead, [child.number])
    assert not Entry.objects.filter(state="current", context__contains=NPM).exists()
    assert_verifies(project)


def test_rules_imported_without_links_are_linked_once(project, lead, member, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("memory.actions.importing.adoption.nest", lambda *given: None)
        earlier_release.setattr("memory.steps.accepting.nest", lambda *given: None)
        bring(lead, FILE, adopt=True)
        approve(lead, correct(member, entry_saying(project, NPM), PNPM))
    assert NPM in contexts(member)[CHILD]
    Head.objects.update(is_nested=False)

    assert set(served(member)) == {PNPM, OTHER}

    assert not Entry.objects.filter(state="current", context__contains=NPM).exists()
    before = head(project)
    bring(member, FILE)
    assert head(project) == before
    assert_verifies(project)


@pytest.mark.parametrize(
    "parent",
    [
        "Ask Zabriskie first.",
        "Ask Zabriskie " + "and then wait a little longer " * 8 + "before you go on.",
        "**Ask Zabriskie before every release**",
    ],
)
def test_erasing_a_parent_lists_the_contexts_that_quote_it(project, lead, parent):
    bring(lead, f"# Tools\n\n- {parent}\n  - {CHILD}\n    - {GRANDCHILD}\n", adopt=True)
    number = Entry.objects.get(statement__contains="Zabriskie").number

    erase_all(lead, "entry", number)

    assert "Zabriskie" not in "".join(exported(project))
    assert_verifies(project)


def test_a_rule_that_is_restated_outlives_the_erasure_of_its_parent(project, lead, member):
    bring(lead, f"# Tools\n\n- Ask Zabriskie first.\n  - {CHILD}\n", adopt=True)
    erase(lead, "entry", 1, "private", seen=preview(lead, "entry", 1).head)
    confirm(lead, [2])
    child = entry_saying(project, CHILD)
    approve(lead, correct(member, child, CHILD, ends=Ending("date", "2999-01-01")))

    erase_all(lead, "entry", 1)

    assert contexts(lead) == {CHILD: "Tools"}
    assert "Zabriskie" not in "".join(exported(project))


def test_a_new_rule_under_an_erased_parent_does_not_serve_its_words(
    project, lead, second_lead, adopted
):
    erase_all(lead, "entry", adopted.number)
    bring(lead, FILE.replace(f"- {OTHER}", f"  - Pin every version.\n- {OTHER}"))
    [proposal] = pending(project)

    rule = approve(second_lead, proposal)

    assert (rule.context, rule.suspended_by) == ("Tools", adopted.number)
    assert contexts(lead) == {OTHER: "Tools"}
    assert_verifies(project)


@pytest.mark.parametrize("is_confirmed_first", [True, False])
def test_a_rule_that_has_lost_its_parent_falls_with_the_one_above(
    project, lead, member, adopted, is_confirmed_first
):
    orphan = entry_saying(project, GRANDCHILD).number
    approve(lead, retraction(member, entry_saying(project, CHILD)))
    if is_confirmed_first:
        confirm(lead, [orphan])
        assert links(project) == {GRANDCHILD: [NPM]}

    approve(lead, correct(member, adopted, PNPM))
    assert GRANDCHILD not in contexts(lead)
    confirm(lead, [orphan])
    assert contexts(lead)[GRANDCHILD] == f"Tools › {PNPM}"
    assert_verifies(project)


def test_a_repair_leaves_alone_the_contexts_of_rules_whose_parents_swapped_words(lead, member):
    bring(lead, FILE.replace(f"- {OTHER}", f"  - {OTHER}"), adopt=True)
    for old, new in [(NPM, PNPM), (CHILD, NPM), (PNPM, CHILD)]:
        entry = Entry.objects.get(statement=old, state="current")
        approve(
            lead,
            correct(member, entry, new, premises=[]),
            acknowledged=True,
            note="It holds again.",
        )
    before = head(lead.project)
    assert Entry.objects.get(statement=GRANDCHILD).context == f"Tools › {CHILD} › {NPM}"

    repair(lead)
    assert head(lead.project) == before
