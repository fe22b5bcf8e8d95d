"""A throwaway PostgreSQL, started by the first test that needs a database."""

import hashlib
import inspect
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import django
import psycopg
import pytest
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.test import TransactionTestCase

from review.installation.home import Home
from review.installation.postgres import binaries
from review.installation.postgres.cluster import Cluster
from tests.support.server import temporary_installation

# Filled by `migrate`, and never written by a test.
KEPT_TABLES = {"django_migrations", "django_content_type", "auth_permission"}


@contextmanager
def throwaway_cluster(data=None, **server_settings):
    """A new cluster, or a copy of the data folder of another."""
    server_settings |= {"fsync": "off", "full_page_writes": "off"}
    with tempfile.TemporaryDirectory(prefix="corrigenda-test-") as folder:
        cluster = Cluster(Home(Path(folder)), **server_settings)
        if data:
            shutil.copytree(data, cluster.data)
        with cluster.in_use():
            yield cluster


def create_external_database(cluster, name, options=""):
    """Gives the DATABASE_URL of a new database whose owner is no superuser."""
    with psycopg.connect(**cluster.parameters, autocommit=True) as server:
        server.execute(f"CREATE ROLE {name} LOGIN")
        server.execute(f"CREATE DATABASE {name} OWNER {name} {options}")
    place = {key: cluster.parameters[key] for key in ("host", "port")}
    return f"postgresql://{name}@/{name}?{urlencode(place)}"


def schema_digest():
    digest = hashlib.sha256(f"{django.__version__} {binaries.find(None, {})}".encode())
    for _, migration in sorted(MigrationLoader(None).disk_migrations.items()):
        digest.update(Path(inspect.getfile(type(migration))).read_bytes())
    return digest.hexdigest()[:16]


@pytest.fixture(scope="session")
def migrated_data(pytestconfig):
    """The data folder of a new installation. It is kept between runs until a migration changes."""
    cache = Home(pytestconfig.cache.mkdir("postgres"))
    data = cache.path / schema_digest()
    with cache.locked("making"):
        if not data.exists():
            for outdated in cache.path.glob("*/"):
                shutil.rmtree(outdated)
            with temporary_installation() as installation:
                installation.python("pass")
                shutil.copytree(installation.cluster.data, cache.path / "draft")
            (cache.path / "draft").rename(data)
    return data


@pytest.fixture(scope="session")
def test_cluster(migrated_data):
    with throwaway_cluster(migrated_data) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, test_cluster):
    connection.settings_dict["HOST"] = test_cluster.parameters["host"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", lambda case: empty_tables())
        yield
    connection.close_pool()


def empty_tables():
    """Undoes a test that committed. On small tables DELETE is much quicker than TRUNCATE."""
    tables = set(connection.introspection.table_names()) - KEPT_TABLES
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # past the ledger's triggers
        cursor.execute("; ".join(f'DELETE FROM "{table}"' for table in tables))
