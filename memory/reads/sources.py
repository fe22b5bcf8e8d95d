"""The sources that entries came from, and what their files still say wrongly."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Max, Q

from memory.formats.records import IN_FORCE
from memory.gate import grants, placing
from memory.models import Batch, Entry, Project, Proposal, ReceiptKind, State, Status
from memory.models.imports import ImportedSource
from memory.permissions import Caller
from memory.reads.reading import Read, reading
from memory.steps import imported
from memory.steps.imported import Known
from memory.syncing import remotes
from memory.syncing.corrections import Correction, Decision
from memory.syncing.following import Followed
from memory.text.cleaning import clean_query


class SourceState(NamedTuple):
    source: ImportedSource
    records: int
    corrections: list[Correction]

    @property
    def commit_url(self) -> str:
        return remotes.url_of(self.source.address, self.source.trail[0])


def standings(read: Read) -> list[SourceState]:
    """Connected repositories first."""
    found = [
        SourceState(source, source.lines.filter(status__in=IN_FORCE).count(), _owed(read, source))
        for source in _sources(read.project)
    ]
    return sorted(found, key=lambda standing: not standing.source.trail)


def latest_batches(read: Read, most: int) -> list[Batch]:
    """The last one under each name, the latest first."""
    batches = Batch.objects.of(read.project)
    last = batches.values("name").annotate(last=Max("pk")).values("last")
    return read.intact(batches.filter(pk__in=last).order_by("-pk")[:most])


def writable_files(project: Project) -> list[str]:
    return list(placing.writable_files(project))


def followed_sources(caller: Caller) -> list[Followed]:
    with reading(caller) as read:
        return [grants.followed(caller, source) for source in _sources(read.project)]


def followed_source(caller: Caller, name: str) -> Followed:
    """One that does not exist yet is described as it would begin."""
    with reading(caller) as read:
        return grants.followed(
            caller, ImportedSource.named(read.project, clean_query(name, "name"))
        )


def corrections(caller: Caller, name: str) -> list[Correction]:
    with reading(caller) as read:
        source = ImportedSource.named(read.project, clean_query(name, "name"))
        owed = _owed(read, source) if source.pk else []
        if served := {number for correction in owed for number in correction.successors}:
            read.note(ReceiptKind.EXPORT, {"format": "sync"}, read.current(sorted(served)))
        return owed


def _sources(project: Project) -> Iterable[ImportedSource]:
    return ImportedSource.objects.filter(project=project).order_by("name")


def _owed(read: Read, source: ImportedSource) -> list[Correction]:
    placed = imported.placed_in(read.project, source.name) if source.files else []
    lines = _lines(read.project, source, [entry.number for entry in placed])
    # An erased line has no words left to find it by.
    stale = [s for s in lines if s.is_behind and s.status in IN_FORCE and s.text and s.file]
    held = {number for line in lines for number in line.successors}
    unwritten = [
        e.number for e in placed if e.number not in held and e.place["file"] in source.files
    ]
    return [*_replacements(read, source, stale), *map(_addition, read.current(unwritten))]


def _lines(project: Project, source: ImportedSource, numbers: Sequence[int]) -> list[Known]:
    """Those whose entries are retired, may have other words, or are among `numbers`."""
    changed = Q(decided_by__isnull=False) | Q(edited=True)
    entries = Entry.objects.of(project).filter(changed | Q(number__in=numbers))
    amended = Q(status=Status.OUTDATED, outdated_by=None)
    proposals = Proposal.objects.of(project).filter(Q(entry__in=entries) | amended)
    about = Q(entry__in=entries.values("number")) | Q(proposal__in=proposals.values("number"))
    lines = imported.load(source.lines.filter(about))
    imported.follow_up(project, lines)
    return lines


def _replacements(read: Read, source: ImportedSource, stale: list[Known]) -> list[Correction]:
    if not stale:
        return []
    entries = read.load(line.entry or 0 for line in stale)
    unseen = set(entries)
    while unseen := {n for e in unseen & entries.keys() for n in entries[e].replaced_by} - {
        *entries
    }:
        entries |= read.load(unseen)
    rows = source.lines.filter(status__in=IN_FORCE, file__in={line.file for line in stale})
    places, writer = defaultdict(list), dict[tuple[str, int | None], int | None]()
    for file, words, number, entry in rows.values_list("file", "wording", "line", "entry"):
        places[file, words].append(number)
        writer[file, entry] = entry
    found = []
    for line in stale:
        if (old := entries.get(line.entry or 0)) is None:
            continue
        # Of the lines that were merged, the first gets the new words and the others go.
        new = [
            n
            for n in line.successors
            if writer.setdefault((line.file, n), old.number) == old.number
        ]
        alike = sorted(places[line.file, line.wording])
        correction = Correction(
            old.number,
            line.file,
            line.line,
            line.text,
            [],
            [_edit(old)] * line.is_edited + _decisions(old, entries),
            context=old.context,
            nth=alike.index(line.line),
            among=len(alike),
        )
        if withheld := [n for n in new if read.why_withheld(n, entries.get(n))]:
            found.append(replace(correction, hindrance=f"entry {withheld[0]} is withheld"))
            continue
        waits = f"it was changed on both sides, and proposal {line.proposal} waits for a decision"
        found.append(
            replace(
                correction,
                should_say=[entries[number].statement for number in new],
                successors=new,
                hindrance=waits if line.is_waiting else "",
            )
        )
    return found


def _decisions(old: Entry, entries: dict[int, Entry]) -> list[Decision]:
    """Each change of words on the way from this entry to what is said now."""
    chain = [old]
    for entry in chain:
        chain += [entries[n] for n in entry.replaced_by if n in entries and entries[n] not in chain]
    return [
        Decision(entry.number, entry.state, entry.retired_reason, str(entry.decided_by))
        for entry in chain
        if entry.state != State.CURRENT and not entry.restated
    ]


def _edit(entry: Entry) -> Decision:
    note = entry.proposal.note if entry.proposal else ""
    return Decision(entry.number, "edited", note, str(entry.accepted_by or entry.author))


def _addition(entry: Entry) -> Correction:
    reason = entry.proposal.reason if entry.proposal else ""
    decision = Decision(entry.number, "added", reason, str(entry.accepted_by or entry.author))
    return Correction(
        entry.number,
        entry.place["file"],
        0,
        "",
        [entry.statement],
        [decision],
        heading=entry.place["heading"],
        successors=[entry.number],
    )
