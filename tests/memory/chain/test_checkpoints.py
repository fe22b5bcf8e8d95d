import io
import json

import pytest

from memory.chain.checker import Broken, open_link
from memory.chain.checkpoints import Checkpoint, Foreign
from memory.chain.envelope import Link
from memory.chain.files import verify_file
from memory.errors import Forbidden, Invalid, Tampered
from memory.ledger.verify import verify
from memory.models import Head, Receipt, Verification
from memory.reads.exports.ledger import checkpoint
from tests.memory.ledger.tampering import as_file, cut_after, exported, sign_again, sql, undone
from tests.support.acts import add, assert_verifies


def assert_fails_only_against(project, kept, words):
    assert_verifies(project)
    verify_file(as_file(exported(project)))
    assert words in verify(project, kept).problem
    with pytest.raises(Broken, match=words):
        verify_file(as_file(exported(project)), kept)


def test_a_ledger_that_has_only_grown_passes(project, member, auditor):
    kept = checkpoint(auditor)
    add(member, "Labels are blue.")

    assert verify(project, kept).problem == ""
    assert verify_file(as_file(exported(project)), kept).seq == kept.seq + 1


def test_a_cut_off_tail_fails(project, member, auditor):
    add(member, "Labels are blue.")
    kept = checkpoint(auditor)
    cut_after(project, kept.seq - 1)
    sql("DELETE FROM memory_entry")

    assert_fails_only_against(project, kept, f"Event {kept.seq} is missing: the checkpoint reaches")


def test_a_restored_backup_fails_even_after_it_has_grown_past_the_checkpoint(project, member):
    with undone():
        add(member, "Labels are blue.")
        kept = checkpoint(member)
    add(member, "Labels are green.")
    add(member, "Buttons are round.")

    assert_fails_only_against(project, kept, f"Event {kept.seq} is not the one in the checkpoint")


def test_a_rewrite_signed_with_the_real_keys_fails(project, member, auditor):
    add(member, "Labels are blue.")
    seq = Head.objects.get().seq
    add(member, "Buttons are round.")
    kept = checkpoint(auditor)
    sign_again(project, seq, recorded="2020-01-01T00:00:00.000000Z")

    assert_fails_only_against(project, kept, f"Event {kept.seq} is not the one in the checkpoint")


def test_another_ledgers_checkpoint_fails_and_raises_no_alarm(project, outsider):
    with pytest.raises(Foreign, match="harbour"):
        verify(project, checkpoint(outsider))

    assert not Verification.objects.exists()


def test_changing_any_field_of_a_checkpoint_is_noticed(lead):
    fields = json.loads(checkpoint(lead).line())
    for name in Checkpoint._fields:
        for value in (fields[name] * 2, None, 10**30, "\ud800"):
            with pytest.raises(Tampered, match="does not match its signature"):
                Checkpoint.of(fields | {name: value})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_checkpoint_survives_being_saved_again(lead, encoding):
    kept = checkpoint(lead)
    saved = json.dumps(json.loads(kept.line()), indent=2).replace("\n", "\r\n")

    assert Checkpoint.read(io.BytesIO(saved.encode(encoding))) == kept


def test_a_checkpoint_and_an_event_cannot_pass_as_each_other(project, lead):
    kept = checkpoint(lead)
    with pytest.raises(Broken, match="not a well-formed envelope"):
        open_link(Link(kept.signed, kept.signature, None, None), kept.seq)
    for content in (exported(project)[1], "", "[" * 9_000):
        with pytest.raises(Invalid, match="not a checkpoint"):
            Checkpoint.read(as_file([content]))


def test_a_checkpoint_takes_a_person_and_leaves_a_receipt(auditor, assistant):
    checkpoint(auditor)
    with pytest.raises(Forbidden):
        checkpoint(assistant)

    receipt = Receipt.objects.get()
    assert (receipt.actor, receipt.asked) == (auditor.actor, {"format": "checkpoint"})
