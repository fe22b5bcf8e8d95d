"""Finding receipts, and reading one: why each entry was served, substituted or withheld."""

import datetime
import uuid
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, F, Func, IntegerField, OuterRef, QuerySet

from memory.errors import NotFound
from memory.models import Actor, Choice, Entry, Receipt, ReceiptKind
from memory.models.marks import MarkKind
from memory.permissions import Caller, visible_receipts
from memory.reads.history.archived import actors_named
from memory.reads.history.runs import run_numbers
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.text.cleaning import clean_query

_WHY_SERVED = {
    "pinned": "It was pinned.",
    "substituted": "It stood in for a retired entry that matched.",
    "conflict": "It was the other side of a conflict.",
    "successor": "It corrected what the reader held, or had just been marked or confirmed.",
    "cites": "It cited one of the paths.",
    "names": "It named one of the paths.",
    "task": "It matched the task.",
    "covers": "Its folder or globs covered one of the paths.",
    "everywhere": "It was a rule for the whole project.",
    ReceiptKind.RECALL: "It matched the question.",
    ReceiptKind.ENTRY: "It was asked for by its number.",
    ReceiptKind.LIST: "It was on the list that was asked for.",
    ReceiptKind.HISTORY: "It was part of the history that was asked for.",
    ReceiptKind.RELEASE: "It was confirmed as still good.",
    ReceiptKind.EXPORT: "It was part of the export.",
}
_WHY_WITHHELD = {
    "integrity": "It did not match the signed ledger.",
    "unknown": "There was no such entry.",
    "suspended": "It was suspended: something that it rests on had been retired.",
    "superseded": "It had been superseded.",
    "retracted": "It had been retracted.",
    "expired": "It had expired.",
    MarkKind.CONTRADICTED: "Its source was reported to differ, and the read was strict.",
    MarkKind.SOURCE_GONE: "Its source was reported gone, and the read was strict.",
    MarkKind.CONFLICTED: "It was in a conflict, and the read was strict.",
}


@dataclass(frozen=True)
class ReceiptFilters:
    # A person stands for their assistants too.
    reader: str = ""
    entry: int | None = None
    kind: str = ""
    start: datetime.date | None = None
    end: datetime.date | None = None


class WhyServed(NamedTuple):
    number: int
    # As it is now. None if it does not match the ledger, or never existed.
    entry: Entry | None
    why: str
    # As they were at the time.
    marks: tuple[MarkKind, ...] = ()
    was_retired: bool = False


class Explained(NamedTuple):
    receipt: Receipt
    served: Page[WhyServed]
    substituted: list[WhyServed]
    withheld: list[WhyServed]
    choices: list[Choice]


def search_receipts(caller: Caller, filters: ReceiptFilters) -> QuerySet[Receipt]:
    return summarised(matching_receipts(caller, filters)).order_by("-at", "pk")


def matching_receipts(caller: Caller, filters: ReceiptFilters) -> QuerySet[Receipt]:
    project, receipts = caller.project, visible_receipts(caller)
    if name := clean_query(filters.reader, "reader"):
        named = actors_named(project, name)
        owned = Actor.objects.of(project).filter(person__username__iexact=name)
        receipts = receipts.filter(actor__in=[*named, *owned])
    if filters.entry:
        receipts = receipts.filter(served__overlap=run_numbers(project, filters.entry))
    if filters.kind:
        receipts = receipts.filter(kind=filters.kind)
    if filters.start:
        receipts = receipts.filter(at__gte=project.start_of(filters.start))
    if filters.end:
        receipts = receipts.filter(at__lte=project.end_of(filters.end))
    return receipts


def summarised(receipts: QuerySet[Receipt]) -> QuerySet[Receipt]:
    """For lists. An export's receipt can name a million entries, so they are only counted."""
    return (
        receipts.defer("served")
        .prefetch_related("actor__person")
        .annotate(
            size=Func(F("served"), function="cardinality", output_field=IntegerField()),
            has_choice=Exists(Choice.objects.filter(receipt=OuterRef("pk"))),
        )
    )


def explain(read: Read, id: uuid.UUID, portion: Portion) -> Explained:
    receipt = visible_receipts(read.caller).select_related("actor__person").filter(pk=id).first()
    if receipt is None:
        raise NotFound("There is no such receipt among those that you may see.")
    served = portion.of(receipt.served)
    substituted, withheld = (
        {int(number): value for number, value in receipt.account.get(part, {}).items()}
        for part in ("substituted", "withheld")
    )
    entries = read.load([*served, *substituted, *withheld])
    return Explained(
        receipt,
        served.holding(_served(receipt, number, entries.get(number)) for number in served),
        [
            WhyServed(n, entries.get(n), _in_its_place(successors))
            for n, successors in substituted.items()
        ],
        [WhyServed(n, entries.get(n), _WHY_WITHHELD.get(why, why)) for n, why in withheld.items()],
        list(receipt.choices.order_by("pk")),
    )


def marks_on(receipt: Receipt, *numbers: int) -> tuple[MarkKind, ...]:
    """The marks with which an entry, or any entry of a run, was served."""
    marks = receipt.account.get("marks", {})
    return tuple(dict.fromkeys(MarkKind(kind) for n in numbers for kind in marks.get(str(n), ())))


def _served(receipt: Receipt, number: int, entry: Entry | None) -> WhyServed:
    was_retired = bool(entry and not entry.is_current and (entry.stopped_seq or 0) <= receipt.head)
    return WhyServed(
        number, entry, _why_served(receipt, number), marks_on(receipt, number), was_retired
    )


def _why_served(receipt: Receipt, number: int) -> str:
    if why := receipt.account.get("why", {}).get(str(number)):
        return _WHY_SERVED.get(why, str(why))
    if receipt.asked.get("erased"):
        return _WHY_SERVED[receipt.kind]
    if receipt.kind == ReceiptKind.ENTRY and receipt.asked.get("id") != number:
        return "It was the successor of the entry that was asked for."
    if receipt.kind == ReceiptKind.RECALL and not any(map(receipt.asked.get, ("q", "sources"))):
        return "Nothing in particular was asked, and it was among the newest."
    return _WHY_SERVED[receipt.kind]


def _in_its_place(successors: list[int]) -> str:
    if not successors:
        return "It matched but was retired. The reader was told so, and got nothing in its place."
    numbers = ", ".join(map(str, successors))
    return f"It matched but was retired, so the reader got entry {numbers} in its place."
