from argparse import ArgumentParser
from typing import Any

from memory.reads.exports.ledger import checkpoint
from review.management import base
from review.management.operator import operator_of


class Command(base.Command):
    help = (
        "Print the signed head of a project's ledger. Keep it away from this server: "
        "with it, `verify --checkpoint` notices a cut-off tail, a restored backup or a rewrite."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        self.stdout.write(checkpoint(operator_of(slug)).line())
