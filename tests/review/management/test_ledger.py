import io

import pytest
from django.core.management import CommandError, call_command

from memory.models import Entry, Receipt
from tests.memory.ledger.tampering import exported, undone
from tests.support.acts import add


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def test_verify_covers_every_project_and_names_the_bad_one(lead, outsider):
    add(lead, "Labels are blue.")
    assert run("verify") == "harbour: intact, 6 events.\norchard: intact, 7 events.\n"

    Entry.objects.update(state="expired")
    with pytest.raises(CommandError, match="orchard: The state of entry 1 is not what"):
        run("verify")
    assert run("verify", "harbour") == "harbour: intact, 6 events.\n"


def test_a_checkpoint_finds_its_own_project(lead, outsider, tmp_path):
    kept = tmp_path / "kept.json"
    kept.write_text(run("checkpoint", "orchard"))
    assert run("verify", "--checkpoint", kept).startswith("orchard: intact, 6 events. It holds")

    with undone():
        add(lead, "Labels are blue.")
        kept.write_text(run("checkpoint", "orchard"))
    with pytest.raises(CommandError, match="orchard: Event 7 is missing"):
        run("verify", "--checkpoint", kept)
    with pytest.raises(CommandError, match="another ledger"):
        run("verify", "harbour", "--checkpoint", kept)


@pytest.mark.parametrize("format", ["agents-md", "csv", "ledger"])
def test_each_export_holds_the_record_and_leaves_a_receipt(lead, format):
    add(lead, "Labels are blue.")

    assert "Labels are blue." in run("export", "orchard", "--format", format)
    receipt = Receipt.objects.get()
    assert (receipt.door, receipt.actor.name, receipt.asked) == (
        "command",
        "system",
        {"format": format},
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "nowhere"], "There is no project"),
        (["checkpoint", "nowhere"], "There is no project"),
        (["export", "nowhere", "--format", "csv"], "There is no project"),
        (["verify", "--file", "/nonexistent"], "No such file"),
        (["verify", "--checkpoint", __file__], "not a checkpoint"),
        (["verify", "orchard", "--file", __file__], "not allowed with"),
    ],
)
def test_a_mistake_gets_one_clear_line(db, arguments, words):
    with pytest.raises(CommandError, match=words):
        run(*arguments)


def test_a_file_is_verified_where_there_is_no_installation(project, installation):
    (installation.folder / "ledger").write_text("".join(exported(project)))
    (installation.folder / "kept").write_text(run("checkpoint", "orchard"))

    result = installation.run("verify", "--file", "ledger", "--checkpoint", "kept")

    assert result.stdout.startswith("ledger: intact, 6 events. It holds all 6 events")
    assert not installation.home.exists()
