"""What someone with the database, or with the keys too, can do."""

import io
import json
from contextlib import contextmanager

from django.db import connection, transaction

from memory.actions.erase import erase
from memory.actions.projects import change_project
from memory.chain.envelope import canonical, digest
from memory.ledger import keys
from memory.ledger.verify import verify
from memory.models import Event, Head, PrivateKey, Verification
from memory.permissions import Caller
from memory.reads.erasure import preview
from memory.reads.exports.ledger import checkpoint, ledger_export
from memory.sealing import unseal


@contextmanager
def past_the_triggers():
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")
        yield cursor
        cursor.execute("RESET session_replication_role")


def sql(statement, *values):
    with past_the_triggers() as cursor:
        cursor.execute(statement, values or None)


@contextmanager
def undone():
    """So that one test can try many alterations on one project."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def event(project, type):
    return Event.objects.of(project).filter(type=type).earliest("pk")


def cut_after(project, seq):
    """Drops the later events, and moves the head back to match."""
    last = Event.objects.find(project, seq)
    sql("DELETE FROM memory_text WHERE event_id > %s", last.pk)
    sql("DELETE FROM memory_event WHERE id > %s", last.pk)
    Head.objects.filter(project=project).update(seq=seq, hash=last.hash)


def lost_checkpoint(project):
    """One of an act that a restored backup no longer has."""
    with undone():
        change_project(Caller.system(project), name="Lost")
        return checkpoint(Caller.system(project))


def fail_a_comparison(project):
    verify(project, lost_checkpoint(project))
    Verification.objects.filter(project=project).delete()


def stolen_keys():
    signers = (keys.Signer.of(unseal(private.sealed)) for private in PrivateKey.objects.all())
    return {signer.public: signer for signer in signers}


def sign_again(project, seq, signers=None, **changes):
    """Changes one envelope, and signs it and all later ones again."""
    signers, previous = signers or stolen_keys(), None
    for row in Event.objects.of(project, after=seq - 1).order_by("pk"):
        fields = json.loads(row.envelope) | ({"prev": previous} if previous else changes)
        signed = canonical(fields)
        previous = digest(signed)
        sql(
            "UPDATE memory_event SET envelope = %s, signature = %s, hash = %s, recorded_at = %s"
            " WHERE id = %s",
            *(signed, signers[fields["key"]].sign(signed), previous, fields["recorded"], row.pk),
        )
    Head.objects.filter(project=project).update(hash=previous)


def exported(project):
    return "".join(ledger_export(Caller.system(project))).splitlines(keepends=True)


def as_file(lines):
    return io.BytesIO("".join(lines).encode())


def erase_all(lead, noun, number, note="asked for by its subject", **options):
    """Erases with every box ticked."""
    shown = preview(lead, noun, number, options.get("phrase", ""))
    ticks = {"ticked": [copy.seq for copy in shown.copies], "receipts": True}
    erase(lead, noun, number, note, seen=shown.head, **ticks | options)
