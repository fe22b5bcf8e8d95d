"""Files that still say what the record has stopped saying."""

from typing import NamedTuple

from django.db.models import Q

from memory.formats.context import stencil
from memory.formats.records import IN_FORCE
from memory.models import Entry
from memory.models.imports import ImportedLine
from memory.models.numbered import number_of
from memory.permissions import Caller
from memory.reads.history.lineage import lineages
from memory.reads.reading import reading
from memory.steps import imported


class StaleLine(NamedTuple):
    file: str
    line: int
    says: str
    # What the record says instead. Empty if it says nothing, and None if that is withheld.
    should_say: str | None
    # For `git apply --unidiff-zero`. Empty where the file is no plain text of the statement.
    patch: str


def stale_lines(caller: Caller, entry: Entry) -> list[StaleLine]:
    """For a retired entry or its successor: the lines that had the old text at the last import."""
    if entry.is_current and not (entry.replaces or entry.edited):
        return []
    project = entry.project
    [lineage] = lineages(project, [entry.number])
    family = Entry.objects.by_number(project, (member.number for member in lineage))
    proposals = [number_of(member.proposal_id) for member in family.values() if member.proposal_id]
    about = Q(entry__in=list(family)) | Q(proposal__in=proposals)
    lines = imported.load(
        ImportedLine.objects.filter(about, source__project=project, status__in=IN_FORCE)
    )
    imported.follow_up(project, lines)
    stale = [
        line
        for line in lines
        if line.is_behind
        and line.text
        and line.file
        and entry.number in (line.entry, *line.successors)
    ]
    if not stale:
        return []
    with reading(caller) as read:
        successors = read.current(number for line in stale for number in line.successors)
    served = {successor.number: successor.statement for successor in successors}
    return [_describe(line, served, entry) for line in stale]


def _describe(line: imported.Known, served: dict[int, str], entry: Entry) -> StaleLine:
    if not served.keys() >= set(line.successors):
        return StaleLine(line.file, line.line, line.text, None, "")
    now = "\n".join(served[number] for number in line.successors)
    # The stencil was cut from the line's own words, which its entry may spell differently.
    ends = [part[1] for part in line.stencil if isinstance(part, list)]
    fits = ends[-1:] == [len(line.text)] and (
        imported.Digests(entry.project).of(line.text) == line.wording
    )
    patch = ""
    if fits:
        patch = stencil.patch(line.stencil, file=line.file, line=line.line, old=line.text, new=now)
    return StaleLine(line.file, line.line, line.text, now, patch)
