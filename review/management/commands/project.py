from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from memory.actions.people import find_person
from memory.actions.projects import create_project
from memory.models import Policy
from memory.permissions import OPERATOR
from review.management import base


class Command(base.Command):
    help = "Add a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_subparsers(dest="action", required=True).add_parser("add", help=self.help)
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

    def handle(
        self, *, slug: str, lead: list[str], name: str, policy: str, time_zone: str, **_: Any
    ) -> None:
        leads = [find_person(username) for username in lead]
        project = create_project(
            OPERATOR, slug, leads, name=name, policy=policy, time_zone=time_zone
        )
        self.stdout.write(
            f"Added {project}: {settings.CORRIGENDA_URL}{reverse('record', args=[slug])}"
        )
