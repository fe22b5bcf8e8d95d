"""Importing a source: all of it, or nothing."""

import itertools
import posixpath
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import PurePosixPath

from memory.actions.importing import pairing, settling
from memory.actions.importing.adoption import Adoption
from memory.actions.importing.filer import SourceFiler
from memory.actions.importing.incoming import Incoming, Progress, prepare, stored
from memory.actions.importing.recognising import resembled
from memory.actions.importing.reimport import Reimport
from memory.actions.importing.report import Report, Row
from memory.actions.importing.upgrading import keep_readings
from memory.errors import Forbidden, Stale
from memory.formats import context, readers
from memory.formats.choices import NONE, Choices
from memory.formats.records import File, Reading
from memory.gate.grants import has_entries
from memory.ledger.append import Act
from memory.models import Entry, Policy, Project, Proposal
from memory.models.imports import ImportedSource
from memory.permissions import Caller, Right
from memory.steps import imported
from memory.steps.acting import acting, rehearsing
from memory.text.cleaning import clean_line

NAME_LENGTH = 500
# What a browser or a file manager adds to the name of a second copy.
_COPY_MARK = re.compile(r"(?i)(?: ?\(\d+\)|(?: -)? copy(?: \d+)?)+(?=\.\w+$)")


def import_source(
    caller: Caller,
    files: Sequence[File],
    *,
    name: str,
    format: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    choices: Choices = NONE,
    afresh: bool = False,
    adopt: bool = False,
    force: bool = False,
    dry_run: bool = False,
    withdraws_up_to: int | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Report:
    """`files` come from `memory.formats.files`. `name` is how the source is known again.

    `choices` add to those that the source remembers. With `afresh` it remembers none, and what
    an earlier version read differently is proposed. After a preview, `withdraws_up_to` is the last
    proposal that it said would be withdrawn, or 0.
    """
    caller.require(Right.WRITE)
    if adopt:
        require_adopter(caller)
    name = clean_line(name, "name", required=True, limit=NAME_LENGTH)
    files = _placed(files, name)
    choices = replace(choices, encoding=clean_line(encoding or "", "encoding", limit=40))
    read = partial(readers.read, files, format=format, date_order=date_order, encoding=encoding)
    source = None if afresh else _source(caller.project, name)
    reading, applied = settling.read(source, files, choices, lambda each: read(choices=each))
    items = prepare(reading.records, name, caller.project.today(), progress)
    report = Report(name, reading.format, [item.row for item in items], dry_run=dry_run)
    report.encodings, report.layout, report.choices = reading.encodings, reading.layout, applied
    report.status_words.update(w for r in reading.records if (w := r.status_word) is not None)
    report.remark(reading.notice)
    report.remark(settling.unused(choices, files, report.status_words))
    with (rehearsing if dry_run else acting)(caller, Right.WRITE) as act:
        if adopt:
            require_adopter(act.caller)
        _reconcile(act, report, progress, reading, items, adopt=adopt, force=force, afresh=afresh)
        if withdraws_up_to is not None and report.last_withdrawn > withdraws_up_to:
            raise Stale(f"{name} was imported again after the preview. Nothing was changed.")
        if dry_run:
            _forget_numbers(caller, report)
    report.rows += [
        Row(skip.file, "skipped", note=skip.why, can_be_included=skip.can_be_included)
        for skip in reading.skipped
    ]
    return report


def default_name(path: str) -> str:
    """A source's name where none is given. A zip is known as the folder that it was made from."""
    return re.sub(r"(?i)(?<=[^/])\.zip$", "", path)


def can_adopt(caller: Caller) -> bool:
    return caller.may(Right.MANAGE) and caller.project.policy == Policy.STANDARD


def require_adopter(caller: Caller) -> None:
    if not can_adopt(caller):
        why = "Only a lead may adopt a source"
        if caller.may(Right.MANAGE):
            why = "Under independent review, no source can be adopted"
        raise Forbidden(f"{why}. Import it as proposals instead.", field="adopt")


def _source(project: Project, name: str) -> ImportedSource | None:
    return ImportedSource.objects.filter(project=project, name=name).first()


def _placed(files: Sequence[File], name: str) -> list[File]:
    """A lone `AGENTS.md` that is named `web/AGENTS.md` holds the rules of `web/`."""
    path, named = PurePosixPath(name), [file for file in files if not file.is_brought_along]
    inside = not path.is_absolute() and ".." not in path.parts and context.has_context_name(name)
    if not (inside and len(named) == 1 and _COPY_MARK.sub("", named[0].path) == path.name):
        return list(files)
    if len(files) > 1 and context.points_to(named[0])[1]:
        return list(files)
    others = (replace(f, path=posixpath.normpath(path.parent / f.path)) for f in files[1:])
    return [replace(named[0], path=path.as_posix()), *others]


def _reconcile(
    act: Act,
    report: Report,
    progress: Progress,
    reading: Reading,
    items: list[Incoming],
    *,
    adopt: bool,
    force: bool,
    afresh: bool,
) -> None:
    project = act.project
    digests = imported.Digests(project)
    source = ImportedSource.named(project, report.name)
    lines = imported.load(source.lines.all()) if source.pk else []
    for line in lines:
        line.key = digests.of_key(line.key)  # Some were stored as written.
    is_our_export = reading.ledger == str(project.ledger)
    if is_our_export:
        lines = pairing.with_exported(project, reading, items, lines, digests)
    elif not lines and (known := resembled(project, items, digests)):
        report.resembles = known
        report.remark(f"Most of this is already here as “{known}”, which that name would update.")
    imported.follow_up(project, lines)
    paired = pairing.pair(items, lines, digests)
    unseen = paired.left if reading.is_partial else []
    paired = paired._replace(left=[] if unseen else paired.left)
    if not (force or is_our_export):
        pairing.require_same_source(report.name, paired)

    report.adopted = adopt and not is_our_export and not has_entries(project, report.name)
    filer = SourceFiler(act, report, progress)
    removed: list[imported.Known] = []
    if report.adopted:
        for line in lines:
            filer.take_back(line)
        Adoption(filer, items).run()
    else:
        if adopt:
            report.remark(
                f"{report.name} already has entries here, so it was not adopted. "
                "What changed in it is proposed instead."
            )
        if not afresh and (kept := keep_readings(project, items, paired, digests, report.choices)):
            report.remark(
                f"This version reads {kept:,} unchanged records differently. "
                "To have that proposed, import the source afresh."
            )
        changes = Reimport(filer, items, paired, digests)
        changes.run()
        report.rows += changes.removals
        removed = changes.removed + unseen
        report.remark(report.withdrawals if report.withdrawn else "")
    report.batch = filer.batch
    if not act.is_rehearsal:
        source.choices = asdict(report.choices)
        source.save()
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
