"""The model's acts again, carried out by the real actions on PostgreSQL."""

import uuid
from dataclasses import replace

from django.db import connection

from memory import tokens
from memory.actions.accept import accept
from memory.actions.add_entry import add_entry
from memory.actions.assistants import add_assistant, set_may_end
from memory.actions.curate import curate
from memory.actions.declare_ending import declare_ending
from memory.actions.dismiss import dismiss
from memory.actions.erase import erase
from memory.actions.members import remove_member, set_member
from memory.actions.people import create_person
from memory.actions.projects import change_project, create_project
from memory.actions.propose import Filed, propose
from memory.actions.recheck import confirm, retract_suspended
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.actions.report_conflict import report_conflict
from memory.actions.resolve_conflict import resolve_conflict
from memory.actions.withdraw import withdraw
from memory.gate.assessment import assess
from memory.models import Conflict, Door, Person, Proposal
from memory.models.content import Draft, Ending, Source
from memory.models.numbered import number_of, row_id
from memory.permissions import OPERATOR, Caller
from memory.reads.erasure import preview
from memory.reads.recall import Question, recall
from memory.steps.acting import settle_due_dates

# One query, as it follows every step.
STORED = """
    SELECT
        ARRAY(SELECT state FROM memory_entry WHERE id BETWEEN %(first)s AND %(last)s ORDER BY id),
        ARRAY(
            SELECT status FROM memory_proposal WHERE id BETWEEN %(first)s AND %(last)s ORDER BY id
        ),
        ARRAY(
            SELECT name FROM memory_actor WHERE type = 'assistant' AND id = ANY(ARRAY(
                SELECT unnest(ARRAY[accepted_by_id, CASE WHEN granted_by_id IS NULL
                                                    THEN decided_by_id END])
                FROM memory_entry WHERE id BETWEEN %(first)s AND %(last)s
                UNION SELECT decided_by_id FROM memory_proposal
                WHERE id BETWEEN %(first)s AND %(last)s AND status IN ('accepted', 'refused')
                UNION SELECT closed_by_id FROM memory_check
                WHERE id BETWEEN %(first)s AND %(last)s AND closure = 'dismissed'
            ))
        )
"""


def person_named(name):
    return Person.objects.filter(username=name).first() or create_person(name)


def draft_of(says):
    return Draft(
        says.statement,
        ends=says.ends and Ending(*says.ends),
        sources=[Source("docs/notes.md")],
        premises=None if says.premises is None else sorted(says.premises),
        subject=says.subject,
        context=says.context,
    )


def outcome(result):
    if isinstance(result, Filed):
        return "proposal", result.proposal.number
    return "entry", result.number


class Real:
    def __init__(self, roles, policy, zone):
        people = {name: person_named(name) for name in roles}
        leads = [people[name] for name in roles if roles[name] == "lead"]
        self.project = create_project(
            OPERATOR, f"p-{uuid.uuid4().hex}", leads, policy=policy, time_zone=zone
        )
        for name, person in people.items():
            set_member(Caller.system(self.project), person, roles[name])
        self.callers = {
            name: Caller.find(person, self.project.slug, Door.PAGE)
            for name, person in people.items()
        }

    def do(self, act, who, arguments):
        # Everyone was a lead when their request came in, so an action that trusts that is caught.
        caller = replace(self.callers[who], role="lead", project=self.project)
        return getattr(self, act)(caller, **arguments)

    def served(self, who):
        reader = replace(self.callers[who], project=self.project)
        entries = recall(reader, Question(limit=500)).entries
        return {e.number: (e.statement, e.pinned, {m.kind for m in e.marks}) for e in entries}

    def stored(self):
        """The states of entries, the statuses of proposals, and the assistants who decided."""
        span = {"first": row_id(self.project.pk, 1), "last": row_id(self.project.pk + 1, 0)}
        with connection.cursor() as cursor:
            cursor.execute(STORED, span)
            return cursor.fetchone()

    def add(self, caller, says):
        return outcome(add_entry(caller, draft_of(says)))

    def propose_add(self, caller, says):
        return outcome(propose(caller, "add", draft_of(says)))

    def propose_replace(self, caller, replaces, says):
        why = {"contradicted": "the figure", "reason": "it changed"}
        return outcome(propose(caller, "replace", draft_of(says), replaces=replaces, **why))

    def propose_retirement(self, caller, kind, entry):
        return outcome(propose(caller, kind, replaces=[entry], reason="it is over"))

    def withdraw(self, caller, proposal):
        withdraw(caller, proposal)

    def check(self, caller, entry, outcome, says):
        return record_check(caller, entry, outcome, says=says).check.number

    def declare(self, caller, ends):
        declared = declare_ending(caller, Ending(*ends), "it happened")
        return declared.expired, declared.proposals

    def report_conflict(self, caller, entries):
        report_conflict(caller, entries, "they disagree")

    def accept(self, caller, proposal, **choices):
        settle_due_dates(caller)
        filed = Proposal.objects.find(self.project, proposal)
        seen = assess(self.project, filed).digest if filed.is_pending else ""
        accepted = accept(caller, proposal, seen=seen, note="agreed", **choices)
        return number_of(accepted.entry_id), accepted.self_accepted

    def refuse(self, caller, proposal, entry_is_right):
        refuse(caller, [proposal], "not so", entry_is_right=entry_is_right)

    def dismiss(self, caller, check):
        dismiss(caller, check, "the entry is right")

    def confirm(self, caller, entries):
        confirm(caller, entries)

    def retract_suspended(self, caller, entries):
        return [p.number for p in retract_suspended(caller, entries, "it fell with its premise")]

    def resolve_conflict(self, caller, sides, keep):
        settle_due_dates(caller)
        open_ones = Conflict.objects.of(self.project).filter(is_open=True).order_by("pk")
        number = next(c.number for c in open_ones if set(c.entries) == set(sides))
        filed = resolve_conflict(caller, number, keep=keep, note="settled", seen=sides)
        return [proposal.number for proposal in filed]

    def pin(self, caller, entry, pinned):
        curate(caller, entry, pinned=pinned)

    def erase(self, caller, entry, everywhere):
        shown = preview(caller, "entry", entry)
        ticked = [copy.seq for copy in shown.copies if everywhere]
        erase(caller, "entry", entry, "asked to", seen=shown.head, ticked=ticked, receipts=True)

    def set_role(self, caller, person, role):
        if role:
            set_member(caller, self.callers[person].person, role)
        else:
            remove_member(caller, self.callers[person].person)

    def set_policy(self, caller, policy):
        change_project(caller, policy=policy)

    def set_zone(self, caller, zone):
        change_project(caller, time_zone=zone)
        self.project.refresh_from_db()

    def add_assistant(self, caller, name, owner):
        secret = add_assistant(caller, name, self.callers[owner].person).secret
        self.callers[name] = tokens.authenticate(secret, Door.API)

    def set_may_end(self, caller, assistant, may_end):
        set_may_end(caller, self.callers[assistant].actor.number, may_end)
