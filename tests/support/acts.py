"""Short ways to do the common things, through the real actions."""

from memory.actions import recheck
from memory.actions.accept import accept
from memory.actions.add_entry import add_entry
from memory.actions.members import set_member
from memory.actions.people import create_person
from memory.actions.propose import propose
from memory.gate.assessment import assess
from memory.gate.rechecking import changed_premises, digest_of
from memory.ledger.verify import verify
from memory.models import Door, Entry, Proposal
from memory.models.content import Draft, Ending, Source
from memory.permissions import Caller
from memory.reads.recall import Question, recall

PASSWORD = "a long enough password"


def join(project, username, role):
    person = create_person(username, email=f"{username}@example.com", password=PASSWORD)
    set_member(Caller.system(project), person, role)
    return Caller.find(person, project.slug, Door.PAGE)


def draft(statement, **fields):
    defaults = {"ends": Ending("trigger", "things change"), "sources": [Source("docs/notes.md")]}
    return Draft(statement, **defaults | fields)


def add(caller, statement, **fields):
    """The entry, or a `Filed` where it has to wait."""
    return add_entry(caller, draft(statement, **fields))


def correct(caller, entry, statement, *, check=None, **fields):
    """Proposes a replacement of one entry or of a list of them."""
    entries = entry if isinstance(entry, list) else [entry]
    return propose(
        caller,
        "replace",
        Draft(statement, **fields),
        replaces=[old.number for old in entries],
        contradicted="the details",
        reason="it changed",
        check=check,
    ).proposal


def retraction(caller, entry, reason="no longer true"):
    return propose(caller, "retract", replaces=[entry.number], reason=reason).proposal


def approve(caller, proposal, **options):
    """Accepts as someone who has just read the page. Gives the new entry, if there is one."""
    proposal = fresh(proposal)
    seen = assess(caller.project, proposal).digest if proposal.is_pending else ""
    return accept(caller, proposal.number, seen=seen, **options).entry


def confirm(caller, numbers, note=""):
    """Confirms suspended entries as someone who has just read the re-check page."""
    changed = changed_premises(caller.project, Entry.objects.numbered(caller.project, numbers))
    recheck.confirm(caller, {n: digest_of(changed.get(n, {})) for n in numbers}, note)


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def served(caller, q="", **options):
    return [entry.statement for entry in recall(caller, Question(q, **options)).entries]


def entry_saying(project, statement):
    return Entry.objects.of(project).filter(statement=statement).latest("pk")


def pending(project):
    return list(Proposal.objects.of(project).filter(status="pending").order_by("pk"))


def assert_verifies(project):
    assert verify(project).problem == ""
