"""What must be in place before a command can work: a database, its tables and the secrets."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.db import connection

from memory.ledger.keys import check_secret
from review.installation import schema
from review.installation.errors import SetupError
from review.installation.home import Home
from review.installation.postgres.cluster import Cluster
from review.installation.secrets import KEY_SECRET, SECRET_KEY


def home() -> Home:
    return Home(settings.CORRIGENDA_HOME)


def private_cluster() -> Cluster | None:
    return None if os.environ.get("DATABASE_URL") else Cluster(home())


@contextmanager
def database() -> Iterator[None]:
    cluster = private_cluster()
    with cluster.in_use() if cluster else nullcontext():
        try:
            schema.check_server()
            yield
        finally:
            disconnect()


def disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def load_secrets() -> None:
    """Puts the secrets into the settings, and makes them on first use."""
    if not KEY_SECRET.read(home()) and schema.has_people():
        raise SetupError(
            "The database holds a record, but the key secret that goes with it is missing. "
            f"Put it back in {home().path / KEY_SECRET.file}, or set {KEY_SECRET.variable}."
        )
    settings.CORRIGENDA_KEY_SECRET = KEY_SECRET.read_or_make(home())
    settings.SECRET_KEY = SECRET_KEY.read_or_make(home())
    if settings.CORRIGENDA_KEY_SECRET == settings.SECRET_KEY:
        raise SetupError(f"{KEY_SECRET.variable} and {SECRET_KEY.variable} must differ.")


def check_key_secret() -> None:
    # The check reads through today's models, which a database not yet upgraded may not fit.
    if schema.is_current():
        check_secret()
