"""What an earlier release stored opens, whole, in this one."""

import gzip
import json
from pathlib import Path
from secrets import token_hex

import psycopg
import pytest

from tests import formats
from tests.formats.sample import RULES, SECRETS
from tests.support.database import create_external_database
from tests.support.server import temporary_installation

SAMPLES = sorted(path.parent for path in Path(formats.__file__).parent.glob("*/ledger.jsonl"))
CARRY_ON = """
from memory import tokens
from memory.models import Door, Person
from memory.permissions import Caller
from tests.support.acts import add, approve, pending, served
from tests.support.importing import bring, outcomes
ada = Person.objects.get(username="ada")
lead = Caller.find(ada, "example", Door.PAGE)
assert ada.check_password("a long walk to the harbour")
bot = tokens.authenticate({token!r}, Door.API)
assert "The free trial lasts 21 days." in served(bot, "trial of 30 days")
assert add(lead, "the door code is on the fridge").proposal.is_pending
assert outcomes(bring(lead, {rules!r})) == ["unchanged", "unchanged"]
assert "pending" not in outcomes(bring(lead, {context!r}, name="exported.md"))
assert "2 hours" in approve(lead, pending(lead.project)[0]).statement
"""


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.name)
def sample(request):
    return request.param


@pytest.fixture
def url(test_cluster):
    return create_external_database(test_cluster, f"sample_{token_hex(4)}")


def carry_on(site, sample):
    """Old secrets sign, old fingerprints and import state match, and the old head is there."""
    token = "_".join(json.loads((sample / "token.json").read_text()))
    context = (sample / "context.md").read_text()
    site.python(CARRY_ON.format(token=token, rules=RULES.format(3), context=context))
    site.run("verify", "example", "--checkpoint", sample / "checkpoint.json")
    site.run("verify")


def test_there_is_a_sample():
    assert SAMPLES


def test_a_ledger_export_verifies_against_its_checkpoint(installation, sample):
    files = ("--file", sample / "ledger.jsonl", "--checkpoint", sample / "checkpoint.json")
    assert installation.run("verify", *files, check=False).returncode == 0


def test_a_database_is_migrated_and_carries_on(url, sample):
    with psycopg.connect(url) as database:
        database.execute(gzip.decompress((sample / "database.sql.gz").read_bytes()))
    with temporary_installation(DATABASE_URL=url, **SECRETS) as site:
        carry_on(site, sample)
        site.run("project", "delete", "example")
    with psycopg.connect(url) as database:
        names = [name for (name,) in database.execute("SELECT username FROM memory_person")]
    assert "ada" in names
    assert not any(".example" in name for name in names)


def test_a_backup_restores_with_its_secrets_and_carries_on(url, sample):
    with temporary_installation(DATABASE_URL=url) as site:
        site.run("restore", sample / "corrigenda.backup")
        carry_on(site, sample)
