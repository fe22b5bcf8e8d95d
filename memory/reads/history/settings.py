"""Who changed which setting, from what to what. These rows change in place, unlike statements."""

import datetime
from collections.abc import Iterator
from typing import Any, NamedTuple

from memory.models import Actor, Assistant, Destination, Entry, Membership, Project


class SettingChange(NamedTuple):
    at: datetime.datetime
    # None for the operator.
    by: str | None
    what: str
    before: str
    after: str


def setting_changes(project: Project) -> list[SettingChange]:
    """Newest first."""
    names = {actor.pk: str(actor) for actor in Actor.objects.of(project)}
    histories = (
        Project.history.filter(id=project.pk),
        Membership.history.filter(project_id=project.pk),
        Assistant.history.filter(project_id=project.pk),
        Destination.history.filter(project_id=project.pk),
        Entry.history.filter(project_id=project.pk),
    )
    values: dict[str, str] = {}
    changes = []
    for history in histories:
        for version in history.select_related("history_user").order_by("history_id"):
            by = version.history_user and version.history_user.username
            # A project or an entry starts as it was made, and all else from nothing.
            is_newcomer = version.instance_type in (Membership, Assistant, Destination)
            for what, value in _settings(version, names):
                before = values.get(what, "none" if is_newcomer else value)
                if before != value:
                    changes.append(SettingChange(version.history_date, by, what, before, value))
                values[what] = value
    return sorted(changes, key=lambda change: change.at, reverse=True)


def _settings(row: Any, names: dict[int, str]) -> Iterator[tuple[str, str]]:
    if row.instance_type is Project:
        yield "Name", row.name
        yield "Review policy", row.policy
        yield "Project", "archived" if row.is_archived else "in use"
        yield "Time zone", row.time_zone
        yield "Two-step sign-in for leads", "required" if row.require_totp else "optional"
    elif row.instance_type is Membership:
        yield f"Role of {names[row.actor_id]}", row.role if row.is_active else "none"
    elif row.instance_type is Assistant:
        state = "may declare work done" if row.may_end_granted_by_id else "active"
        yield f"Assistant {names[row.actor_id]}", state if row.is_active else "revoked"
    elif row.instance_type is Destination:
        hears = ", ".join(row.occasions) + ", with statements" * row.quotes
        sent = f"{row.name} (address {row.address_number}): {hears}"
        yield f"Destination {row.id}", "none" if row.history_type == "-" else sent
    else:
        yield f"Pin of entry {row.number}", "pinned" if row.pinned else "not pinned"
        yield f"Tags of entry {row.number}", ", ".join(row.tags) or "none"
