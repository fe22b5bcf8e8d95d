from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from typing import Any

from memory.permissions import Caller
from memory.reads.exports.context import agents_md
from memory.reads.exports.ledger import ledger_export
from memory.reads.exports.spreadsheets import record_csv
from review.management import base
from review.management.operator import operator_of

FORMATS: dict[str, Callable[[Caller], Iterable[str]]] = {
    "agents-md": lambda caller: [agents_md(caller)],
    "csv": record_csv,
    "ledger": ledger_export,
}


class Command(base.Command):
    help = "Print a project as a context file, a spreadsheet or a signed ledger."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "--format",
            required=True,
            choices=FORMATS,
            help="agents-md: what is said now; csv: every entry; ledger: every event",
        )

    def handle(self, *args: Any, slug: str, format: str, **options: Any) -> None:
        pieces = FORMATS[format](operator_of(slug))
        with self.byte_progress("Exporting") as progress:
            for piece in pieces:
                self.stdout.write(piece, ending="")
                progress.update(len(piece))
