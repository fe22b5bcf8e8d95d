from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse

from memory.actions.archive import archive_project, unarchive_project
from memory.actions.delete_project import NotTaken, delete_project
from memory.actions.people import find_person
from memory.actions.projects import create_project
from memory.models import Policy, Project
from memory.permissions import OPERATOR
from review.management import base
from review.management.operator import operator_of

CHANGES = {
    "archive": "Make it read-only, and take it out of queues and menus.",
    "unarchive": "Put it back in use.",
    "delete": "Delete it for good, once it is archived and you have exported its ledger.",
}


class Command(base.Command):
    help = "Add, archive or delete a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add a project.")
        add.add_argument("slug", help="its address: /p/SLUG/")
        add.add_argument(
            "--lead",
            action="append",
            required=True,
            metavar="USERNAME",
            help="give it twice for the independent policy",
        )
        add.add_argument("--name", default="")
        add.add_argument("--policy", choices=Policy.values, default=Policy.STANDARD)
        add.add_argument("--time-zone", default="UTC", help="where ending dates pass at midnight")
        for name, about in CHANGES.items():
            actions.add_parser(name, help=about, description=about).add_argument("slug")

    def handle(self, *, action: str, slug: str, **options: Any) -> None:
        if action == "add":
            self.add(slug, **options)
            return
        operator = operator_of(slug)
        match action:
            case "archive":
                archive_project(operator)
                self.stdout.write(f"{operator.project} is archived.")
            case "unarchive":
                unarchive_project(operator)
                self.stdout.write(f"{operator.project} is in use.")
            case "delete":
                self.delete(operator.project)

    def delete(self, project: Project) -> None:
        try:
            delete_project(OPERATOR, project)
        except NotTaken as refusal:
            export = f"corrigenda export {project.slug} --format ledger > {project.slug}.jsonl"
            raise CommandError(f"{refusal.message} Run `{export}`.") from None
        self.stdout.write(f"Deleted {project}.")

    def add(
        self, slug: str, *, lead: list[str], name: str, policy: str, time_zone: str, **_: Any
    ) -> None:
        leads = [find_person(username) for username in lead]
        project = create_project(
            OPERATOR, slug, leads, name=name, policy=policy, time_zone=time_zone
        )
        self.stdout.write(
            f"Added {project}: {settings.CORRIGENDA_URL}{reverse('record', args=[slug])}"
        )
