import json
import subprocess

import pytest
from django.db import connection

from memory.actions.curate import curate
from memory.actions.dismiss import dismiss
from memory.actions.erase import erase
from memory.actions.projects import change_project
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.actions.refuse import refuse
from memory.actions.report_conflict import report_conflict
from memory.chain.files import verify_file
from memory.errors import Forbidden, Invalid, NotFound, Tampered, WrongState
from memory.gate.assessment import assess
from memory.gate.copies import SAME_REASON
from memory.models import Choice, Entry, Episode, Event, Receipt
from memory.models.content import Source
from memory.models.imports import ImportedLine
from memory.reads.erasure import preview
from memory.reads.recall import Question, recall
from memory.text.phrases import Phrases
from review.installation.postgres import binaries
from tests.memory.ledger.tampering import as_file, erase_all, exported
from tests.support.acts import (
    add,
    approve,
    assert_verifies,
    correct,
    draft,
    fresh,
    retraction,
    served,
)
from tests.support.importing import bring

SECRET = 'Zoë "Quillfeather" lives at 12 Mill Lane.'


def dump(cluster):
    settings = connection.settings_dict
    major = int((cluster.data / "PG_VERSION").read_text())
    command = [binaries.find(major, {}) / "pg_dump", "-h", settings["HOST"], "-U", settings["USER"]]
    command += ["-p", str(cluster.parameters["port"])]
    return subprocess.check_output([*command, settings["NAME"]], text=True).lower()


def spread(lead, member, assistant):
    """Puts the secret in every place that takes text. Gives its entry, and an innocent one."""
    filed = propose(assistant, "add", draft(SECRET, tags=[SECRET])).proposal
    entry = approve(lead, filed, note=f"Yes: {SECRET}")
    other = add(member, "Parcels go to the office.")
    add(member, "Post is forwarded.", sources=[Source("notes.md", SECRET.upper())])
    curate(lead, entry.number, tags=["address"])
    curate(lead, other.number, tags=[SECRET])
    curate(lead, other.number, tags=["post"])
    record_check(member, entry.number, "matches", says=SECRET.replace(" ", "\n  "))
    dismiss(lead, record_check(member, other.number, "gone").check.number, f"See: {SECRET}")
    record_check(assistant, other.number, "differs", says=SECRET)
    record_episode(assistant, "Transcript", json.dumps({"log": json.dumps([SECRET])}))
    refuse(lead, [retraction(member, other).number], f"No, although {SECRET}")
    correct(assistant, entry, f"{SECRET} Ring twice.")
    propose(assistant, "add", draft(f"Remember: {SECRET}"))
    report_conflict(member, [entry.number, other.number], f"But {SECRET}")
    bring(member, f"# Post\n\n- {SECRET}\n- Also: {SECRET}\n")
    bring(lead, json.dumps({"statement": f"Note: {SECRET}"}), "notes.jsonl", adopt=True)
    bring(lead, f"# Addresses\n\n## Status\n\nAccepted\n\n## Decision\n\n{SECRET}\n", "0001-a.md")
    recall(assistant, Question(SECRET.lower()))
    Choice.objects.create(receipt=Receipt.objects.get(), entry=entry, reason=SECRET, at=entry.since)
    return entry, other


def test_after_an_erasure_no_dump_holds_the_text_and_it_cannot_go_live_again(
    transactional_db, test_cluster, project, lead, member, assistant
):
    entry, other = spread(lead, member, assistant)
    assert "quillfeath" in dump(test_cluster)

    erase_all(lead, "entry", entry.number)

    assert [line for line in dump(test_cluster).splitlines() if "quillfeath" in line] == []
    assert_verifies(project)
    verify_file(as_file(exported(project)))
    assert served(member) == [other.statement]
    assert fresh(other).tags == ["post"]
    waiting = add(lead, SECRET.upper()).proposal
    assert assess(project, waiting).revives == entry.number
    assert served(member) == [other.statement]


def test_an_erased_current_entry_is_retracted_with_all_that_follows(project, lead, member):
    entry = add(member, SECRET)
    resting = add(member, "Parcels go there.", premises=[entry.number])
    check = record_check(member, entry.number, "gone").check
    proposal = retraction(member, entry)

    erase_all(lead, "entry", entry.number, "she asked us to")

    entry = fresh(entry)
    assert (entry.state, entry.erased, entry.statement) == ("retracted", True, "")
    assert (entry.retired_reason, entry.decided_by) == ("she asked us to", lead.actor)
    assert fresh(resting).is_suspended
    assert (fresh(check).is_open, fresh(proposal).status) == (False, "outdated")
    assert_verifies(project)


def test_a_retired_entry_keeps_its_archived_line_and_its_successor(project, lead, member):
    entry = add(member, SECRET)
    approve(lead, correct(member, entry, "The address is with the office manager."))

    erase(lead, "entry", entry.number, "asked for", seen=preview(lead, "entry", 1).head)

    assert (fresh(entry).state, fresh(entry).retired_reason) == ("superseded", "it changed")
    assert served(member, "address") == ["The address is with the office manager."]
    assert served(member, "Quillfeather") == []
    assert_verifies(project)


def test_an_erased_proposal_or_divergence_stops_waiting(project, lead, member):
    entry = add(member, "Parcels go to the office.")
    check = record_check(member, entry.number, "differs", says="Ask Bo on 555 0100").check
    theirs, own = correct(member, entry, SECRET), correct(lead, entry, "Bo takes them home.")

    for noun, row in (("check", check), ("proposal", theirs), ("proposal", own)):
        erase_all(lead, noun, row.number)

    assert (fresh(check).is_open, fresh(check).says) == (False, "")
    assert [fresh(theirs).status, fresh(own).status] == ["refused", "withdrawn"]
    assert fresh(entry).is_current
    assert_verifies(project)


def test_what_is_unticked_stays_and_can_be_erased_later(project, lead, member, assistant):
    entry = add(member, SECRET)
    episode = record_episode(member, "Call", f"She said: {SECRET}")
    recall(assistant, Question(SECRET))
    assert len(preview(lead, "entry", entry.number).copies) == 1

    erase_all(lead, "entry", entry.number, ticked=[], receipts=False)
    assert SECRET in fresh(episode).text
    assert Receipt.objects.get().asked["q"] == SECRET

    erase_all(lead, "entry", entry.number, phrase="quillfeather")
    assert (fresh(episode).erased, Receipt.objects.get().asked) == (True, {"erased": True})
    with pytest.raises(WrongState, match="no text left"):
        erase_all(lead, "entry", entry.number)
    assert_verifies(project)


def test_a_copy_made_after_the_preview_stops_the_erasure(lead, member):
    entry = add(member, SECRET)
    seen = preview(lead, "entry", entry.number).head
    add(member, f"{SECRET} Ring twice.")

    with pytest.raises(WrongState, match="Look again"):
        erase(lead, "entry", entry.number, "asked for", seen=seen)
    assert fresh(entry).statement == SECRET


@pytest.mark.parametrize("note", ["", " ", f"Remove {SECRET.upper()}", json.dumps(SECRET)])
def test_the_note_is_required_and_may_not_bring_the_text_back(lead, note):
    entry = add(lead, SECRET)
    with pytest.raises(Invalid) as caught:
        erase_all(lead, "entry", entry.number, note)

    assert caught.value.field == "note"
    assert "Quillfeather" not in caught.value.message


def test_names_settings_and_other_projects_are_never_reached(project, lead, member, outsider):
    change_project(lead, name="mira")
    theirs = add(outsider, "mira")

    erase_all(lead, "entry", add(member, "Mira").number)

    assert (fresh(member.actor).name, fresh(project).name) == ("mira", "mira")
    assert fresh(theirs).statement == "mira"
    assert_verifies(project)


def test_only_a_lead_in_the_browser_erases(lead, member, auditor, assistant, outsider):
    entry = add(member, SECRET)
    for caller in (member, auditor, assistant):
        with pytest.raises(Forbidden):
            erase(caller, "entry", entry.number, "asked for", seen=99)
        with pytest.raises(Forbidden):
            preview(caller, "entry", entry.number)
    with pytest.raises(NotFound):
        erase_all(outsider, "entry", entry.number)


def test_an_altered_row_is_not_erased(lead):
    entry = add(lead, SECRET)
    Entry.objects.update(statement="Labels are blue.")

    with pytest.raises(Tampered):
        erase_all(lead, "entry", entry.number)
    assert not Event.objects.filter(type="entry.erased").exists()


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("Straße 12.", "in der STRASSE\u00a0 12, links", True),
        ("call 😀 now", json.dumps("call 😀\nnow"), True),
        ("C:\\new\\table", json.dumps("open C:\\new\\table"), True),
        ("a/b", r'"a\/b"', True),
        ("密码是 1234", "他说密码是1234。", True),
        ("Привет, мир", "Он сказал: ПРИВЕТ, МИР", True),
        ("-> <-", "see  -> <-", True),
        ("x < 5", "x > 5", False),
        ("100% of it", "100 and all of it", False),
    ],
)
def test_words_are_found_however_they_are_written(lead, phrase, text, found):
    entry = add(lead, phrase)
    record_episode(lead, "Log", text)

    assert Phrases(phrase).are_in(text) is found
    assert len(preview(lead, "entry", entry.number).copies) == found


def doubts(lead, noun, number, phrase=""):
    return {copy.subject: copy.doubt for copy in preview(lead, noun, number, phrase).copies}


@pytest.mark.parametrize(
    ("phrase", "text", "whole"),
    [
        ("Use room 4", "Use room 42", False),
        ("Use room 4", "Use room 4.5", False),
        ("Use room 4", "Reuse room 4", False),
        ("500 each", "1,500 each", False),
        ("राम", "रामायण", False),
        ("Use room 4", "Use room 42, or use room 4. 5 is shut.", True),
        ("Use room 4", json.dumps("So:\nuse room 4"), True),
        ("密码是 1234", "他说密码是1234吧", True),
        ("สมชาย", "คุณสมชายมา", True),
    ],
)
def test_a_match_that_runs_on_into_a_word_or_number_is_not_whole(phrase, text, whole):
    assert Phrases(phrase).are_in(text)
    assert Phrases(phrase).are_in(text, whole=True) is whole


def test_a_reason_is_sure_only_on_the_archived_line_that_it_was_copied_to(lead, member):
    proposal = retraction(member, add(member, "Labels are blue."), "wrong")
    approve(lead, proposal)
    record_episode(member, "Call", "Report a wrong label.")

    assert doubts(lead, "proposal", proposal.number) == {"entry:1": "", "episode:1": SAME_REASON}
    assert doubts(lead, "proposal", proposal.number, "wrong label")["episode:1"] == ""


def test_a_decision_records_episode_goes_with_it_unless_another_entry_cites_it(lead):
    document = f"# Addresses\n\n## Status\n\nAccepted\n\n## Decision\n\n{SECRET}\n"
    bring(lead, document, "0001-a.md", adopt=True)
    assert doubts(lead, "entry", 1)["episode:1"] == ""

    add(lead, "Post is forwarded.", episodes=[1])
    assert doubts(lead, "entry", 1)["episode:1"] == "Entry 2 cites it too."

    erase_all(lead, "entry", 1)
    assert Episode.objects.get().text == ""
    assert_verifies(lead.project)


def test_an_import_forgets_the_id_and_file_name_of_an_erased_record(lead):
    bring(lead, "id,statement\nJane Roe,Is on leave\n", "Jane.csv", adopt=True)
    assert "Jane" in str(list(ImportedLine.objects.values_list()))

    erase_all(lead, "entry", 1)

    assert "Jane" not in str(list(ImportedLine.objects.values_list()))


def test_without_a_choice_only_the_sure_matches_go(lead):
    secret, current = add(lead, "Pin 12"), add(lead, "Use Pin 12 here")
    sure, doubtful = (record_episode(lead, "Call", s) for s in ("It is pin 12", "Pin 123 is old"))

    erase(lead, "entry", secret.number, "asked for", seen=preview(lead, "entry", 1).head)

    assert [row for row in (secret, current, sure, doubtful) if fresh(row).erased] == [secret, sure]
