"""Whether what an entry would rest on, and what would end it, hold right now."""

from collections.abc import Collection
from functools import cached_property

from memory.errors import Invalid, WrongState
from memory.models import Entry, Episode, Project, graph
from memory.models.content import Content


def require_grounds(project: Project, content: Content, replaces: Collection[int] = ()) -> None:
    Grounds(project, [content]).require(content, replaces)


class Grounds:
    """What any number of contents rest on. Each sort is looked up once, when first needed."""

    def __init__(self, project: Project, contents: Collection[Content]) -> None:
        self.project = project
        self._cited = {number for content in contents for number in content.episodes}
        self._named = {number for content in contents for number in content.premises}

    def require(self, content: Content, replaces: Collection[int] = ()) -> None:
        if not content.has_evidence:
            raise Invalid(
                "Say what this rests on: a source, another entry or an episode. "
                "A person may mark it as their own decision instead.",
                field="sources",
                code="required",
            )
        if content.ends.date and content.ends.date < self.project.today():
            raise Invalid(f"The ending date, {content.ends.value}, has passed.", field="ends")
        for number in content.episodes:
            if number not in self._episodes:
                raise Invalid(f"There is no episode {number}.", field="episodes")
        for number in content.premises:
            self._require_premise(number)
        if content.premises and replaces:
            self._require_no_circle(content.premises, set(replaces))

    def _require_premise(self, number: int) -> None:
        premise = self._premises.get(number)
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

    def _require_no_circle(self, premises: Collection[int], replaces: set[int]) -> None:
        if replaces.isdisjoint(self._foundations):
            return
        if circular := replaces & graph.foundations(self.project, premises):
            raise Invalid(
                f"A replacement may not derive from entry {min(circular)}, which it replaces, "
                "or from that entry's dependents.",
                field="derived_from",
            )

    @cached_property
    def _episodes(self) -> set[int]:
        found = Episode.objects.numbered(self.project, self._cited).filter(erased=False)
        return set(found.values_list("number", flat=True))

    @cached_property
    def _premises(self) -> dict[int, Entry]:
        return Entry.objects.by_number(self.project, self._named)

    @cached_property
    def _foundations(self) -> set[int]:
        return graph.foundations(self.project, self._named)
