"""The model's acts again, carried out by the real actions on PostgreSQL."""

import datetime
import uuid
from dataclasses import replace

from memory import tokens
from memory.actions.accept import accept
from memory.actions.add_entry import add_entry
from memory.actions.assistants import add_assistant, set_may_end
from memory.actions.curate import curate
from memory.actions.declare_ending import declare_ending
from memory.actions.dismiss import dismiss
from memory.actions.erase import erase
from memory.actions.expiry import extend, let_lapse
from memory.actions.members import remove_member, set_member
from memory.actions.motions import drop, second
from memory.actions.people import create_person
from memory.actions.projects import change_project, create_project
from memory.actions.propose import Filed, propose
from memory.actions.recheck import confirm, retract_suspended
from memory.actions.record_check import record_check
from memory.actions.refuse import refuse
from memory.actions.repair import repair
from memory.actions.report_conflict import report_conflict
from memory.actions.resolve_conflict import resolve_conflict
from memory.actions.withdraw import withdraw
from memory.errors import Invalid
from memory.gate.amending import edited
from memory.gate.assessment import assess, assess_rules
from memory.gate.grounds import require_grounds
from memory.gate.inheritance import changes_nothing, replacement
from memory.gate.rechecking import changed_premises, digest_of
from memory.gate.repetition import Filing
from memory.gate.undeclared import undeclared_dependents
from memory.ledger.events import BatchImported
from memory.ledger.replay import problems
from memory.models import Conflict, Door, Entry, Person, Proposal
from memory.models.content import NO_EDIT, Content, Draft, Edit, Ending, Source
from memory.models.numbered import number_of, row_id
from memory.permissions import OPERATOR, Caller, Right
from memory.reads.erasure import preview
from memory.reads.recall import Question, recall
from memory.sql import fetch
from memory.steps.acting import acting, current_entries, settle_due_dates
from memory.steps.filing import Filer
from tests.support.acts import PASSWORD

_OURS = "id BETWEEN %(first)s AND %(last)s"
_SAYS = "statement, ends_kind, ends_value, premises, subject, context, entry_kind"
# One query, as it follows every step.
STORED = f"""
    SELECT json_build_object(
        'head', (SELECT seq FROM memory_head WHERE project_id = %(project)s),
        'policy', (SELECT policy FROM memory_project WHERE id = %(project)s),
        'roles', ARRAY(
            SELECT json_build_array(name, CASE WHEN is_active THEN role END)
            FROM memory_membership JOIN memory_actor ON id = actor_id WHERE {_OURS}),
        'entries', ARRAY(
            SELECT CASE WHEN state = 'current'
                THEN json_build_array(state, suspended_by IS NOT NULL, {_SAYS})
                ELSE json_build_array(state) END
            FROM memory_entry WHERE {_OURS} ORDER BY id),
        'proposals', ARRAY(
            SELECT CASE WHEN status = 'pending'
                THEN json_build_array(status, replaces, {_SAYS})
                ELSE json_build_array(status) END
            FROM memory_proposal WHERE {_OURS} ORDER BY id),
        'checks', ARRAY(
            SELECT CASE WHEN is_open THEN entry_id - %(first)s + 1 END
            FROM memory_check WHERE {_OURS} ORDER BY id),
        'conflicts', ARRAY(SELECT to_json(entries) FROM memory_conflict WHERE {_OURS} AND is_open),
        'motions', ARRAY(SELECT is_open FROM memory_motion WHERE {_OURS} ORDER BY id),
        'deciding assistants', ARRAY(
            SELECT name FROM memory_actor WHERE type = 'assistant' AND id = ANY(ARRAY(
                SELECT unnest(ARRAY[accepted_by_id, CASE WHEN granted_by_id IS NULL
                                                    THEN decided_by_id END])
                FROM memory_entry WHERE {_OURS}
                UNION SELECT decided_by_id FROM memory_proposal
                WHERE {_OURS} AND status IN ('accepted', 'refused')
                UNION SELECT closed_by_id FROM memory_check WHERE {_OURS} AND closure = 'dismissed'
            )))
    )
"""


def person_named(name):
    return Person.objects.filter(username=name).first() or create_person(name, password=PASSWORD)


def draft_of(says):
    return Draft(
        says.statement,
        ends=says.ends and Ending(*says.ends),
        sources=[Source("docs/notes.md")],
        premises=None if says.premises is None else sorted(says.premises),
        subject=says.subject,
        context=says.context,
        kind=says.kind,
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
        return {
            e.number: (e.statement, e.context, e.pinned, {m.kind for m in e.marks}) for e in entries
        }

    def stored(self):
        span = {"first": row_id(self.project.pk, 1), "last": row_id(self.project.pk + 1, 0)}
        [(stored,)] = fetch(STORED, span | {"project": self.project.pk})
        return stored

    def offered(self, proposal):
        settle_due_dates(Caller.system(self.project))
        assessment = assess_rules(self.project, Proposal.objects.find(self.project, proposal))
        return [echo.number for echo in undeclared_dependents(self.project, assessment)]

    def alter(self, table, number, change):
        """As someone with the database can. A person's number is that of their actor."""
        key = "actor_id" if table == "membership" else "id"
        number = self.callers[number].actor.number if table == "membership" else number
        pk = self.project.pk if table == "project" else row_id(self.project.pk, number)
        fetch(f"UPDATE memory_{table} SET {change} WHERE {key} = %s", [pk])

    def repair(self, caller, restored=()):
        repair(caller)

    def altered_entries(self):
        return list(problems(self.project, list(Entry.objects.of(self.project))))

    def add(self, caller, says):
        return outcome(add_entry(caller, draft_of(says)))

    def propose_add(self, caller, says):
        return outcome(propose(caller, "add", draft_of(says)))

    def propose_replace(self, caller, replaces, says, check=None):
        why = {"contradicted": "the figure", "reason": "it changed", "check": check}
        return outcome(propose(caller, "replace", draft_of(says), replaces=replaces, **why))

    def import_line(self, caller, replaces, says):
        """What an import files for one new or edited line."""
        with acting(caller, Right.WRITE) as act:
            olds, draft = current_entries(act, replaces), draft_of(says)
            content = replacement(act.project, draft, olds) if olds else Content.drafted(draft)
            if changes_nothing(content, olds):
                raise Invalid("The line is unchanged.")
            require_grounds(act.project, content, replaces)
            filer = Filer(act, BatchImported(name="AGENTS.md", format="context"))
            filing = Filing("replace" if olds else "add", content, replaces, reason="it was edited")
            return "proposal", filer.propose(filing)[0]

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

    def accept(self, caller, proposal, edit=NO_EDIT, **choices):
        settle_due_dates(caller)
        filed, seen = Proposal.objects.find(self.project, proposal), ""
        if filed.is_pending:
            filed = edited(assess_rules(self.project, filed), edit) or filed
            seen = assess(self.project, filed).digest
        accepted = accept(caller, proposal, seen=seen, note="agreed", edit=edit, **choices)
        if accepted.is_pending:
            return "proposal", accepted.number
        return number_of(accepted.entry_id), accepted.self_accepted

    def edit(self, caller, proposal, statement, acknowledged):
        return self.accept(caller, proposal, Edit(statement), acknowledged=acknowledged)

    def extend(self, caller, entry, until):
        return outcome(extend(caller, entry, datetime.date.fromisoformat(until)))

    def let_lapse(self, caller, entry):
        let_lapse(caller, entry)

    def refuse(self, caller, proposal, entry_is_right):
        refuse(caller, [proposal], "not so", entry_is_right=entry_is_right)

    def dismiss(self, caller, check):
        dismiss(caller, check, "the entry is right")

    def shown(self, caller):
        settle_due_dates(caller)
        suspended = Entry.objects.of(self.project).filter(suspended_by__isnull=False)
        return {n: digest_of(c) for n, c in changed_premises(self.project, suspended).items()}

    def open_tab(self, caller):
        self.tab = self.shown(caller)

    def confirm(self, caller, entries, from_tab):
        shown = self.tab if from_tab else self.shown(caller)
        confirm(caller, {number: shown.get(number, "") for number in entries})

    def second(self, caller, motion):
        second(caller, motion)

    def drop(self, caller, motion):
        drop(caller, motion)

    def retract_suspended(self, caller, entries):
        return [p.number for p in retract_suspended(caller, entries, "it fell with its premise")]

    def resolve_conflict(self, caller, sides, keep):
        settle_due_dates(caller)
        open_ones = Conflict.objects.of(self.project).filter(is_open=True).order_by("pk")
        number = next((c.number for c in open_ones if set(c.entries) >= set(sides)), 0)
        number = next((c.number for c in open_ones if set(c.entries) == set(sides)), number)
        return resolve_conflict(caller, number, keep=keep, note="settled", seen=sides)

    def pin(self, caller, entry, pinned):
        curate(caller, entry, pinned=pinned)

    def erase(self, caller, entry, everywhere):
        settle_due_dates(caller)  # as every page does first
        shown = preview(caller, "entry", entry)
        # Not the rules that only quote it in their contexts.
        said = {"entry.admitted": Entry, "proposal.filed": Proposal}
        ticked = [
            copy.seq
            for copy in shown.copies
            if everywhere
            and copy.type in said
            and said[copy.type].objects.find(self.project, copy.number).fingerprint
            == Entry.objects.find(self.project, entry).fingerprint
        ]
        erase(caller, "entry", entry, "asked to", seen=shown.head, ticked=ticked, receipts=True)

    def set_role(self, caller, person, role):
        if role:
            return set_member(caller, self.callers[person].person, role)
        remove_member(caller, self.callers[person].person)
        return True

    def set_policy(self, caller, policy):
        return change_project(caller, policy=policy)

    def set_zone(self, caller, zone):
        change_project(caller, time_zone=zone)
        self.project.refresh_from_db()

    def add_assistant(self, caller, name, owner):
        secret = add_assistant(caller, name, self.callers[owner].person).secret
        self.callers[name] = tokens.authenticate(secret, Door.API)

    def set_may_end(self, caller, assistant, may_end):
        set_may_end(caller, self.callers[assistant].actor.number, may_end)
