"""What every command shares: errors as one line, and progress on a terminal."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import psycopg
from django import db
from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from memory.errors import Refusal
from review.installation.errors import first_line

T = TypeVar("T")

# At Python's 700, the collector walks all that a large import holds over and over, to free nothing.
COLLECT_EVERY = 200_000

DATABASE_AWAY = (db.OperationalError, db.InterfaceError, psycopg.OperationalError)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turns what an operator can mend into a `CommandError`. A bug keeps its traceback."""
    try:
        yield
    except Refusal as refusal:
        raise CommandError(refusal.message) from refusal
    except DATABASE_AWAY as error:
        raise CommandError(f"The database is not available: {first_line(error)}") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise CommandError(f"{where}{error.strerror or error}.") from error


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        with plain_errors():
            return super().execute(*args, **options)

    def run_from_argv(self, argv: list[str]) -> None:
        """Leaves a `CommandError` to the caller, so that all errors are printed alike."""
        options = vars(self.create_parser(argv[0], argv[1]).parse_args(argv[2:]))
        gc.set_threshold(COLLECT_EVERY)
        self.execute(*options.pop("args", ()), **options)

    def progress(
        self, items: Iterable[T] | None = None, label: str = "", **options: Any
    ) -> "tqdm[T]":
        """Iterate over it, or use it in a `with` and call `update`. Options are tqdm's."""
        shown = {"disable": not sys.stderr.isatty(), "leave": False, "delay": 0.5}
        return tqdm(items, desc=label, **shown | options)  # type: ignore[arg-type]

    def byte_progress(self, label: str, total: int | None = None) -> "tqdm[None]":
        return self.progress(label=label, total=total, unit="B", unit_scale=True)
