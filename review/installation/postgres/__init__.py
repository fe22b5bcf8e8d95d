"""The private PostgreSQL, which is used unless `DATABASE_URL` names another."""
