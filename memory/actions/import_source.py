"""Importing a source: all of it, or nothing."""

import contextlib
import itertools
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from memory.actions.importing import pairing
from memory.actions.importing.adoption import Adoption
from memory.actions.importing.filer import SourceFiler
from memory.actions.importing.incoming import Incoming, Progress, prepare, stored
from memory.actions.importing.reimport import Reimport
from memory.actions.importing.report import Report, Row
from memory.errors import Forbidden
from memory.formats import context, readers
from memory.formats.records import File, Reading
from memory.ledger.append import Act
from memory.models import Batch, Entry, Policy, Proposal
from memory.models.imports import ImportedSource
from memory.permissions import Caller, Right
from memory.steps import imported
from memory.steps.acting import acting
from memory.text.cleaning import clean_line

NAME_LENGTH = 500


class _RolledBack(Exception):
    """Ends a dry run, which is the real thing but for its commit."""


def import_source(
    caller: Caller,
    files: Sequence[File],
    *,
    name: str,
    format: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    adopt: bool = False,
    force: bool = False,
    dry_run: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Report:
    """`files` come from `memory.formats.files`. `name` is how the source is known again."""
    caller.require(Right.WRITE)
    if adopt:
        _require_adopter(caller)
    name = clean_line(name, "name", required=True, limit=NAME_LENGTH)
    reading = readers.read(
        _placed(files, name), format=format, date_order=date_order, encoding=encoding
    )
    items = prepare(reading.records, name, caller.project.today(), progress)
    report = Report(name, reading.format, [item.row for item in items], dry_run=dry_run)
    report.encodings = reading.encodings
    with contextlib.suppress(_RolledBack), acting(caller, Right.WRITE) as act:
        if adopt:
            _require_adopter(act.caller)
        _reconcile(act, report, progress, reading, items, adopt=adopt, force=force)
        if dry_run:
            raise _RolledBack
    if dry_run:
        _forget_numbers(caller, report)
    report.rows += [Row(skip.file, "skipped", note=skip.why) for skip in reading.skipped]
    return report


def default_name(path: str) -> str:
    """A source's name where none is given. A zip is known as the folder that it was made from."""
    return re.sub(r"(?i)(?<=[^/])\.zip$", "", path)


def can_adopt(caller: Caller) -> bool:
    return caller.may(Right.MANAGE) and caller.project.policy == Policy.STANDARD


def _require_adopter(caller: Caller) -> None:
    if not can_adopt(caller):
        why = "Only a lead may adopt a source"
        if caller.may(Right.MANAGE):
            why = "Under independent review, no source can be adopted"
        raise Forbidden(f"{why}. Import it as proposals instead.", field="adopt")


def _placed(files: Sequence[File], name: str) -> list[File]:
    """A lone `AGENTS.md` that is named `web/AGENTS.md` holds the rules of `web/`."""
    path = PurePosixPath(name)
    inside = not path.is_absolute() and ".." not in path.parts
    if len(files) == 1 and path.name == files[0].path and inside and context.is_context_file(name):
        return [File(path.as_posix(), files[0].data)]
    return list(files)


def _reconcile(
    act: Act,
    report: Report,
    progress: Progress,
    reading: Reading,
    items: list[Incoming],
    *,
    adopt: bool,
    force: bool,
) -> None:
    project = act.project
    digests = imported.Digests(project)
    source, _ = ImportedSource.objects.get_or_create(project=project, name=report.name)
    lines = imported.load(source.lines.all())
    for line in lines:
        line.key = digests.of_key(line.key)  # Some were stored as written.
    is_our_export = reading.ledger == str(project.ledger)
    if is_our_export:
        lines = pairing.with_exported(project, reading, items, lines, digests)
    imported.follow_up(project, lines)
    paired = pairing.pair(items, lines, digests)
    if not (force or is_our_export):
        pairing.require_same_source(report.name, paired)

    batches = list(Batch.objects.of(project).filter(name=report.name))
    entered = Entry.objects.of(project).filter(batch__in=batches)
    report.adopted = adopt and not is_our_export and not entered.exists()
    filer = SourceFiler(act, report, progress)
    removed = []
    if report.adopted:
        for line in lines:
            filer.take_back(line)
        Adoption(filer, items).run()
    else:
        if adopt:
            report.notice = (
                f"{report.name} already has entries here, so it was not adopted. "
                "What changed in it is proposed instead."
            )
        changes = Reimport(filer, items, paired, digests)
        changes.run()
        report.rows += changes.removals
        removed = changes.removed
    report.batch = filer.batch
    imported.save(source, itertools.chain((stored(i, digests) for i in items), removed))


def _forget_numbers(caller: Caller, report: Report) -> None:
    """After a dry run, the numbers that it handed out belong to nothing."""
    entries, proposals = (
        model.objects.of(caller.project).order_by("-pk").values_list("number", flat=True).first()
        for model in (Entry, Proposal)
    )
    report.batch = None
    for row in report.rows:
        if row.entry and row.entry > (entries or 0):
            row.entry = None
        if row.proposal and row.proposal > (proposals or 0):
            row.proposal = None
