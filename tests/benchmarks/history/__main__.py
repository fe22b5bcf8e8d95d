"""Syncs the real history of some repositories, and compares the record with their files.

uv run python -m tests.benchmarks.history FOLDER_OF_CLONES [NAME ...]
"""

import argparse
import os
import tempfile
from pathlib import Path

import django.db.models  # Django cannot import its PostgreSQL back end before this.
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from tests.support.database import throwaway_cluster


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path, help="a folder with a clone in each of its folders")
    parser.add_argument("names", nargs="*", help="only the clones whose names hold one of these")
    parser.add_argument("--commits", type=int, default=100, help="stop after so many that matter")
    parser.add_argument("--first-only", action="store_true", help="skip going commit by commit")
    options = parser.parse_args()
    clones = [
        folder
        for folder in sorted(options.clones.iterdir())
        if folder.is_dir() and any(name in folder.name for name in options.names or [""])
    ]
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    with throwaway_cluster() as cluster, tempfile.TemporaryDirectory() as scratch:
        settings.DATABASES["default"]["HOST"] = cluster.parameters["host"]
        django.setup()
        call_command("migrate", verbosity=0)
        from tests.benchmarks.history.replaying import measure

        try:
            is_right = measure(clones, Path(scratch), options.commits, options.first_only)
        finally:
            connection.close()
            connection.close_pool()
    raise SystemExit(0 if is_right else "The record differs from the files.")


if __name__ == "__main__":
    main()
