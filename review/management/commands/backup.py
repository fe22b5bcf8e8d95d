from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.template.defaultfilters import filesizeformat

from review.installation.backups.making import back_up
from review.management import base


class Command(base.Command):
    help = (
        "Copy the whole installation, secrets included, into one file. "
        "The server may be running. An earlier backup at that path is replaced."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with self.byte_progress("Backing up") as progress:
            back_up(file.resolve(), progress.update)
        size = filesizeformat(file.stat().st_size)
        self.stdout.write(f"Backed up to {file} ({size}). It holds the secrets: keep it private.")
