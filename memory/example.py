"""An invented project with eight months of history and corrections waiting, to look round in.

It is built by the real actions under a stopped clock, so its ledger verifies like any other.
"""

import datetime
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from memory import clock, tokens
from memory.actions.accept import accept
from memory.actions.add_entry import add_entry
from memory.actions.assistants import add_assistant, revoke_assistant
from memory.actions.curate import curate
from memory.actions.declare_ending import declare_ending
from memory.actions.members import remove_member, set_member
from memory.actions.projects import create_project, free_slug
from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.actions.record_episode import record_episode
from memory.actions.refuse import refuse
from memory.gate.assessment import assess
from memory.models import Door, Entry, Person, Project, Proposal, Role
from memory.models.content import Draft, Ending, Source
from memory.permissions import Admin, Caller
from memory.reads.recall import Question, recall
from memory.text.diff import contradicted
from memory.text.sameness import SOURCE_CHANGES

NAME = "Example: Onboarding"
DAY_AFTER = "The welcome email goes out 24 hours after signup."
SOON_AFTER = "The welcome email goes out 2 hours after signup."
WITH_SOURCE = Ending("trigger", SOURCE_CHANGES)


def create_example(admin: Admin, person: Person) -> Project:
    """The person becomes its only lead. Its invented people can never sign in."""
    with transaction.atomic():
        story = _Story(admin)
        story.begin()
        story.change_minds()
        story.leave_work_waiting()
        story.hand_over(person)
    return story.project


class _Story:
    def __init__(self, admin: Admin) -> None:
        self.today = clock.now()
        with self.ago(240):
            lena = _invent("lena")
            slug = free_slug("example")
            self.project = create_project(admin, slug, [lena], name=NAME)
            self.lena = Caller.find(lena, slug, Door.PAGE)
            self.mira, self.ben = self.join("mira"), self.join("ben")
            self.bot = self.connect("scheduler-bot", self.ben)
            self.helper = self.connect("support-bot", self.mira)

    def begin(self) -> None:
        with self.ago(236):
            self.delay = self.add(
                self.mira,
                DAY_AFTER,
                "jobs/scheduler.py",
                kind="decision",
                subject="welcome email delay",
                ends=Ending("trigger", "the delay changes"),
                tags=["email"],
            )
            rule = self.add(
                self.lena, "Never email a user who has not confirmed their address.", kind="rule"
            )
            curate(self.lena, rule, pinned=True, tags=["email"])
        with self.ago(228):
            self.trial = self.add(self.ben, "The free trial lasts 14 days.", "billing/plans.yaml")
            self.hours = self.add(self.mira, "Support closes at 17:00 CET.", "help/contact.md")
            self.add(
                self.ben,
                "Leave the signup form alone during the redesign.",
                ends=Ending("work", "WEB-88"),
            )
            self.tests = self.add(
                self.ben,
                "Run `pytest -n 4` before opening a pull request.",
                "CONTRIBUTING.md",
                kind="rule",
            )
        with self.ago(200):
            self.add(
                self.mira,
                "Support tells new users to expect the welcome email the next day.",
                on=self.delay,
            )
            qa = self.add(
                self.ben, "QA waits 24 hours before checking for the welcome email.", on=self.delay
            )
            self.add(self.ben, "The signup smoke test is split over two nightly runs.", on=qa)
            self.add(
                self.mira,
                "The missing-email alert fires once 24 hours have passed.",
                "alerts/email.yaml",
            )
            self.add(
                self.mira,
                "Onboarding copy lives in the shared style guide.",
                "wiki/Style",
                kind="reference",
            )

    def change_minds(self) -> None:
        with self.ago(150):
            recall(self.helper, Question("how long is the free trial?"))
            change = self.notice(
                self.bot,
                self.trial,
                "trial_days: 30",
                "The free trial lasts 30 days.",
                "the spring experiment lengthened it",
            )
        with self.ago(149):
            recall(self.helper, Question("trial length"))
        with self.ago(148):
            self.trial = self.approve(change)
        with self.ago(120):
            declare_ending(self.ben, Ending("work", "WEB-88"), "the redesign shipped")
        with self.ago(95):
            change = self.replace(
                self.mira,
                self.trial,
                "The free trial lasts 14 days.",
                "longer trials did not convert better",
            )
        with self.ago(94):
            self.trial = self.approve(change, acknowledged=True, note="The experiment is over.")
            self.add(
                self.mira,
                "The upgrade reminder is sent two days before the 14 days are up.",
                on=self.trial,
            )
        with self.ago(61):
            change = self.replace(
                self.helper,
                self.hours,
                "Support closes at 20:00 CET.",
                "a ticket was answered at 19:40",
            )
        with self.ago(60):
            refuse(self.lena, [change.number], "That was overtime. Our hours have not changed.")
        with self.ago(32):
            change = self.notice(
                self.bot,
                self.trial,
                "trial_days: 21",
                "The free trial lasts 21 days.",
                "sales asked for three full weeks",
            )
        with self.ago(31):
            self.approve(change)

    def leave_work_waiting(self) -> None:
        with self.ago(20):
            soon = (self.today + datetime.timedelta(days=5)).date().isoformat()
            self.add(
                self.mira,
                "New teams get a 20% launch discount.",
                "billing/coupons.yaml",
                ends=Ending("date", soon),
            )
            self.add(
                self.mira, "Ben approves refunds above 100 EUR.", subject="who approves refunds"
            )
        with self.ago(6):
            self.add(
                self.ben,
                "Finance approves all refunds.",
                "wiki/Refunds",
                subject="who approves refunds",
            )
        with self.ago(2):
            self.notice(
                self.bot,
                self.delay,
                "delay = timedelta(hours=2)",
                SOON_AFTER,
                "it changed with the activation work",
            )
        for days in (1.8, 1.2, 0.4):
            with self.ago(days):
                recall(self.helper, Question("when is the welcome email sent?"))
        with self.ago(1):
            record_check(
                self.bot,
                self.tests,
                "differs",
                says="Run `just test` before you open a pull request.",
            )
            call = record_episode(
                self.helper,
                "Call with a customer",
                "Customer: Can we get invoices in dollars?\nMira: Not yet. We only bill in euros.",
            )
            propose(
                self.helper,
                "add",
                Draft(
                    "Invoices are issued in EUR only.",
                    Ending("trigger", "we add a currency"),
                    episodes=[call.number],
                ),
            )

    def hand_over(self, person: Person) -> None:
        set_member(self.lena, person, Role.LEAD)
        for assistant in (self.bot, self.helper):
            revoke_assistant(self.lena, assistant.actor.number)
        for invented in (self.mira, self.ben, self.lena):
            assert invented.person
            remove_member(self.lena, invented.person)
            Person.objects.filter(pk=invented.person.pk).update(is_active=False)

    @contextmanager
    def ago(self, days: float) -> Iterator[None]:
        with clock.stopped_at(self.today - datetime.timedelta(days=days)):
            yield

    def join(self, name: str) -> Caller:
        person = _invent(name)
        set_member(self.lena, person, Role.MEMBER)
        return Caller.find(person, self.project.slug, Door.PAGE)

    def connect(self, name: str, owner: Caller) -> Caller:
        assert owner.person
        return tokens.authenticate(add_assistant(owner, name, owner.person).secret, Door.MCP)

    def add(
        self, caller: Caller, statement: str, source: str = "", on: int = 0, **more: Any
    ) -> int:
        fields: dict[str, Any] = {
            "ends": WITH_SOURCE if source else Ending("trigger", "we decide otherwise"),
            "sources": [Source(source)] if source else [],
            "premises": [on] if on else [],
            "own_decision": not (source or on),
        }
        entry = add_entry(caller, Draft(statement, **fields | more))
        assert isinstance(entry, Entry)
        return entry.number

    def replace(
        self, caller: Caller, entry: int, statement: str, reason: str, check: int | None = None
    ) -> Proposal:
        old = Entry.objects.find(self.project, entry).statement
        return propose(
            caller,
            "replace",
            Draft(statement),
            replaces=[entry],
            contradicted=contradicted(old, statement),
            reason=reason,
            check=check,
        ).proposal

    def notice(
        self, caller: Caller, entry: int, says: str, statement: str, reason: str
    ) -> Proposal:
        check = record_check(caller, entry, "differs", says=says).check
        return self.replace(caller, entry, statement, reason, check.number)

    def approve(self, proposal: Proposal, **options: Any) -> int:
        seen = assess(self.project, proposal).digest
        entry = accept(self.lena, proposal.number, seen=seen, **options).entry
        assert entry
        return entry.number


def _invent(name: str) -> Person:
    # The suffix keeps the plain names free for real people.
    taken = Person.objects.filter(username__istartswith=name).values_list("username", flat=True)
    return Person.objects.create_user(_free(f"{name}.example", {name.lower() for name in taken}))


def _free(name: str, taken: set[str]) -> str:
    names = itertools.chain([name], (f"{name}-{count}" for count in itertools.count(2)))
    return next(candidate for candidate in names if candidate not in taken)
