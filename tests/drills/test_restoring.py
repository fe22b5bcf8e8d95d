"""Round trips between real installations, by the real commands."""

import json
from secrets import token_hex

import pytest

from review.installation.backups import archive
from tests.drills.test_backups import AWKWARD, READ, original, rewritten
from tests.support.database import create_external_database
from tests.support.server import temporary_installation, wait_until

__all__ = ["original"]  # a fixture

CARRY_ON = """
import pytest
from django.db import Error, connection
from tests.support.acts import add, join
add(join(lead.project, "nils", "member"), "Life goes on after a restore.")
assert_verifies(lead.project)
with pytest.raises(Error):
    connection.cursor().execute("UPDATE memory_event SET signature = ''")
"""


@pytest.fixture
def empty(test_cluster):
    url = create_external_database(test_cluster, f"empty_{token_hex(4)}")
    with temporary_installation(DATABASE_URL=url) as installation:
        yield installation


def test_a_restore_into_another_database_gives_the_same_head_record_and_secrets(original, empty):
    assert AWKWARD in original.record["record"]
    empty.run("restore", original.backup)
    assert json.loads(empty.python(READ + CARRY_ON)) == original.record


def test_a_restore_that_is_refused_or_fails_leaves_the_installation_empty(original, empty):
    def refusal(change, **environment):
        path = rewritten(original.backup, empty.folder / "changed.backup", change)
        return empty.run("restore", path, check=False, **environment).stderr

    assert "later release" in refusal(lambda m: m["migrations"].append(["memory", "9999_future"]))
    assert "not the key secret" in refusal(lambda m: None, CORRIGENDA_KEY_SECRET="k" * 32)
    assert "Nothing was restored" in refusal(lambda m: [t["columns"].pop() for t in m["tables"]])
    assert not (empty.home / "key-secret").exists()
    assert "is empty" in empty.run("backup", "nothing.backup", check=False).stderr


def test_a_backup_from_before_a_migration_restores_under_a_running_server(original, empty):
    original.run("migrate", "mfa", "0001")
    original.run("backup", earlier := empty.folder / "earlier.backup")
    with archive.reading(earlier) as backup:
        assert sum(app == "mfa" for app, _ in backup.manifest.migrations) == 1

    empty.start()
    empty.run("restore", earlier)
    wait_until(lambda: "changed the secrets" in empty.output, "the server notices")
    empty.run("migrate", "--check")
    assert json.loads(empty.python(READ + CARRY_ON)) == original.record
