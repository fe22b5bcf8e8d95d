import psycopg
from django import db

from memory.errors import Refusal

# SQLSTATE classes: a broken connection, no room for another, and a server that is shutting down.
AWAY = ("08", "53", "57P")


class SetupError(Refusal):
    """The installation cannot run as it is set up. The message says what to change."""

    code = "setup"


def first_line(error: BaseException) -> str:
    """PostgreSQL names the cause first; what follows is hints, and may quote stored text."""
    lines = str(error).strip().splitlines()
    return " ".join(lines[0].split()) if lines else type(error).__name__


def is_database_away(error: BaseException | None) -> bool:
    if isinstance(error, db.Error):
        error = error.__cause__
    if not isinstance(error, psycopg.OperationalError | psycopg.InterfaceError):
        return False
    return error.sqlstate is None or error.sqlstate.startswith(AWAY)
