import os
from contextlib import contextmanager

import django.db.models  # Django cannot import its PostgreSQL back end before this.
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from tests.support.database import throwaway_cluster


@contextmanager
def database(*app):
    """Sets Django up on a throwaway database. Models can be imported only after that."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    with throwaway_cluster() as cluster:
        settings.DATABASES["default"]["HOST"] = cluster.parameters["host"]
        django.setup()
        call_command("migrate", *app, verbosity=0)
        try:
            yield
        finally:
            connection.close()
            connection.close_pool()
