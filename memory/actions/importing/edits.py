"""What an edited record asks of its entry. The rest stays as it was decided here."""

from collections.abc import Collection, Sequence

from memory.actions.importing.incoming import Incoming
from memory.formats import decisions
from memory.gate import inheritance
from memory.limits import LIMITS
from memory.models import Entry, Episode, graph
from memory.models.content import Content, Draft, distinct
from memory.text.cleaning import HIDDEN
from memory.text.diff import changed_lines, contradicted

# Beside the names of a draft's fields: premises are to be added, and none taken away.
LINKS = "links"
DECISION = "decision"


def still_asked(asked: Content, base: Content, item: Incoming) -> set[str]:
    """What an earlier proposal would have changed in `base`, for the next one to carry along."""
    plain = ("context", "subject", "tags", "ends", "kind")
    edited = {name for name in plain if getattr(asked, name) != getattr(base, name)}
    if _locators(item.content) == _locators(asked) != _locators(base):
        edited.add("sources")
    if set(asked.premises) != set(base.premises):
        edited.add(LINKS if set(asked.premises) > set(base.premises) else "premises")
    return edited


def draft(
    statement: str, item: Incoming, old: Entry, edited: Collection[str], premises: Sequence[int]
) -> Draft:
    stated = item.content
    return Draft(
        statement,
        ends=stated.ends if "ends" in edited else None,
        sources=stated.sources if "sources" in edited else None,
        premises=_premises(item, old, edited, premises),
        kind=stated.kind if "kind" in edited else None,
        subject=stated.subject if "subject" in edited else None,
        context=stated.context if "context" in edited else None,
        tags=stated.tags if "tags" in edited else None,
    )


def document_before(item: Incoming, old: Entry) -> str | None:
    """The document that the entry rests on, or None if it decides what this one does."""
    episodes = Episode.objects.numbered(old.project, old.episodes[-1:])
    before = episodes.values_list("text", flat=True).first() or ""
    is_same = before and decisions.decision_in(item.record.file, before) == item.record.decision
    return None if is_same or not item.record.decision else before


def differences(before: str, after: str) -> tuple[str, str]:
    """The lines that changed in a document, and the words that those contradict."""
    changes = changed_lines(*(HIDDEN.sub("", text) for text in (before, after)))
    marked = (
        f"{sign} {line}"
        for change in changes
        for sign, side in zip("-+", change, strict=True)
        for line in side.splitlines()
    )
    old, new = ("\n".join(change[side] for change in changes)[: LIMITS.text] for side in (0, 1))
    return "\n".join(["Its decision was edited:", *marked]), contradicted(old, new)


def _premises(
    item: Incoming, old: Entry, edited: Collection[str], stated: Sequence[int]
) -> Sequence[int] | None:
    if "premises" not in edited and LINKS not in edited:
        return None
    premises: list[int] = []
    if "premises" not in edited:
        premises += inheritance.replacement(old.project, Draft(old.statement), [old]).premises
    for number in stated:
        if old.number in graph.foundations(old.project, [number]):
            item.row.remark(f"It cannot derive from entry {number}, which rests on it.")
        else:
            premises.append(number)
    return distinct(premises)


def _locators(content: Content) -> set[str]:
    return {source.locator for source in content.sources}
