import json

from review.installation.backups import archive
from tests.review.installation.test_backups import CARRY_ON, READ, empty, original
from tests.support.server import wait_until

__all__ = ["empty", "original"]  # fixtures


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
