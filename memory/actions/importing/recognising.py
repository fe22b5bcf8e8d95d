"""Which known source an upload under a new name is a copy of."""

from collections.abc import Sequence

from django.db.models import Count

from memory.actions.importing.incoming import Incoming
from memory.models import Project
from memory.models.imports import ImportedLine
from memory.steps.imported import REMOVED, Digests

SAMPLE = 200


def resembled(project: Project, items: Sequence[Incoming], digests: Digests) -> str:
    """The source that holds most of these records, and not many more. Empty if none does."""
    sample = {item.digested(digests)[0] for item in items[:: len(items) // SAMPLE + 1]}
    lines = ImportedLine.objects.filter(source__project=project).exclude(status=REMOVED)
    shared = lines.filter(wording__in=sample).values_list("source__name")
    for name, count in shared.annotate(n=Count("wording", distinct=True)).order_by("-n")[:3]:
        share = count / len(sample)
        if share > 0.5 and 2 * share * len(items) >= lines.filter(source__name=name).count():
            return str(name)
    return ""
