"""When a review in git stands for one here."""

from collections.abc import Iterable

from memory.models import Batch, Entry, Policy, Project
from memory.models.imports import ImportedSource, Past
from memory.models.numbered import number_of
from memory.permissions import Caller
from memory.syncing.following import Followed


def grantor(caller: Caller, source: ImportedSource, *, adopt: bool = False) -> int | None:
    """The lead on whose word this caller's sync of this source takes effect at once.

    An assistant's grant is for one source, the first that it syncs. A lead's is for an adoption.
    """
    if caller.project.policy != Policy.STANDARD:
        return None
    if caller.assistant is None:
        is_new = source.past == Past.REPLAYING or not has_entries(caller.project, source.name)
        return caller.actor.number if adopt and is_new else None
    own = ImportedSource.objects.filter(
        project=caller.project, assistants__contains=[caller.actor.number]
    )
    if own.exclude(name=source.name).exists():
        return None
    return number_of(caller.assistant.git_granted_by_id)


def followed(caller: Caller, source: ImportedSource, *, adopt: bool = False) -> Followed:
    is_granted = grantor(caller, source, adopt=adopt) is not None
    return Followed(
        source.name,
        source.branch,
        source.address,
        source.trail,
        source.committed_at,
        source.reviewed,
        is_granted,
        replays=is_granted and not source.past and not has_entries(caller.project, source.name),
        choices=source.settled(),
    )


def has_entries(project: Project, name: str) -> bool:
    batches = list(Batch.objects.of(project).filter(name=name))
    return Entry.objects.of(project).filter(batch__in=batches).exists()


class Reach:
    """A source's own entries: those that it brought, those meant for it, and their corrections.

    An entry whose words a file merely repeats is not among them.
    """

    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name = project, name
        self._batches = set(
            Batch.objects.of(project).filter(name=name).values_list("pk", flat=True)
        )

    def covers(self, entries: Iterable[Entry]) -> bool:
        while doubtful := [entry for entry in entries if not self._is_own(entry)]:
            if not all(entry.replaces and not entry.adopted for entry in doubtful):
                return False
            earlier = {number for entry in doubtful for number in entry.replaces}
            entries = Entry.objects.by_number(self.project, earlier).values()
        return True

    def _is_own(self, entry: Entry) -> bool:
        return entry.batch_id in self._batches or entry.place.get("source") == self.name
