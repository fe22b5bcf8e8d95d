"""A project with one of everything, and every page that can be opened in it."""

from memory.actions.comment import comment
from memory.actions.owners import name_owner
from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.gate.repetition import Filing
from memory.ledger.append import locked
from memory.ledger.events import BatchImported, MotionOpened
from memory.models.content import Content, Ending
from memory.reads.recall import Question, recall
from memory.steps.filing import Filer
from tests.support.acts import add, approve, correct, draft

EVERYONE = frozenset({"lead", "member", "auditor"})
WRITERS = frozenset({"lead", "member"})
AUDITORS = frozenset({"lead", "auditor"})
LEADS = frozenset({"lead"})

PAGES = {
    "": EVERYONE,
    "?q=plums": EVERYONE,
    "?order=newest&mark=pinned&entries=4": EVERYONE,
    "start/": EVERYONE,
    "draft/": EVERYONE,
    "entries/1/": EVERYONE,
    "entries/3/": EVERYONE,
    "entries/1/recheck/": EVERYONE,
    "entries/3/divergence/": EVERYONE,
    "entries/7/expiry/": EVERYONE,
    "entries/1/lineage/": EVERYONE,
    "entries/1/trace/": EVERYONE,
    "episodes/1/": EVERYONE,
    "proposals/1/": EVERYONE,
    "proposals/2/": EVERYONE,
    "proposals/2/next/": EVERYONE,
    "proposals/2/back/": EVERYONE,
    "proposals/2/comments/": EVERYONE,
    "checks/1/comments/": EVERYONE,
    "comments/1/": EVERYONE,
    "batches/1/": EVERYONE,
    "conflicts/1/": EVERYONE,
    "motions/1/": EVERYONE,
    "history/": EVERYONE,
    "history/as-of/": EVERYONE,
    "history/changes/": EVERYONE,
    "history/reversals/": EVERYONE,
    "receipts/": EVERYONE,
    "receipts/{receipt}/": EVERYONE,
    "ledger/": EVERYONE,
    "ledger/1/": EVERYONE,
    "ledger/keys/": EVERYONE,
    "assistants/": EVERYONE,
    "assistants/connect/": EVERYONE,
    "settings/": EVERYONE,
    "settings/changes/": EVERYONE,
    "settings/notifications/": LEADS,
    "settings/owners/": EVERYONE,
    "sources/": EVERYONE,
    "sources/connect/": WRITERS,
    "health/": AUDITORS,
    "endings/": WRITERS,
    "entries/new/": WRITERS,
    "entries/merge/?entries=4&entries=5": WRITERS,
    "entries/3/correct/?check=1": WRITERS,
    "entries/3/retract/": WRITERS,
    "entries/4/end/": WRITERS,
    "conflicts/new/?entries=3": WRITERS,
    "import/": WRITERS,
    "entries/3/erase/": LEADS,
    "proposals/2/erase/": LEADS,
    "checks/1/erase/": LEADS,
    "episodes/1/erase/": LEADS,
    "comments/1/erase/": LEADS,
}
DOWNLOADS = dict.fromkeys(
    (
        "export/AGENTS.md",
        "export/record.csv",
        "history/export.csv",
        "history/evidence.zip",
        "entries/1/evidence.zip",
        "ledger/checkpoint/",
        "ledger/export/",
    ),
    EVERYONE,
)


def furnish(lead, member, assistant):
    """Every statement speaks of plums. Gives the id of a receipt of the member's assistant."""
    old = add(member, "Plums are picked 24 days after bloom.", subject="picking", tags=["fruit"])
    add(member, "Plums are packed once the 24 days are up.", premises=[old.number])
    new = approve(lead, correct(member, old, "Plums are picked 90 days after bloom."))
    for day in ("Monday", "Friday"):
        add(member, f"Plums ship on {day}.", subject="shipping", ends=Ending("work", "OPS-1"))
    add(member, "Plums are tasted before picking.", premises=[new.number])
    add(member, "Plums are on offer.", ends=Ending("date", str(member.project.today())))
    check = record_check(assistant, new.number, "differs", says="plums: days = 95").check
    episode = record_episode(assistant, "Plums call", "ben: plums need five more days")
    statement = "Plums are picked 95 days after bloom."
    correct(assistant, new, statement, check=check.number, episodes=[episode.number])
    comment(lead, "proposal", 2, "Which plums did you taste?", asks=True)
    name_owner(lead, lead.actor.number, tag="fruit")
    with locked(member) as act:
        filer = Filer(act, BatchImported(name="PLUMS.md", format="context"))
        filer.propose(Filing("add", Content.drafted(draft("Plums are washed."))))
        act.emit(1, MotionOpened(kind="erasure", choice="check", about=1, note="plums are private"))
    return recall(assistant, Question("plums picked")).receipt
