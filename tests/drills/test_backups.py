"""A backup of a real installation. test_restoring.py restores it."""

import json
import zipfile
from contextlib import suppress

import pytest

from memory.errors import Invalid
from review.installation.backups import archive
from tests.support.server import temporary_installation

AWKWARD = "Tabs\tand \\N, \\. and\nnew lines stay as they are: 邮件 ✓"
WRITE = f"""
from memory.actions.people import create_person
from memory.actions.projects import create_project
from memory.models import Door
from memory.permissions import OPERATOR, Caller
from tests.support.acts import add, approve, correct, join
lena = create_person("lena", password="a long walk to the harbour")
project = create_project(OPERATOR, "orchard", [lena])
member = join(project, "mira", "member")
add(member, {AWKWARD!r})
entry = add(member, "The welcome email goes out 24 hours after signup.")
proposal = correct(member, entry, "The welcome email goes out 2 hours after signup.")
approve(Caller.find(lena, "orchard", Door.PAGE), proposal)
"""
READ = """
import json
from django.conf import settings
from memory.models import Door, Head, Person
from memory.permissions import OPERATOR, Caller
from tests.support.acts import assert_verifies, served
lead = Caller.find(Person.objects.get(username="lena"), "orchard", Door.PAGE)
assert_verifies(lead.project)
print(json.dumps({
    "head": Head.objects.get().hash,
    "record": sorted(served(lead)),
    "found": served(lead, "welcome email"),
    "secrets": [settings.SECRET_KEY, settings.CORRIGENDA_KEY_SECRET],
}))
"""


@pytest.fixture(scope="module")
def original(migrated_data):
    with temporary_installation(migrated_data) as installation:
        installation.record = json.loads(installation.python(WRITE + READ))
        installation.backup = installation.folder / "team.backup"
        installation.run("backup", installation.backup)
        yield installation


def rewritten(backup, path, change):
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(path, "w") as target:
        members = {name: source.read(name) for name in source.namelist()}
        manifest = json.loads(members[archive.MANIFEST])
        change(manifest)
        for name, content in (members | {archive.MANIFEST: json.dumps(manifest)}).items():
            target.writestr(name, content)
    return path


def test_only_its_owner_can_read_a_backup(original):
    assert original.backup.stat().st_mode & 0o777 == 0o600


def test_a_restore_over_a_record_is_refused(original):
    assert "not empty" in original.run("restore", original.backup, check=False).stderr


def test_a_backup_does_not_replace_a_file_that_is_not_one(original):
    (notes := original.folder / "notes.txt").write_text("mine")
    assert "not a backup" in original.run("backup", notes, check=False).stderr
    assert notes.read_text() == "mine"


def test_a_cut_or_altered_file_is_refused_or_reads_the_same(original, tmp_path):
    def content(path):
        with archive.reading(path) as backup:
            return backup.manifest, [b"".join(backup.rows(t)) for t in backup.manifest.tables]

    whole, expected = original.backup.read_bytes(), content(original.backup)
    damaged = tmp_path / "damaged.backup"
    for place in range(0, len(whole), 97):
        damaged.write_bytes(whole[:place])
        with pytest.raises(Invalid, match="damaged"):
            content(damaged)
        damaged.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        with suppress(Invalid):  # a zip has bytes that mean nothing, such as its files' times
            assert content(damaged) == expected


def test_a_later_format_asks_for_an_upgrade(original, tmp_path):
    later = rewritten(original.backup, tmp_path / "later.backup", lambda m: m.update(version=2))
    with pytest.raises(Invalid, match="Upgrade"), archive.reading(later):
        pass
