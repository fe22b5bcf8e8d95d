"""What a replacement takes over from the entries that it replaces."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from memory.formats.context.titles import quotes
from memory.models import Check, Entry, Episode, Outcome, Project, graph
from memory.models.content import Content, Draft, Source, distinct

T = TypeVar("T", bound=Hashable)


def replacement(
    project: Project, draft: Draft, olds: Sequence[Entry], check: Check | None = None
) -> Content:
    """The draft with its gaps filled. A merge takes single values from the first entry with one."""
    first = Content.of(olds[0])
    excerpts = {source["locator"]: "" for old in olds for source in old.sources}
    # Of a file that has moved, a scan says so in its own words, which are no excerpt.
    quotes = check and not check.erased and (check.said or not check.commit)
    if check and quotes and check.outcome == Outcome.DIFFERS:
        excerpts[check.source or f"check {check.number}"] = check.says
    inherited = replace(
        first,
        sources=tuple(Source(*source) for source in excerpts.items()),
        premises=_still_under(project, _premises(project, olds), first.context, draft.context),
        # An episode is evidence for the old words, and for no others.
        episodes=_episodes(project, first) if restates(draft.statement.strip(), olds) else (),
        subject=next((old.subject for old in olds if old.subject), ""),
        tags=tags_of(olds),
        pinned=any(old.pinned for old in olds),
    )
    return Content.drafted(draft, inherited)


def tags_of(olds: Iterable[Entry]) -> tuple[str, ...]:
    return distinct(tag for old in olds for tag in old.tags)


def most_telling(divergences: Iterable[Check]) -> Check | None:
    """The one that a correction answers: the latest that quotes its source, or else the latest."""
    return max(divergences, key=lambda c: (c.outcome == Outcome.DIFFERS, c.pk), default=None)


def displacing(
    project: Project, added: Content, given: Draft | None, olds: Sequence[Entry]
) -> Content:
    """An addition as a replacement. What it left empty is no wish to clear the old entry's."""
    draft = Draft(
        added.statement,
        added.ends,
        added.sources,
        given.premises if given else added.premises or None,
        added.episodes,
        added.own_decision,
        kind=given.kind if given else added.kind,
        subject=added.subject or None,
        context=added.context or None,
        tags=added.tags or None,
        place=added.place,
    )
    return replace(replacement(project, draft, olds), claimed_author=added.claimed_author)


def _episodes(project: Project, old: Content) -> tuple[int, ...]:
    kept = Episode.objects.numbered(project, old.episodes).filter(erased=False).order_by("pk")
    return tuple(kept.values_list("number", flat=True))


def _premises(project: Project, olds: Sequence[Entry]) -> tuple[int, ...]:
    """What the old entries' premises have become, less those that would fall with them."""
    premises = distinct(premise for old in olds for premise in old.premises)
    now = graph.successors(project, premises)
    successors = distinct(successor for premise in premises for successor in now.get(premise, []))
    replaced = {old.number for old in olds}
    falling = replaced & graph.foundations(project, successors)
    if falling:
        return tuple(n for n in successors if falling.isdisjoint(graph.foundations(project, [n])))
    return successors


def _still_under(
    project: Project, premises: tuple[int, ...], before: str, context: str | None
) -> tuple[int, ...]:
    """A rule that is moved out from under its parent no longer derives from it."""
    if not premises or context is None or context == before:
        return premises
    said = {n: entry.statement for n, entry in Entry.objects.by_number(project, premises).items()}
    return tuple(n for n in premises if quotes(context, said[n]) or not quotes(before, said[n]))


def rebased(asked: Content, old: Content, new: Content) -> Content:
    """A pending change, once `new` has restated `old`. What it left as it was follows `new`."""
    followed = {
        name: getattr(new, name)
        for name in ("ends", "kind", "subject", "context")
        if getattr(asked, name) == getattr(old, name)
    }
    was, wanted, now = old.ends.date, asked.ends.date, new.ends.date
    if was and wanted and now and was < wanted <= now and asked.statement == old.statement:
        followed["ends"] = new.ends  # An extension that another has overtaken must not shorten it.
    return replace(
        asked,
        **followed,
        tags=merged(asked.tags, old.tags, new.tags),
        premises=merged(asked.premises, old.premises, new.premises),
        sources=merged(
            asked.sources,
            old.sources,
            [Source(s.locator) for s in new.sources],
            lambda s: s.locator,
        ),
    )


def merged(
    asked: Sequence[T],
    old: Sequence[T],
    new: Sequence[T],
    key: Callable[[T], Hashable] = lambda item: item,
) -> tuple[T, ...]:
    """What was asked for instead of `old`, with what `new` has added to that or dropped from it."""
    dropped = set(map(key, old)) - set(map(key, new))
    known = {*map(key, old), *map(key, asked)}
    kept = (item for item in asked if key(item) not in dropped)
    return (*kept, *(item for item in new if key(item) not in known))


def restates(statement: str, olds: Sequence[Entry]) -> bool:
    """Whether a replacement keeps the statement, and changes only the details round it."""
    return bool(olds) and all(old.statement == statement for old in olds)


def changes_nothing(content: Content, olds: Sequence[Entry]) -> bool:
    if len(olds) != 1:
        return False
    old = Content.of(olds[0])
    same_sources = {s.locator for s in content.sources} == {s.locator for s in old.sources} and all(
        source in old.sources or not source.excerpt for source in content.sources
    )
    rest = replace(
        content,
        sources=old.sources,
        own_decision=content.own_decision or old.own_decision,
        claimed_author=old.claimed_author,
        pinned=old.pinned,
    )
    return same_sources and rest.matches(old)
