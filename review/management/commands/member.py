from argparse import ArgumentParser
from typing import Any

from memory.actions.members import set_member
from memory.actions.people import find_person
from memory.models import Role
from review.management import base
from review.management.operator import operator_of


class Command(base.Command):
    help = "Add a person to a project, or change their role."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_subparsers(dest="action", required=True).add_parser("add", help=self.help)
        add.add_argument("slug")
        add.add_argument("username")
        add.add_argument("--role", choices=Role.values, required=True)

    def handle(self, *, slug: str, username: str, role: str, **_: Any) -> None:
        operator, person = operator_of(slug), find_person(username)
        set_member(operator, person, role)
        self.stdout.write(f"{person.username} is in {operator.project}, as {role}.")
