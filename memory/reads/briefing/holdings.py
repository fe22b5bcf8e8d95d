"""What a model holds already, from us or from the repository's files, and what has become of it."""

from collections.abc import Collection

from django.db.models import Q

from memory.formats.records import IN_FORCE
from memory.models import Assistant, Check, Conflict, Entry, Project, Receipt, ReceiptKind, State
from memory.models.imports import ImportedLine, ImportedSource
from memory.models.numbered import number_of, row_ids
from memory.reads.reading import Read
from memory.steps import imported


def in_files(project: Project, files: Collection[str], foreign: Collection[str]) -> dict[int, str]:
    """The entries whose words these files had at their last import, each with its file."""
    if not files:
        return {}
    names = ImportedSource.objects.filter(project=project).values_list("name", flat=True)
    # A folder that was imported by its path cites its files under that.
    folders = ["", *(f"{name.rstrip('/')}/" for name in names if "/" in name)]
    cited = {folder + file: file for folder in folders for file in files}
    rows = ImportedLine.objects.filter(source__project=project, file__in=cited, status__in=IN_FORCE)
    lines = imported.load(rows.exclude(source__name__in=foreign))
    imported.follow_up(project, lines)
    return {line.entry: cited[line.file] for line in lines if line.entry}


def stopped_among(project: Project, numbers: Collection[int]) -> set[int]:
    stopped = ~Q(state=State.CURRENT) | Q(suspended_by__isnull=False)
    entries = Entry.objects.numbered(project, numbers).filter(stopped)
    return set(entries.values_list("number", flat=True))


def doubted_among(project: Project, numbers: Collection[int]) -> set[int]:
    checks = Check.objects.filter(is_open=True, entry__in=row_ids(project.pk, numbers))
    conflicts = Conflict.objects.of(project).filter(is_open=True).values_list("entries", flat=True)
    diverging = {number_of(pk) for pk in checks.values_list("entry", flat=True)}
    return {*numbers} & diverging.union(*conflicts)


def stopped_since_read(read: Read, since: int) -> set[int]:
    """Those that were served after that head by other means than a hook, and have stopped.

    A client's tools and its hook may be two assistants, so all of the owner's count.
    """
    project, assistant = read.project, read.caller.assistant
    if since >= read.head.seq or assistant is None:
        return set()
    entries = Entry.objects.filter(project=project, stopped_seq__gt=since)
    if not (stopped := set(entries.values_list("number", flat=True))):
        return set()
    readers = Assistant.objects.filter(owner=assistant.owner_id).values("actor")
    receipts = Receipt.objects.filter(
        project=project, actor__in=readers, head__gte=since, served__overlap=list(stopped)
    )
    receipts = receipts.exclude(kind=ReceiptKind.EXPORT).exclude(asked__has_key="hook")
    return stopped & set[int]().union(*receipts.values_list("served", flat=True))
