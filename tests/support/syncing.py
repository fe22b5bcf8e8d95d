"""A sync and a write without HTTP: the client's steps, with the actions called directly."""

from memory import tokens
from memory.actions.assistants import add_assistant
from memory.actions.sync_source import sync_source
from memory.checkout import Repository
from memory.models import Door, Entry
from memory.reads.sources import corrections, followed_source
from memory.syncing.following import position
from memory.syncing.sending import Sender
from memory.syncing.writing import rewriting

NAME = "orchard-app"


def syncer(lead, name="git", *, granted=True):
    secret = add_assistant(lead, name, lead.person, reviewed_in_git=granted).secret
    return tokens.authenticate(secret, Door.API)


def deliveries(caller, checkout, name=NAME, **options):
    with Repository(checkout.folder) as repository:
        source = followed_source(caller.again(), name)
        at = position(repository, source, force=options.get("force", False))
        return list(Sender(repository, source, at, **options).deliveries())


def sync(caller, checkout, name=NAME, **options):
    """The changes that it made or proposed."""
    sent = deliveries(caller, checkout, name, **options)
    return [change for delivery in sent for change in sync_source(caller, delivery).changes]


def write(caller, checkout, name=NAME):
    """Each outcome as (line, hindrance)."""
    with Repository(checkout.folder) as repository:
        result = rewriting(repository, corrections(caller, name))
    result.save()
    return [(outcome.line, outcome.hindrance) for outcome in result.outcomes]


def current(project):
    entries = Entry.objects.of(project).filter(state="current", suspended_by=None)
    return sorted(entries.values_list("statement", flat=True))


def rules(*statements, heading="Rules"):
    return f"# {heading}\n\n" + "".join(f"- {statement}\n" for statement in statements)
