"""Checks that a database suits us, and keeps its tables at this release's migrations."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from memory.actions import reindex
from review.installation.errors import SetupError
from review.installation.postgres.binaries import OLDEST

MIGRATION_LOCK = int.from_bytes(b"corrigen")


def connect() -> psycopg.Connection:
    """A connection outside the pool. Unlike the pool, it fails at once and says why."""
    return psycopg.connect(**connection.get_connection_params(), autocommit=True)


def check_server() -> None:
    with connect() as server:
        if (major := server.info.server_version // 10_000) < OLDEST:
            raise SetupError(f"The database runs PostgreSQL {major}; {OLDEST} or later is needed.")
        is_unicode = server.info.parameter_status("server_encoding") == "UTF8"
        if not is_unicode or server.execute("SELECT lower('ÜП')").fetchone() != ("üп",):
            raise SetupError(
                "The database cannot fold the case of letters outside ASCII. Create it with: "
                "CREATE DATABASE corrigenda TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8'"
            )


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes()) and (
        settings.CACHES["default"]["LOCATION"] in connection.introspection.table_names()
    )


def unknown_migration(migrations: Iterable[tuple[str, str]]) -> str | None:
    on_disk = MigrationLoader(None).disk_migrations
    known = set(on_disk).union(*(migration.replaces for migration in on_disk.values()))
    return next((".".join(key) for key in migrations if key not in known), None)


def refuse_later_release() -> None:
    if name := unknown_migration(MigrationRecorder(connection).applied_migrations()):
        raise SetupError(
            f"The database has a migration that this release does not know ({name}). "
            "Run the release that last used it, or restore a backup made before that."
        )


def migrate() -> None:
    """Of several processes that start together, one migrates and the others wait for it."""
    if is_current() and not reindex.outdated():
        return
    with migration_lock():
        if not is_current():
            print("Bringing the database's tables up to date.", file=sys.stderr)
        bring_up_to_date()


def bring_up_to_date() -> None:
    if not is_current():
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        call_command("createcachetable", verbosity=0)
    for project in reindex.outdated():
        print(f"Building the search index of {project.slug} again.", file=sys.stderr)
        reindex.reindex(project)


@contextmanager
def migration_lock() -> Iterator[None]:
    # The lock belongs to an open transaction, as PgBouncer does not keep sessions. Those who
    # wait ask again and again, so that they leave its connections to the one who migrates.
    with connect() as holder:
        while True:
            with holder.transaction():
                holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                taken = holder.execute("SELECT pg_try_advisory_xact_lock(%s)", [MIGRATION_LOCK])
                if taken.fetchone() == (True,):
                    yield
                    return
            time.sleep(0.2)


def has_people() -> bool:
    """Nothing can be recorded without a person, so a database with none is empty."""
    table = settings.AUTH_USER_MODEL.replace(".", "_").lower()
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
        return cursor.fetchone() is not None
