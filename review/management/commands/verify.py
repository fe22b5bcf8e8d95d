from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from memory.chain.checkpoints import Checkpoint
from memory.chain.files import verify_file
from memory.errors import Tampered
from memory.ledger.verify import require_undeleted, verify
from memory.models import Head, Project
from memory.reads.comparisons import comparisons
from review.management import base
from review.management.operator import operator_of


class Command(base.Command):
    help = (
        "Check that the record was not altered. This checks every signature and link of a ledger, "
        "and that the tables say what its events say. It names the first bad place."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group()
        what.add_argument("slug", nargs="?", metavar="SLUG", help="default: every project")
        what.add_argument(
            "--file", type=Path, metavar="LEDGER", help="check an export, with no database"
        )
        parser.add_argument(
            "--checkpoint",
            type=Path,
            metavar="FILE",
            help="also check that nothing up to this checkpoint was cut off or rewritten",
        )

    def handle(
        self,
        *args: Any,
        slug: str | None,
        file: Path | None,
        checkpoint: Path | None,
        **options: Any,
    ) -> None:
        kept = None
        if checkpoint:
            with checkpoint.open("rb") as opened:
                kept = Checkpoint.read(opened)
        if file:
            self.check_file(file, kept)
        else:
            self.check_projects(_projects(slug, kept), kept)

    def check_file(self, path: Path, kept: Checkpoint | None) -> None:
        with (
            path.open("rb") as file,
            self.byte_progress("Verifying", path.stat().st_size or None) as progress,
        ):
            chain = verify_file(file, kept, progress.update)
        self.stdout.write(_verdict(str(path), chain.seq, kept))
        self.stdout.write(f"Ledger {chain.ledger}\nRoot key {chain.root}\nHead {chain.hash}")
        if not kept:
            self.stdout.write("Only --checkpoint can show that it is whole, and was not made anew.")

    def check_projects(self, projects: list[Project], kept: Checkpoint | None) -> None:
        if not projects:
            self.stdout.write("There is no project to verify.")
        problems = []
        for project in projects:
            total = Head.objects.filter(project=project).values_list("seq", flat=True).first()
            progress: tqdm[None]
            with self.progress(label=project.slug, total=total, unit=" events") as progress:
                result = verify(project, kept, progress.update)
            if result.problem:
                problems.append(f"{project.slug}: {result.problem}")
            else:
                self.stdout.write(_verdict(project.slug, result.events, kept))
                for failed in comparisons(project).unexplained:
                    self.stderr.write(
                        f"{project.slug}: a comparison with a checkpoint failed earlier, and no "
                        f"lead has explained it on the ledger page. {failed.problem}"
                    )
        if problems:
            raise CommandError(" ".join(problems))


def _projects(slug: str | None, kept: Checkpoint | None) -> list[Project]:
    if kept:
        require_undeleted(kept)
    if slug is not None:
        return [operator_of(slug).project]
    projects = list(Project.objects.order_by("slug"))
    if kept is None:
        return projects
    if named := [project for project in projects if str(project.ledger) == kept.ledger]:
        return named
    if made_anew := [project for project in projects if project.slug == kept.project]:
        return made_anew
    raise Tampered(f"No project here has the ledger of this checkpoint of {kept.project!r}.")


def _verdict(name: str, events: int, kept: Checkpoint | None) -> str:
    since = f" It holds all {kept.seq:,} events of the checkpoint." if kept else ""
    return f"{name}: intact, {events:,} events.{since}"
