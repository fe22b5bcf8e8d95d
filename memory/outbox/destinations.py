"""A lead adds, changes and removes destinations, and sees how they fare."""

import base64
import datetime
import os
from collections.abc import Collection

from django.db.models import Q, QuerySet

from memory import clock
from memory.errors import Invalid, NotFound, Stale, WrongState
from memory.gate.edits import Values, edited
from memory.ledger.append import Act
from memory.models import Destination, Occasion, Outbox, Project, Role, Service
from memory.outbox import addresses
from memory.outbox.errands import new_id
from memory.outbox.leases import HEALTHY
from memory.outbox.messages import TEST, Message, Notice, Place
from memory.permissions import Caller, Right, memberships
from memory.sealing import seal
from memory.steps.acting import acting
from memory.text.cleaning import clean_line

MOST = 20
NAME_LENGTH = 60
# A restart of the receiver is over sooner, and needs nobody's attention.
PATIENCE = datetime.timedelta(minutes=15)
# Auditors decide nothing, and those who do have the digest.
MAILED = (Occasion.INTEGRITY, Occasion.CHECKPOINT)


def destinations(caller: Caller) -> QuerySet[Destination]:
    caller.require(Right.OVERSEE)
    return caller.project.destinations.select_related("outbox").order_by("pk")


def find_destination(caller: Caller, number: int) -> Destination:
    if found := destinations(caller).filter(pk=number).first():
        return found
    raise NotFound("There is no such destination. It may have been removed.")


def failing(caller: Caller) -> int:
    """How many destinations need this caller's attention."""
    if not caller.may(Right.OVERSEE):
        return 0
    stuck = Q(is_stopped=True) | Q(failing_since__lt=clock.now() - PATIENCE)
    return Outbox.objects.filter(stuck, destination__project=caller.project).count()


def auditors_addresses(project: Project) -> list[str]:
    auditors = memberships().filter(project=project, role=Role.AUDITOR).exclude(person__email="")
    return list(auditors.order_by("pk").values_list("person__email", flat=True))


def add_destination(
    caller: Caller,
    service: str,
    *,
    address: str = "",
    name: str = "",
    occasions: Collection[str] = Occasion.values,
    quotes: bool = False,
) -> Destination:
    """It hears of what happens from now on, and of any integrity finding that still stands."""
    caller.require(Right.OVERSEE)
    if service not in Service.values:
        raise Invalid(f"The service must be one of {', '.join(Service.values)}.", field="service")
    address = "" if service == Service.MAIL else _checked(address)
    destination = Destination(project=caller.project, service=service)
    if service == Service.WEBHOOK:
        destination.sealed_secret = seal(b"whsec_" + base64.b64encode(os.urandom(32)))
    with acting(caller, Right.OVERSEE) as act:
        if act.project.destinations.count() >= MOST:
            raise WrongState(f"A project can have {MOST} destinations. Remove one first.")
        _save(act, destination, address, name, occasions, quotes)
        Outbox.objects.create(destination=destination, position=act.head.seq, next_morning=act.now)
    return destination


def change_destination(
    caller: Caller,
    number: int,
    *,
    address: str = "",
    name: str,
    occasions: Collection[str],
    quotes: bool = False,
    seen: Values | None = None,
) -> None:
    """Without an `address` it keeps the one that it has. Nothing that waits for it is lost."""
    caller.require(Right.OVERSEE)
    address = _checked(address) if address.strip() else ""
    with acting(caller, Right.OVERSEE) as act:
        destination = find_destination(act.caller, number)
        count = destination.address_number
        if address and seen and seen.get("address_number") not in (None, count):
            raise Stale(
                "It was given another address after you opened the page. "
                "Nothing was saved. Save again to replace it.",
                field="address_number",
                now=count,
            )
        destination.address_number += address not in ("", destination.address)
        wanted = {"name": name, "occasions": list(occasions), "quotes": quotes}
        now = {field: getattr(destination, field) for field in wanted}
        _save(act, destination, address or destination.address, **now | edited(now, wanted, seen))
        if address:
            Outbox.objects.filter(pk=number).update(is_stopped=False, **HEALTHY)


def remove_destination(caller: Caller, number: int) -> None:
    with acting(caller, Right.OVERSEE) as act:
        _by(act, find_destination(act.caller, number)).delete()


def try_again(caller: Caller, number: int) -> None:
    outbox = Outbox.objects.filter(pk=find_destination(caller, number).pk)
    outbox.update(retry_at=None, is_stopped=False)


def skip_backlog(caller: Caller, number: int, *, seen: int | None = None) -> None:
    """Give up the acts that it has not been told of. A sender who is at it loses the lease.

    `seen` is the position at which it was shown to be held up.
    """
    with acting(caller, Right.OVERSEE) as act:
        outbox = Outbox.objects.filter(pk=find_destination(act.caller, number).pk)
        if seen is not None and not outbox.filter(position=seen).exists():
            raise Stale("It has moved on since you opened the page. Nothing was dropped.")
        outbox.update(position=act.head.seq, errand=None, lease=None, is_stopped=False, **HEALTHY)


def trial_message(caller: Caller) -> Message:
    caller.require(Right.OVERSEE)
    notice = Notice(TEST, f"{caller.actor} sent this to try the connection.", Place("queue"))
    return Message(new_id(), caller.project, clock.now(), [notice])


def _checked(address: str) -> str:
    """Before the lock is taken, since a look-up can be slow."""
    addresses.allowed_hosts(addresses.parsed(address := address.strip()))
    return address


def _save(
    act: Act,
    destination: Destination,
    address: str,
    name: str,
    occasions: Collection[str],
    quotes: bool,
) -> None:
    is_mail = destination.service == Service.MAIL
    others = list(act.project.destinations.exclude(pk=destination.pk))
    for other in others:
        if other.address == address:
            raise WrongState(f"“{other.name}” already sends there.", field="address")
    label, taken = Service(destination.service).label, {other.name for other in others}
    usual = [label, *(f"{label} {count}" for count in range(2, MOST + 1))]
    name = clean_line(name, "name", limit=NAME_LENGTH) or next(n for n in usual if n not in taken)
    if name in taken:
        raise WrongState(f"There is already a destination “{name}”.", field="name")
    chosen = [
        occasion.value for occasion in (MAILED if is_mail else Occasion) if occasion in occasions
    ]
    if not chosen:
        raise Invalid("Tick at least one thing to send.", field="occasions")
    destination.name, destination.occasions = name, chosen
    destination.quotes = quotes and not is_mail
    destination.sealed_address = "" if is_mail else seal(address.encode())
    _by(act, destination).save()


def _by(act: Act, destination: Destination) -> Destination:
    destination._history_user = act.caller.person  # type: ignore[attr-defined]
    return destination
