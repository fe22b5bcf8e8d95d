"""Django's PostgreSQL back end, quicker to recover when the database has restarted."""
