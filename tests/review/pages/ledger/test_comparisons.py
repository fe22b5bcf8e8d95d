"""A failed comparison with a checkpoint stays until a lead explains it."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from memory.models import Event, FailedComparison
from memory.reads.exports.ledger import checkpoint
from tests.memory.ledger.tampering import lost_checkpoint
from tests.memory.reads.history.stories import text_of
from tests.support.acts import assert_verifies
from tests.support.pages import submit

LEDGER = "/p/orchard/ledger/"
FAILED = "A comparison with a checkpoint failed"


def compare(client, kept):
    upload = {"checkpoint": SimpleUploadedFile("kept.json", kept.line().encode())}
    return client.post(f"{LEDGER}verify/", upload, follow=True)


@pytest.mark.parametrize("door", ["page", "command"])
def test_only_a_leads_explanation_clears_it(project, lead, auditor, signed_in, tmp_path, door):
    kept = lost_checkpoint(project)
    if door == "page":
        compare(signed_in(auditor), kept)
    else:
        (tmp_path / "kept.json").write_text(kept.line())
        with pytest.raises(CommandError, match="cut short"):
            call_command("verify", checkpoint=tmp_path / "kept.json")
    address = f"{LEDGER}comparisons/{FailedComparison.objects.get().pk}/"
    assert signed_in(auditor).post(address, {"note": "All is well."}).status_code == 403

    client = signed_in(lead)
    for act in ("repair", "verify"):
        page = text_of(client.post(f"{LEDGER}{act}/", follow=True))
        assert FAILED in page
        assert "intact" not in page.lower()
    assert FAILED in text_of(compare(client, checkpoint(lead)))
    call_command("verify", stderr=(warned := io.StringIO()))
    assert "no lead has explained it" in warned.getvalue()

    assert submit(client, address, "Sign the explanation", note=" ").status_code == 422
    page = text_of(submit(client, address, "Sign the explanation", note="A backup was restored."))
    assert FAILED not in page
    assert "lena explained that" in page
    assert "A backup was restored." in page
    assert client.post(address, {"note": "Twice."}).status_code == 409
    assert Event.objects.filter(type="ledger.explained").count() == 1
    assert_verifies(project)


def test_another_projects_checkpoint_is_only_the_wrong_file(lead, outsider, signed_in):
    compare(signed_in(lead), checkpoint(outsider))

    assert FAILED not in text_of(signed_in(lead).get(LEDGER))
