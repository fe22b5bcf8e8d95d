"""The current record as a context file, for tools that cannot ask for it."""

from memory.formats.context.export import Exported, write
from memory.models import Entry, ReceiptKind, State
from memory.permissions import Caller
from memory.reads.entries import pages_of
from memory.reads.reading import reading


def agents_md(caller: Caller) -> str:
    """Pinned entries first. Marks give their kind only: what they report is unreviewed text."""
    pinned: list[Exported] = []
    others: list[Exported] = []
    with reading(caller) as read:
        receipt = read.note(ReceiptKind.EXPORT, {"format": "agents-md"})
        servable = Entry.objects.filter(state=State.CURRENT, suspended_by=None)
        for numbers in pages_of(read, servable):
            entries = read.current(numbers)
            receipt.add(entries)
            for entry in entries:
                marks = [str(mark.kind) for mark in entry.marks]
                exported = Exported(entry.number, entry.statement, entry.context, marks)
                (pinned if entry.pinned else others).append(exported)
        receipt.account["withheld"] = dict.fromkeys(read.altered, "integrity")
    project, head = read.project, read.head
    return write(
        pinned + others,
        title=project.name,
        ledger=str(project.ledger),
        seq=head.seq,
        head=head.hash,
    )
