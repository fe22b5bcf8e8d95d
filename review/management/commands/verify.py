from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from memory.errors import NotFound
from memory.ledger.verify import verify
from memory.models import Project
from review.management import base


class Command(base.Command):
    help = "Check that the record was not altered."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", nargs="?", metavar="SLUG", help="default: every project")

    def handle(self, *args: Any, slug: str | None, **options: Any) -> None:
        projects = Project.objects.filter(slug=slug) if slug else Project.objects.order_by("slug")
        if slug and not projects:
            raise NotFound(f"There is no project “{slug}”.")
        problems = []
        for project in projects:
            with self.progress(label=project.slug, unit=" events") as progress:
                result = verify(project, advance=progress.update)
            if result.problem:
                problems.append(f"{project.slug}: {result.problem}")
            else:
                self.stdout.write(f"{project.slug}: intact, {result.events:,} events.")
        if problems:
            raise CommandError(" ".join(problems))
