import json
import shlex
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from tqdm import tqdm

from memory.actions.adopt_history import adopt_history
from memory.actions.import_source import default_name, import_source
from memory.actions.importing.report import Report
from memory.actions.people import find_person
from memory.errors import NotFound, Refusal
from memory.formats import files, readers
from memory.formats.choices import Choices
from memory.models import Door
from memory.permissions import Caller
from review.management import base

LISTED = 30
# Refusals also reach pages, so they name the field that they are about, and never a flag.
REMEDIES = {
    "force": "--name or --force",
    "format": "--format",
    "encoding": "--encoding",
    "date_order": "--date-order dmy or --date-order mdy",
    "column": "--column, as in --column statement=HEADER",
    "sheet": "--sheet",
}
OPTIONS = ("format", "date_order", "encoding", "afresh", "adopt", "force", "dry_run")
# Each may be given several times, and the source remembers it.
CHOICES = {
    "status": (
        "WORD=OUTCOME",
        "what a status means, as in Parked=refused; =current if none is given",
    ),
    "column": ("FIELD=HEADER", "which column of a table holds what, as in statement=Title"),
    "include": ("PATTERN", "read these files too"),
    "exclude": ("PATTERN", "leave these files out"),
}


class Command(base.Command):
    help = (
        "Import a context file, decision records or a table. Records become proposals in the "
        "queue, and importing a source again proposes only what changed in it."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the project")
        parser.add_argument("path", metavar="PATH", type=Path, help="a file, a folder or a zip")
        parser.add_argument(
            "--as", dest="username", required=True, metavar="USERNAME", help="who is importing"
        )
        parser.add_argument(
            "--format", metavar="F", help=f"{', '.join(readers.FORMATS)} (default: detected)"
        )
        parser.add_argument(
            "--name",
            metavar="SOURCE",
            help="how the source is known again (default: its path in its git repository)",
        )
        parser.add_argument(
            "--date-order", choices=readers.DATE_ORDERS, help="how to read dates like 03/04/2024"
        )
        parser.add_argument("--encoding", metavar="E", help="such as cp1250 (default: detected)")
        for name, (metavar, what) in CHOICES.items():
            parser.add_argument(
                f"--{name}", metavar=metavar, action="append", default=[], help=what
            )
        parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook to read")
        parser.add_argument(
            "--afresh", action="store_true", help="forget what was chosen for this source before"
        )
        parser.add_argument(
            "--adopt",
            action="store_true",
            help="as a lead, enter the records as the source states them, without review",
        )
        parser.add_argument(
            "--history",
            action="store_true",
            help="with --adopt, in a git checkout: replay every commit that changed the files",
        )
        parser.add_argument(
            "--force", action="store_true", help="go on even if most earlier records are missing"
        )
        parser.add_argument("--dry-run", action="store_true", help="report, and write nothing")
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        caller = _caller(options["slug"], options["username"])
        if options["history"]:
            self._replay(caller, options)
            return
        report = self._import(caller, options)
        if report.notice:
            self.stderr.write(_printable(report.notice), style_func=str)
        if options["json"]:
            self.stdout.write(json.dumps(report.as_json()))
        else:
            self._describe(report, options["slug"])

    def _replay(self, caller: Caller, options: dict[str, Any]) -> None:
        if not options["adopt"]:
            raise Refusal("--history goes with --adopt. To file proposals, use `corrigenda sync`.")
        bar: tqdm[None]
        with self.progress(label="Replaying", unit=" commits") as bar:
            replayed = adopt_history(
                caller,
                options["path"],
                name=options["name"] or files.source_name(options["path"]),
                dry_run=options["dry_run"],
                progress=bar.update,
            )
        for notice in replayed.notices:
            self.stderr.write(notice, style_func=str)
        changes = [change._asdict() for change in replayed.changes]
        if options["json"]:
            self.stdout.write(json.dumps({"changes": changes, "notices": replayed.notices}))
            return
        counts = Counter(change.outcome for change in replayed.changes)
        waiting = counts["pending"] - counts["withdrawn"]
        self._print(f"{counts['applied']:,} changes were replayed, and {max(waiting, 0):,} wait.")
        if options["dry_run"]:
            self._print("This was a dry run. Nothing was written.")
        else:
            self._print(f"See who stopped saying what at /p/{options['slug']}/history/")

    def _import(self, caller: Caller, options: dict[str, Any]) -> Report:
        path = options["path"]
        bar: tqdm[None]
        with self.progress(label="Reading", unit=" records") as bar:

            def advance(stage: str, done: int, total: int) -> None:
                if done < bar.n or total != bar.total:
                    bar.reset(total)
                bar.set_description_str(stage, refresh=False)
                bar.update(done - bar.n)

            try:
                return import_source(
                    caller,
                    files.from_path(path),
                    name=options["name"] or default_name(files.source_name(path)),
                    choices=Choices.parse(**{name: options[name] for name in (*CHOICES, "sheet")}),
                    progress=advance,
                    **{name: options[name] for name in OPTIONS},
                )
            except Refusal as refusal:
                if refusal.field not in REMEDIES:
                    raise
                raise Refusal(f"{refusal.message} Use {REMEDIES[refusal.field]}.") from refusal

    def _describe(self, report: Report, slug: str) -> None:
        notable = [
            row for row in report.rows if row.was or (row.note and row.outcome != "unchanged")
        ]
        notable.sort(key=lambda row: (row.note == readers.UNWANTED, row.outcome != "skipped"))
        for row in notable[:LISTED]:
            said = row.note or f"Replaces entry {row.entry}."
            self._print(f"  {row.outcome.replace('_', ' '):<12}{row.ref}: {said}")
        if len(notable) > LISTED:
            self._print(f"  and {len(notable) - LISTED:,} more, which --json lists")
        for path, encoding in report.encodings.items():
            self._print(f"{path} was read as {encoding}. If that is wrong, use --encoding.")
        for word, count in list(report.unknown_statuses.items())[:LISTED]:
            which = f"the unknown status “{word}”" if word else "no status"
            option = f"--status {shlex.quote(f'{word}=OUTCOME')}"
            self._print(f"Records with {which}: {count:,}. Say what that means with {option}.")
        if options := [f"--{name} {shlex.quote(v)}" for name, v in report.choices.as_options()]:
            self._print(f"Kept for this source: {' '.join(options)}")
        counts = ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in report.counts.items())
        self._print(f"{report.name} ({report.format}): {counts or 'no records'}.")
        if report.dry_run:
            self._print("This was a dry run. Nothing was written.")
        elif report.batch and "pending" in report.counts:
            self._print(f"Review what is pending at /p/{slug}/batches/{report.batch}/")

    def _print(self, line: str) -> None:
        encoding = getattr(self.stdout, "encoding", None) or "utf-8"
        self.stdout.write(_printable(line).encode(encoding, "replace").decode(encoding))


def _printable(line: str) -> str:
    """File names and notes are other people's text, which must not drive the terminal."""
    return "".join(c if c.isprintable() else "?" for c in line)


def _caller(slug: str, username: str) -> Caller:
    person = find_person(username)
    try:
        return Caller.find(person, slug, Door.COMMAND)
    except NotFound:
        raise NotFound(f"{person.username} is not a member of a project “{slug}”.") from None
