"""Creating and revoking assistants and their tokens."""

import datetime
from typing import Any, NamedTuple

from memory import consents, tokens
from memory.chain.envelope import timestamp
from memory.errors import Forbidden, Invalid, NotFound, WrongState
from memory.ledger import events
from memory.ledger.append import Act
from memory.models import Actor, ActorType, Assistant, Person, Policy, Token
from memory.models.numbered import number_of
from memory.permissions import Caller, Right, memberships
from memory.steps.acting import acting
from memory.steps.enrolling import add_actor, namesakes
from memory.text.cleaning import clean_line

NAME_LENGTH = 60


class Issued(NamedTuple):
    assistant: Assistant
    # Shown once. Only its digest is stored.
    secret: str


def can_manage(caller: Caller, owner_id: int | None) -> bool:
    """People look after their own assistants, and leads after everyone's."""
    own = caller.assistant is None and caller.actor.person_id == owner_id
    return own or caller.may(Right.OVERSEE)


def can_grant(caller: Caller) -> bool:
    return caller.may(Right.MANAGE) and caller.project.policy == Policy.STANDARD


def add_assistant(
    caller: Caller,
    name: str,
    owner: Person,
    *,
    may_end: bool = False,
    reviewed_in_git: bool = False,
    expires_at: datetime.datetime | None = None,
) -> Issued:
    name = clean_line(name, "name", required=True, limit=NAME_LENGTH)
    with acting(caller, Right.READ) as act:
        _require_holder(act, owner.pk)
        if _own_namesake(act, name, owner):
            raise WrongState(f"{owner.username} has an assistant called “{name}”.", field="name")
        added = _add(act, name, owner, may_end=may_end, reviewed_in_git=reviewed_in_git)
        return _issue(act, added, expires_at)


def connect_client(caller: Caller, name: str, consent: consents.Consent) -> Assistant:
    """Let an OAuth client act as the caller's assistant of this name, which is made if need be."""
    name = clean_line(name, "name", required=True, limit=NAME_LENGTH)
    if not (caller.in_browser and caller.person):
        raise Forbidden("Consenting takes a person, signed in with a browser.")
    with acting(caller, Right.READ) as act:
        assistant = _own_namesake(act, name, caller.person) or _add(act, name, caller.person)
        # The client suggests the name, so it must not be a way to what a lead gave another.
        if assistant.may_end or assistant.git_granted_by_id:
            raise WrongState(
                f"Your assistant “{name}” may act without review. Choose another name.",
                field="name",
            )
        live = consents.live(act.project)
        for token in assistant.tokens.filter(revoked_at=None).exclude(client="").order_by("pk"):
            if token.digest not in live:
                _revoke(act, token)
        issued = events.TokenIssued(
            assistant=assistant.actor.number, digest=consent.digest, client=consent.client
        )
        act.emit(act.next_number(Token), issued)
        return assistant


def issue_token(
    caller: Caller, assistant: int, *, expires_at: datetime.datetime | None = None
) -> Issued:
    """Another token for the same assistant, so that the old one can be revoked without a gap."""
    with acting(caller, Right.READ) as act:
        found = _assistant(act, assistant)
        _require_holder(act, found.actor.person_id)
        return _issue(act, found, expires_at)


def revoke_token(caller: Caller, number: int) -> None:
    with acting(caller, Right.READ) as act:
        token = Token.objects.select_related("assistant__actor").find(act.project, number)
        _require_manager(act, token.assistant)
        if token.revoked_at is None:
            _revoke(act, token)


def revoke_assistant(caller: Caller, assistant: int) -> None:
    with acting(caller, Right.READ) as act:
        found = _assistant(act, assistant)
        _require_manager(act, found)
        deactivate_assistant(act, found)


def set_may_end(caller: Caller, assistant: int, may_end: bool) -> None:
    with acting(caller, Right.MANAGE) as act:
        found = _assistant(act, assistant)
        if found.may_end != may_end:
            _set(act, found, may_end_granted_by=_grantor(act, "may_end") if may_end else None)


def set_reviewed_in_git(caller: Caller, assistant: int, granted: bool) -> None:
    """What it has synced so far stays, with its label."""
    with acting(caller, Right.MANAGE) as act:
        found = _assistant(act, assistant)
        if bool(found.git_granted_by_id) != granted:
            _set(act, found, git_granted_by=_grantor(act, "reviewed_in_git") if granted else None)


def deactivate_assistant(act: Act, assistant: Assistant) -> None:
    for token in assistant.tokens.filter(revoked_at=None).order_by("pk"):
        _revoke(act, token)
    _set(act, assistant, may_end_granted_by=None, git_granted_by=None, active=False)


def _own_namesake(act: Act, name: str, owner: Person) -> Assistant | None:
    """The owner's active assistant of this name. Other people's may share it, but no person."""
    actors = namesakes(act, name)
    if not all(actor.is_assistant for actor in actors):
        raise WrongState(f"The name “{name}” is taken in this project.", field="name")
    own = Assistant.objects.filter(actor__in=actors, actor__person=owner, is_active=True)
    return own.select_related("actor").first()


def _add(
    act: Act, name: str, owner: Person, *, may_end: bool = False, reviewed_in_git: bool = False
) -> Assistant:
    membership = memberships().filter(project=act.project, person=owner).first()
    if membership is None:
        raise WrongState(f"{owner.username} is not in this project.", field="owner")
    number = add_actor(act, ActorType.ASSISTANT, name, owner)
    granted = events.AssistantSet(
        owner=number_of(membership.pk),
        may_end_granted_by=_grantor(act, "may_end") if may_end else None,
        git_granted_by=_grantor(act, "reviewed_in_git") if reviewed_in_git else None,
        active=True,
    )
    act.emit(number, granted)
    return _assistant(act, number)


def _assistant(act: Act, number: int) -> Assistant:
    actor = Actor.objects.numbered(act.project, [number])
    found = (
        Assistant.objects.select_related("actor").filter(actor__in=actor, is_active=True).first()
    )
    if found is None:
        raise NotFound(f"There is no active assistant {number}.")
    return found


def _require_manager(act: Act, assistant: Assistant) -> None:
    if not can_manage(act.caller, assistant.actor.person_id):
        raise Forbidden("Only its owner or a lead may revoke an assistant.")


def _require_holder(act: Act, owner_id: int | None) -> None:
    # A lead who held a token in someone else's name could accept what they proposed with it.
    actor = act.caller.actor
    if not (actor.is_system or (actor.type == ActorType.PERSON and actor.person_id == owner_id)):
        raise Forbidden("A token is issued only to the assistant's owner.")


def _grantor(act: Act, field: str) -> int:
    act.caller.require(Right.MANAGE)
    if not can_grant(act.caller):
        what = "ending" if field == "may_end" else "sync"
        raise WrongState(f"Under independent review every {what} is reviewed.", field=field)
    return act.caller.actor.number


def _set(act: Act, assistant: Assistant, **changes: Any) -> None:
    before = events.AssistantSet(
        owner=number_of(assistant.owner_id),
        may_end_granted_by=number_of(assistant.may_end_granted_by_id),
        git_granted_by=number_of(assistant.git_granted_by_id),
        active=True,
    )
    act.emit(assistant.actor.number, events.AssistantSet(**vars(before) | changes))


def _issue(act: Act, assistant: Assistant, expires_at: datetime.datetime | None) -> Issued:
    if expires_at and expires_at <= act.now:
        raise Invalid("The token's expiry has passed.", field="expires")
    secret, number = tokens.generate(), act.next_number(Token)
    issued = events.TokenIssued(
        assistant=assistant.actor.number,
        digest=tokens.digest(secret),
        expires=timestamp(expires_at) if expires_at else None,
    )
    act.emit(number, issued)
    Token.objects.numbered(act.project, [number]).update(hint=secret[-4:])
    return Issued(assistant, secret)


def _revoke(act: Act, token: Token) -> None:
    act.emit(token.number, events.TokenRevoked(assistant=number_of(token.assistant_id)))
