"""An invented project with eight months of history and corrections waiting, to look round in.

It is built by the real actions under a stopped clock, so its ledger verifies like any other.
"""

import datetime
import itertools
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.db import transaction

from memory import clock, tokens
from memory.actions.accept import accept
from memory.actions.add_entry import add_entry
from memory.actions.assistants import add_assistant
from memory.actions.curate import curate
from memory.actions.declare_ending import declare_ending
from memory.actions.members import remove_member, set_member
from memory.actions.projects import create_project, free_slug
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.actions.refuse import refuse
from memory.gate.assessment import assess
from memory.gate.invented import EXAMPLE_NAME
from memory.models import Door, Entry, Person, Project, Proposal, Role
from memory.models.content import Draft, Ending, Source
from memory.permissions import Admin, Caller
from memory.reads.recall import Question, recall
from memory.text.diff import contradicted
from memory.text.sameness import SOURCE_CHANGES

Ago = Callable[[float], None]


@transaction.atomic
def create_example(admin: Admin, person: Person) -> Project:
    """The person becomes its only lead. Its invented people can never sign in."""
    today = clock.now()
    with ExitStack() as stops:

        def ago(days: float) -> None:
            stops.enter_context(clock.stopped_at(today - datetime.timedelta(days=days)))

        ago(240)
        founder = _invent("lena")
        project = create_project(admin, free_slug("example"), [founder], name=EXAMPLE_NAME)
        lena = Caller.find(founder, project.slug, Door.PAGE)
        mira, ben = _join(lena, "mira"), _join(lena, "ben")
        _tell(ago, lena, mira, ben)
    set_member(lena, person, Role.LEAD)
    for invented in (mira, ben, lena):
        assert invented.person
        remove_member(lena, invented.person)
        Person.objects.filter(pk=invented.person.pk).update(is_active=False)
    return project


def _tell(ago: Ago, lena: Caller, mira: Caller, ben: Caller) -> None:
    bot, helper = _connect(ben, "scheduler-bot"), _connect(mira, "support-bot")
    ago(236)
    said, ends = "The welcome email goes out {} hours after signup.", _when("the delay changes")
    about: dict[str, Any] = {"subject": "welcome email delay", "tags": ["email"]}
    delay = _add(mira, said.format(24), "jobs/scheduler.py", ends=ends, kind="decision", **about)
    rule = _add(lena, "Never email a user who has not confirmed their address.", kind="rule")
    curate(lena, rule, pinned=True, tags=["email"])
    ago(228)
    lasts, redesign = "The free trial lasts {} days.", Ending("work", "WEB-88")
    trial = _add(ben, lasts.format(14), "billing/plans.yaml")
    hours = _add(mira, "Support closes at 17:00 CET.", "help/contact.md")
    _add(ben, "Leave the signup form alone during the redesign.", ends=redesign)
    run = "Run `pytest -n 4` before opening a pull request."
    tests = _add(ben, run, "CONTRIBUTING.md", kind="rule")
    ago(200)
    _add(mira, "Support tells new users to expect the welcome email the next day.", on=delay)
    qa = _add(ben, "QA waits 24 hours before checking for the welcome email.", on=delay)
    _add(ben, "The signup smoke test is split over two nightly runs.", on=qa)
    _add(mira, "The missing-email alert fires once 24 hours have passed.", "alerts/email.yaml")
    _add(mira, "Onboarding copy lives in the shared style guide.", "wiki/Style", kind="reference")

    # They change their minds about the trial, three times.
    ago(150)
    recall(helper, Question("how long is the free trial?"))
    why = "the spring experiment lengthened it"
    change = _correct(bot, trial, lasts.format(30), why, saw="trial_days: 30")
    ago(149)
    recall(helper, Question("trial length"))
    ago(148)
    trial = _approve(lena, change)
    ago(120)
    declare_ending(ben, redesign, "the redesign shipped")
    ago(95)
    change = _correct(mira, trial, lasts.format(14), "longer trials did not convert better")
    ago(94)
    trial = _approve(lena, change, acknowledged=True, note="The experiment is over.")
    _add(mira, "The upgrade reminder is sent two days before the 14 days are up.", on=trial)
    ago(61)
    why = "a ticket was answered at 19:40"
    change = _correct(helper, hours, "Support closes at 20:00 CET.", why)
    ago(60)
    refuse(lena, [change.number], "That was overtime. Our hours have not changed.")
    ago(32)
    why = "sales asked for three full weeks"
    change = _correct(bot, trial, lasts.format(21), why, saw="trial_days: 21")
    ago(31)
    _approve(lena, change)

    # What follows is left waiting.
    ago(20)
    soon = Ending("date", (lena.project.today() + datetime.timedelta(days=25)).isoformat())
    _add(mira, "New teams get a 20% launch discount.", "billing/coupons.yaml", ends=soon)
    _add(mira, "Ben approves refunds above 100 EUR.", subject="who approves refunds")
    ago(6)
    _add(ben, "Finance approves all refunds.", "wiki/Refunds", subject="who approves refunds")
    ago(2)
    why = "it changed with the activation work"
    _correct(bot, delay, said.format(2), why, saw="delay = timedelta(hours=2)")
    for days in (1.8, 1.2, 0.4):
        ago(days)
        recall(helper, Question("when is the welcome email sent?"))
    ago(1)
    record_check(bot, tests, "differs", says="Run `just test` before you open a pull request.")
    heard = "Customer: Can we get invoices in dollars?\nMira: Not yet. We only bill in euros."
    call = record_episode(helper, "Call with a customer", heard).number
    ends = _when("we add a currency")
    propose(helper, "add", Draft("Invoices are issued in EUR only.", ends, episodes=[call]))


def _when(trigger: str) -> Ending:
    return Ending("trigger", trigger)


def _join(lead: Caller, name: str) -> Caller:
    set_member(lead, person := _invent(name), Role.MEMBER)
    return Caller.find(person, lead.project.slug, Door.PAGE)


def _connect(owner: Caller, name: str) -> Caller:
    assert owner.person
    return tokens.authenticate(add_assistant(owner, name, owner.person).secret, Door.MCP)


def _add(caller: Caller, statement: str, source: str = "", on: int = 0, **more: Any) -> int:
    fields: dict[str, Any] = {
        "ends": _when(SOURCE_CHANGES if source else "we decide otherwise"),
        "sources": [Source(source)] if source else [],
        "premises": [on] if on else [],
        "own_decision": not (source or on),
    }
    entry = add_entry(caller, Draft(statement, **fields | more))
    assert isinstance(entry, Entry)
    return entry.number


def _correct(caller: Caller, entry: int, statement: str, reason: str, saw: str = "") -> Proposal:
    check = record_check(caller, entry, "differs", says=saw).check.number if saw else None
    old = Entry.objects.find(caller.project, entry).statement
    why: dict[str, Any] = {"contradicted": contradicted(old, statement), "reason": reason}
    filed = propose(caller, "replace", Draft(statement), replaces=[entry], check=check, **why)
    return filed.proposal


def _approve(lead: Caller, proposal: Proposal, **options: Any) -> int:
    entry = accept(
        lead, proposal.number, seen=assess(lead.project, proposal).digest, **options
    ).entry
    assert entry
    return entry.number


def _invent(name: str) -> Person:
    # The suffix keeps the plain names free for real people. `invented_people` goes by it too.
    names = (f"{name}.example" + f"-{count}" * (count > 1) for count in itertools.count(1))
    free = next(each for each in names if not Person.objects.filter(username__iexact=each).exists())
    return Person.objects.create_user(free)
