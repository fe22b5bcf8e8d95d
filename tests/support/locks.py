from contextlib import contextmanager

import psycopg
from django.db import connection


@contextmanager
def lock_held(slug, parameters=None):
    """As a long import in another process holds it."""
    project = "SELECT id FROM memory_project WHERE slug = %s"
    with psycopg.connect(**parameters or connection.get_connection_params()) as holder:
        holder.execute("SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0")
        holder.execute(f"SELECT FROM memory_head WHERE project_id = ({project}) FOR UPDATE", [slug])
        yield
