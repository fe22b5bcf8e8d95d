"""Copies a live installation into a backup file. Writers do not wait for it."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from memory.errors import Invalid, WrongState
from review.installation import schema
from review.installation.backups import archive, tables
from review.installation.home import written_whole

# A restore would bring back sign-ins that have ended since.
LEFT_OUT = {"django_session"}
SNAPSHOT = """
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL DateStyle = ISO;
    SET LOCAL IntervalStyle = postgres;
    SET LOCAL extra_float_digits = 3;
    SET LOCAL statement_timeout = 0
"""


def back_up(path: Path, advance: Callable[[int], object]) -> archive.Manifest:
    """`advance` is told of each number of bytes copied."""
    _check_destination(path)
    if not schema.has_people():
        # Most likely a job that runs with the wrong home, and would replace a good backup.
        raise WrongState(
            "This installation is empty, so there is nothing to back up. "
            "Check CORRIGENDA_HOME and DATABASE_URL."
        )
    with written_whole(path) as draft, archive.writing(draft) as writer, transaction.atomic():
        connection.connection.execute(SNAPSHOT)
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        names = [name for name in tables.made_by(migrations) if name not in LEFT_OUT]
        manifest = archive.Manifest(
            release=version("corrigenda"),
            made_at=timezone.now(),
            secret_key=settings.SECRET_KEY,
            key_secret=settings.CORRIGENDA_KEY_SECRET,
            migrations=migrations,
            tables=[_add_table(writer, name, advance) for name in names],
        )
        writer.add_manifest(manifest)
    return manifest


def _check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise Invalid(f"There is no folder {path.parent}.")
    if path.exists() and not (
        path.is_file() and (path.stat().st_size == 0 or archive.is_backup(path))
    ):
        raise Invalid(f"{path} exists and is not a backup, so it is not replaced.")


def _add_table(
    writer: archive.Writer, name: str, advance: Callable[[int], object]
) -> archive.DumpedTable:
    columns = tables.columns(name)
    size, sha256 = writer.add_rows(name, archive.counted(tables.copy_out(name, columns), advance))
    last_ids = tables.last_ids(name, columns)
    return archive.DumpedTable(
        name=name, columns=columns, last_ids=last_ids, size=size, sha256=sha256
    )
