from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from review.installation.backups import archive
from review.installation.backups.restoring import restore
from review.management import base


class Command(base.Command):
    help = (
        "Load a backup into an empty installation. "
        "It may come from an earlier release, or from another version of PostgreSQL."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with archive.reading(file) as backup:
            size = sum(table.size for table in backup.manifest.tables)
            with self.byte_progress("Restoring", total=size) as bar:
                restore(backup, bar.update)
        self.stdout.write(
            f"Restored the installation as it was at {backup.manifest.made_at:%Y-%m-%d %H:%M} UTC. "
            "`corrigenda verify` checks its ledgers."
        )
