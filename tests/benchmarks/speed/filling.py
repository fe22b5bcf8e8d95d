"""Fills an installation with real, signed events. Runs inside `corrigenda shell`."""

import itertools
import json
import time

from django.db import connection

from memory.actions.assistants import add_assistant
from memory.actions.people import create_person
from memory.actions.projects import create_project
from memory.chain.envelope import is_signed
from memory.gate.repetition import Filing
from memory.ledger import events
from memory.ledger.append import locked
from memory.models import Check, Closure, Door, Event, Outcome, Person, Proposal, State
from memory.models.content import Content, Ending, Source
from memory.permissions import OPERATOR, Caller
from memory.search.models import Embedding
from memory.steps.admitting import admit
from memory.steps.filing import Filer
from memory.text.sameness import SOURCE_CHANGES
from tests.benchmarks import corpus
from tests.support.acts import PASSWORD, join

CHUNK = 10_000


def fill(size):
    """Entry N is statement N. Of the retired fifth, half have a successor."""
    lena = create_person("lena", password=PASSWORD)
    member = join(create_project(OPERATOR, "bench", [lena]), "mira", "member")
    statements = corpus.statements(size)
    while chunk := list(itertools.islice(statements, CHUNK)):
        superseded = {s.number for s in chunk[:-1] if s.retired and s.number % 2}
        with locked(caller("lena")) as act:
            for said in chunk:
                replaces = [said.number - 1] if said.number - 1 in superseded else []
                admit(act, content(said), replaces=replaces)
                if said.number in superseded:
                    ruling = events.EntryRetired(
                        state=State.SUPERSEDED, reason="it changed", replaced_by=[said.number + 1]
                    )
                    act.emit(said.number, ruling)
                elif said.retired:
                    act.emit(
                        said.number,
                        events.EntryRetired(state=State.RETRACTED, reason="it is no longer so"),
                    )
    tidy()
    print(add_assistant(member, "bench-bot", member.person).secret)


def fill_queue(size, count):
    """Half corrections, a fifth of them answering a divergence; and half additions."""
    with locked(caller("mira")) as act:
        filer = Filer(act)
        for index, said in enumerate(corpus.statements(count, seed=1)):
            if index % 2:
                filer.propose(Filing("add", content(said)))
                continue
            old = corpus.statement(index * (size // count) // 5 * 5 + 2)
            check = None
            if index % 10 == 0:
                check, _ = filer.check(old.number, Outcome.DIFFERS, old.source, said.text)
            new = content(old, f"{old.text[:-1]} after {index} days.")
            filer.propose(Filing("replace", new, [old.number], "it", "it changed", check))
    tidy()
    print(Proposal.objects.filter(status="pending", answers__isnull=False).latest("pk").number)


def clear_queue():
    with locked(caller("mira")) as act:
        for number in Proposal.objects.filter(status="pending").values_list("number", flat=True):
            act.emit(number, events.ProposalWithdrawn())
        for number in Check.objects.filter(is_open=True).values_list("number", flat=True):
            act.emit(number, events.CheckClosed(closure=Closure.WITHDRAWN))
    tidy()


def time_signatures():
    """Prints the number of events, and the processor time of one bare signature check."""
    signed = list(Event.objects.values_list("envelope", "signature")[:5_000])
    checks = [(json.loads(envelope)["key"], envelope, signature) for envelope, signature in signed]
    start = time.process_time()
    assert all(is_signed(*check) for check in checks)
    print(Event.objects.count(), (time.process_time() - start) / len(checks))


def caller(username):
    return Caller.find(Person.objects.get(username=username), "bench", Door.COMMAND)


def content(said, text=None):
    return Content(text or said.text, Ending("trigger", SOURCE_CHANGES), (Source(said.source),))


def tidy():
    """What autovacuum would have done by the time a real record was this large."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def wait_for_vectors():
    while Embedding.objects.filter(model=0).exists():
        time.sleep(2)
