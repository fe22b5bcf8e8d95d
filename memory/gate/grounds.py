"""Whether what an entry would rest on, and what would end it, hold right now."""

from collections.abc import Collection

from memory.errors import Invalid, WrongState
from memory.models import Entry, Episode, Project, graph
from memory.models.content import Content


def require_grounds(project: Project, content: Content, replaces: Collection[int] = ()) -> None:
    if not content.has_evidence:
        raise Invalid(
            "Say what this rests on: a source, another entry or an episode. "
            "A person may mark it as their own decision instead.",
            field="sources",
            code="required",
        )
    if content.ends.date and content.ends.date < project.today():
        raise Invalid(f"The ending date, {content.ends.value}, has passed.", field="ends")
    if content.episodes:
        _require_episodes(project, content.episodes)
    if content.premises:
        _require_premises(project, content.premises, replaces)


def _require_episodes(project: Project, numbers: Collection[int]) -> None:
    found = Episode.objects.numbered(project, numbers).filter(erased=False)
    for missing in set(numbers) - set(found.values_list("number", flat=True)):
        raise Invalid(f"There is no episode {missing}.", field="episodes")


def _require_premises(
    project: Project, numbers: Collection[int], replaces: Collection[int]
) -> None:
    premises = Entry.objects.only("number", "state", "suspended_by").by_number(project, numbers)
    for number in numbers:
        premise = premises.get(number)
        if premise is None:
            raise Invalid(f"There is no entry {number} to derive from.", field="derived_from")
        if not premise.is_current:
            raise WrongState(
                f"Entry {number} is {premise.state}, so nothing new may derive from it.",
                field="derived_from",
            )
        if premise.is_suspended:
            raise WrongState(
                f"Entry {number} is suspended. Nothing may derive from it until it is confirmed.",
                field="derived_from",
            )
    if replaces and (circular := graph.foundations(project, numbers) & set(replaces)):
        raise Invalid(
            f"A replacement may not derive from entry {min(circular)}, which it replaces, "
            "or from that entry's dependents.",
            field="derived_from",
        )
