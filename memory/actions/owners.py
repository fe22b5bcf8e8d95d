"""Naming who gets the items about a path or a tag first."""

from memory.errors import Invalid
from memory.gate.talking import writers
from memory.ledger import events
from memory.limits import LIMITS
from memory.models import Actor, Owner
from memory.models.content import TAG_LENGTH
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.text import globs
from memory.text.cleaning import clean_line


def name_owner(caller: Caller, actor: int, *, path: str = "", tag: str = "") -> bool:
    """`path` is a pattern, as in .gitignore. False if they own it already."""
    path = clean_line(path, "path", limit=globs.LONGEST).strip("`\"'").replace("\\", "/")
    tag = clean_line(tag, "tag", limit=TAG_LENGTH)
    if bool(path) == bool(tag):
        raise Invalid("Give either a path or a tag.", field="path")
    if path.startswith("!"):
        raise Invalid("A path cannot be excepted. Name the paths that they own.", field="path")
    with acting(caller, Right.MANAGE) as act:
        person = Actor.objects.find(act.project, actor)
        if not writers(act.project).filter(pk=person.pk):
            raise Invalid("An owner must be a lead or a member of this project.", field="actor")
        owners = Owner.objects.of(act.project).filter(is_active=True)
        if owners.filter(actor=person, path__iexact=path, tag__iexact=tag):
            return False
        if owners.count() >= LIMITS.owners:
            raise Invalid(f"A project is limited to {LIMITS.owners:,} owned paths and tags.")
        act.emit(act.next_number(Owner), events.OwnerNamed(actor=actor, path=path, tag=tag))
        return True


def remove_owner(caller: Caller, number: int) -> None:
    with acting(caller, Right.MANAGE) as act:
        owner = Owner.objects.find(act.project, number)
        if owner.is_active:
            act.emit(number, events.OwnerRemoved(actor=owner.actor.number))
