"""A throwaway PostgreSQL, started by the first test that needs a database."""

import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import psycopg
import pytest
from django.conf import settings
from django.db import connection

from review.installation.home import Home
from review.installation.postgres.cluster import Cluster


@contextmanager
def throwaway_cluster(**server_settings):
    server_settings |= {"fsync": "off", "full_page_writes": "off"}
    with (
        tempfile.TemporaryDirectory(prefix="corrigenda-test-") as folder,
        Cluster(Home(Path(folder)), **server_settings).in_use() as cluster,
    ):
        yield cluster


def create_external_database(cluster, name, options=""):
    """Gives the DATABASE_URL of a new database whose owner is no superuser."""
    with psycopg.connect(**cluster.parameters, autocommit=True) as server:
        server.execute(f"CREATE ROLE {name} LOGIN")
        server.execute(f"CREATE DATABASE {name} OWNER {name} {options}")
    place = {key: cluster.parameters[key] for key in ("host", "port")}
    return f"postgresql://{name}@/{name}?{urlencode(place)}"


@pytest.fixture(scope="session")
def test_cluster():
    with throwaway_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole cluster is thrown away, even if a thread is still connected to it."""
    return True


@pytest.fixture(scope="session")
def django_db_modify_db_settings(test_cluster):
    settings.DATABASES["default"]["HOST"] = test_cluster.parameters["host"]
    operations = type(connection.ops)
    flush = operations.sql_flush

    def flush_past_triggers(*args, **kwargs):
        """The ledger's triggers refuse TRUNCATE, which is how a transactional test is undone."""
        return ["SET LOCAL session_replication_role = replica", *flush(*args, **kwargs)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "sql_flush", flush_past_triggers)
        yield
