from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from memory.actions.assistants import add_assistant
from memory.actions.people import find_person
from review.management import base
from review.management.operator import operator_of
from review.operations.addresses import mcp_address


class Command(base.Command):
    help = "Add an assistant to a project, and print its token."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(required=True, dest="action")
        add = actions.add_parser("add", help=self.help, description=self.help)
        add.add_argument("slug", metavar="SLUG", help="the project")
        add.add_argument("name", metavar="NAME", help="the name that history will show")
        add.add_argument(
            "--owner", required=True, metavar="USERNAME", help="the person who answers for it"
        )
        add.add_argument(
            "--may-end", action="store_true", help="let it declare work done without review"
        )
        add.add_argument(
            "--reviewed-in-git",
            action="store_true",
            help="let its syncs of one repository take effect at once",
        )

    def handle(self, *, slug: str, name: str, owner: str, may_end: bool, **options: Any) -> None:
        operator = operator_of(slug)
        project = operator.project
        issued = add_assistant(
            operator,
            name,
            find_person(owner),
            may_end=may_end,
            reviewed_in_git=options["reviewed_in_git"],
        )
        self.stdout.write(
            f"Added {issued.assistant.actor} to {project}.\n"
            f"MCP:  {mcp_address(project.slug)}\n"
            f"API:  {settings.CORRIGENDA_URL}/api/v1/projects/{project.slug}/\n"
            f"Its token is shown only this once:\n{issued.secret}"
        )
