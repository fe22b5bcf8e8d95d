from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from memory.actions.reindex import reindex
from memory.models import Project
from review.management import base
from review.management.operator import operator_of


class Command(base.Command):
    help = (
        "Build the search index again from the record. An upgrade does this by itself where "
        "needed. Meanwhile the project can be read, and writes to it wait."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", nargs="?", metavar="SLUG", help="default: every project")

    def handle(self, *args: Any, slug: str | None, **options: Any) -> None:
        projects = [operator_of(slug).project] if slug else list(Project.objects.order_by("slug"))
        if not projects:
            self.stdout.write("There is no project to index.")
        for project in projects:
            progress: tqdm[None]
            with self.progress(label=project.slug, unit=" statements") as progress:
                count = reindex(project, progress.update)
            self.stdout.write(f"{project.slug}: {count:,} in the index.")
