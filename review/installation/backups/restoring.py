"""Loads a backup into an empty installation: all of it, or nothing."""

from collections.abc import Callable

import psycopg
from django import db
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from memory.errors import Invalid, WrongState
from review.installation import schema, startup
from review.installation.backups import archive, tables
from review.installation.errors import SetupError, first_line
from review.installation.secrets import KEY_SECRET, SECRET_KEY

MISFITS = (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError, db.IntegrityError)


def restore(backup: archive.Reader, advance: Callable[[int], object]) -> None:
    """`advance` is told of each number of bytes loaded."""
    manifest = backup.manifest
    _check_usable(manifest)
    with schema.migration_lock():
        with transaction.atomic():
            connection.connection.execute("SET LOCAL statement_timeout = 0")
            _claim_empty_database()
            _make_tables(manifest.migrations)
            try:
                _load(backup, advance)
            except MISFITS as error:
                raise Invalid(
                    f"The backup does not fit its tables: {first_line(error)}. "
                    "Nothing was restored."
                ) from error
            # Before the commit: an empty installation has no use for its old secrets, but
            # the record must never be there without its own.
            _keep_secrets(manifest)
        schema.bring_up_to_date()
    tables.execute("ANALYZE {}", *_our_tables())


def _check_usable(manifest: archive.Manifest) -> None:
    if schema.unknown_migration(manifest.migrations):
        raise Invalid(
            f"This backup was made by a later release ({manifest.release}). "
            "Upgrade, then restore it."
        )
    if KEY_SECRET.from_environment not in ("", manifest.key_secret):
        raise SetupError(
            f"{KEY_SECRET.variable} is not the key secret of this backup. Unset it, restore, "
            f"and take the right one from {startup.home().path / KEY_SECRET.file}."
        )


def _claim_empty_database() -> None:
    # Asked before the lock too, so that a mistaken restore never stalls a live installation.
    if not schema.has_people():
        tables.execute("LOCK TABLE {}", *_our_tables())
        if not schema.has_people():
            return
    raise WrongState(
        "This installation is not empty, so nothing was restored. "
        "Point CORRIGENDA_HOME or DATABASE_URL at a new one."
    )


def _make_tables(migrations: list[tuple[str, str]]) -> None:
    """Leaves the tables as they were in the release that made the backup."""
    if set(_applied()) == set(migrations):
        return
    tables.execute("DROP TABLE IF EXISTS {} CASCADE", *_our_tables(), "django_migrations")
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(migrations, plan=plan)


def _load(backup: archive.Reader, advance: Callable[[int], object]) -> None:
    names = _our_tables()
    # The ledger's triggers refuse TRUNCATE. Foreign keys are still checked.
    for name in names:
        tables.execute("ALTER TABLE {} DISABLE TRIGGER USER", name)
    tables.execute("TRUNCATE {} CASCADE", *names)
    connection.connection.execute("SET CONSTRAINTS ALL DEFERRED")
    for table in backup.manifest.tables:
        tables.copy_in(table.name, table.columns, archive.counted(backup.rows(table), advance))
        tables.set_last_ids(table.name, table.last_ids)
    connection.check_constraints()
    for name in names:
        tables.execute("ALTER TABLE {} ENABLE TRIGGER USER", name)


def _keep_secrets(manifest: archive.Manifest) -> None:
    for secret, value in ((SECRET_KEY, manifest.secret_key), (KEY_SECRET, manifest.key_secret)):
        if not secret.from_environment:
            startup.home().write(secret.file, value)
    settings.SECRET_KEY = SECRET_KEY.read(startup.home())
    settings.CORRIGENDA_KEY_SECRET = manifest.key_secret


def _applied() -> list[tuple[str, str]]:
    return list(MigrationRecorder(connection).applied_migrations())


def _our_tables() -> list[str]:
    return tables.made_by(_applied())
