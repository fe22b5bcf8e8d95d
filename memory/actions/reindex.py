"""Building a project's search index again. The record and its ledger do not change."""

from collections.abc import Callable

from memory import search
from memory.ledger import indexing
from memory.ledger.append import locked
from memory.models import Door, Project
from memory.permissions import Caller


def reindex(project: Project, advance: Callable[[int], object] = int) -> int:
    """Returns how many entries and proposals it holds. Readers use the old index meanwhile."""
    with locked(Caller.system(project, Door.COMMAND)) as act, act.heeding_the_ledger():
        return indexing.rebuild(project, advance)


def outdated() -> list[Project]:
    """The projects whose index an earlier release made by other rules."""
    ids = search.outdated(Project.objects.values_list("pk", flat=True))
    return list(Project.objects.filter(pk__in=ids).order_by("slug"))
