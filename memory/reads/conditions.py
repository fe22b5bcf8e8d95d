"""The triggers and the pieces of work that current entries end with."""

from typing import NamedTuple

from django.db.models import Count, Min

from memory.models import Entry, State
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.text.cleaning import clean_query


class Condition(NamedTuple):
    # The first entry that has it, and how many more do.
    entry: Entry
    others: int


def conditions(read: Read, kind: str, q: str, portion: Portion) -> Page[Condition]:
    """Those that can be declared, the oldest first. Only they have a key."""
    rows = Entry.objects.of(read.project).filter(state=State.CURRENT, ends_key__gt="")
    if kind:
        rows = rows.filter(ends_kind=kind)
    for word in clean_query(q).split():
        rows = rows.filter(ends_value__icontains=word)
    alike = rows.values("ends_kind", "ends_key").annotate(first=Min("number"), size=Count("pk"))
    page = portion.of(alike.order_by("first").values_list("first", "size"))
    entries = read.load(first for first, _ in page)
    return page.holding(Condition(entries[n], size - 1) for n, size in page if n in entries)
