"""Creating a project, and changing its settings."""

import functools
import os
import re
import zoneinfo
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from memory.chain.envelope import NO_HASH
from memory.errors import Invalid, WrongState
from memory.gate.edits import Values, edited
from memory.ledger import events, keys
from memory.ledger.append import Act, locked
from memory.models import ActorType, Head, Key, MotionKind, Person, Policy, Project, Role
from memory.permissions import Admin, Caller, Right, memberships
from memory.sealing import seal
from memory.steps.acting import acting
from memory.steps.enrolling import add_actor, counted_leads, set_role
from memory.steps.handing_over import end_unfit_assignments
from memory.steps.seconding import lapse, move
from memory.text.cleaning import clean_line
from memory.text.sameness import same

_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")
NAME_LENGTH = 100
_time_zones = functools.cache(zoneinfo.available_timezones)


def create_project(
    admin: Admin,
    slug: str,
    leads: Sequence[Person],
    *,
    name: str = "",
    policy: str = Policy.STANDARD,
    time_zone: str = "UTC",
) -> Project:
    admin.require()
    if not _SLUG.fullmatch(slug):
        raise Invalid(
            "A project's address is up to 50 lower-case letters, digits, hyphens and underscores.",
            field="slug",
        )
    leads = list(dict.fromkeys(leads))
    if not leads or not all(lead.is_active for lead in leads):
        raise Invalid("A project needs a lead whose account is active.", field="lead")
    project = Project(slug=slug)
    _set(project, name or slug, policy, time_zone, leads=len(leads))
    with transaction.atomic():
        try:
            project.save()
        except IntegrityError:
            raise WrongState(f"There is already a project “{slug}”.", field="slug") from None
        sealed = seal(os.urandom(32))
        Head.objects.create(project=project, hash=NO_HASH, sealed_fingerprint_key=sealed)
        with locked(admin.inside(project)) as act:
            root = keys.Signer.generate()
            act.sign_with(None, root)
            act.emit(Key.ROOT_NUMBER, events.ProjectCreated(root=root.public, **_settings(project)))
            root.store(project, Key.ROOT_NUMBER)
            add_actor(act, ActorType.SYSTEM, act.caller.actor.name, None)
            for lead in leads:
                set_role(
                    act, add_actor(act, ActorType.PERSON, lead.username, lead), lead, Role.LEAD
                )
    return project


def start_project(lead: Person, name: str, time_zone: str) -> Project:
    """At an address that is free. Their menu must not come to have one name twice."""
    theirs = memberships().filter(person=lead, project__is_archived=False)
    if any(same(name, membership.project.name) for membership in theirs):
        raise WrongState(f"You are already in a project called “{name.strip()}”.", field="name")
    return create_project(Admin(lead), free_slug(name), [lead], name=name, time_zone=time_zone)


def free_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-_") or "project"
    taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = [stem, *(f"{stem}-{count}" for count in range(2, len(taken) + 2))]
    return next(slug for slug in slugs if slug not in taken)


def change_project(caller: Caller, *, seen: Values | None = None, **settings: Any) -> bool:
    """Takes what `apply_settings` does. False if a change of policy waits for another lead."""
    with acting(caller, Right.MANAGE) as act:
        return apply_settings(act, **edited(_settings(act.project), settings, seen))


def apply_settings(
    act: Act,
    *,
    name: str | None = None,
    policy: str | None = None,
    time_zone: str | None = None,
    require_totp: bool | None = None,
) -> bool:
    project = act.project
    before = _settings(project)
    relaxes = policy == Policy.STANDARD and act.caller.needs_seconding
    waits = relaxes and not move(act, MotionKind.POLICY, choice=Policy.STANDARD)
    _set(
        project,
        project.name if name is None else name,
        project.policy if waits or not policy else policy,
        time_zone or project.time_zone,
        leads=len(counted_leads(act)),
    )
    if require_totp is not None:
        project.require_totp = require_totp
    if _settings(project) != before:
        act.emit(Key.ROOT_NUMBER, events.ProjectChanged(**_settings(project)))
    if project.policy != before["policy"]:
        lapse(act)
        end_unfit_assignments(act)
    return not waits


def _set(project: Project, name: str, policy: str, time_zone: str, *, leads: int) -> None:
    if policy not in Policy.values:
        raise Invalid(f"The policy must be one of {', '.join(Policy.values)}.", field="policy")
    if policy == Policy.INDEPENDENT and policy != project.policy and leads < 2:
        raise WrongState(
            "Independent review needs two leads. Name a second one, or wait until they join.",
            field="policy",
        )
    if time_zone not in ("UTC", project.time_zone) and time_zone not in _time_zones():
        raise Invalid(f"“{time_zone}” is not a time zone, such as Europe/Paris.", field="time_zone")
    project.name = clean_line(name, "name", required=True, limit=NAME_LENGTH)
    project.policy, project.time_zone = str(policy), time_zone


def _settings(project: Project) -> dict[str, Any]:
    return {field.name: getattr(project, field.name) for field in fields(events.ProjectChanged)}
