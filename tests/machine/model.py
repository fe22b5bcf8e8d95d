"""The model's acts. Each returns what the real one should, or raises `No`."""

from dataclasses import replace

from tests.machine.record import Check, Conflict, Proposal, Says, append, figures, plain
from tests.machine.team import require

RETIRES_AS = {"replace": "superseded", "retract": "retracted", "end": "expired"}


class Model:
    def __init__(self, team, record):
        self.team = team
        self.record = record

    # Writing

    def add(self, who, says):
        require(self.team.writes(who), "may not write")
        if not self.team.acts_at_once(who) or self.record.precedent(says):
            return self.propose_add(who, says)
        self.gate(says, ())
        number = self.record.admit(says)
        self.record.join(says.subject)
        return "entry", number

    def propose_add(self, who, says):
        require(self.team.writes(who), "may not write")
        self.gate(says, ())
        if replaces := self.displaced_by(says):
            unsaid = {name: None for name in ("subject", "context") if not getattr(says, name)}
            return self.propose_replace(who, replaces, replace(says, **unsaid))
        return self.file(who, "add", (), says)

    def propose_replace(self, who, replaces, says):
        require(self.team.writes(who), "may not write")
        old = self.still_current(replaces)
        says = self.inherit(says, replaces)
        require([says] != [entry.says for entry in old], "changes nothing")
        self.gate(says, replaces)
        return self.file(who, "replace", replaces, says, any(entry.pinned for entry in old))

    def propose_retirement(self, who, kind, entry):
        require(self.team.writes(who), "may not write")
        self.still_current([entry])
        return self.file(who, kind, (entry,))

    def withdraw(self, who, proposal):
        filed = self.still_pending(proposal)
        require(self.team.writes(who), "may not write")
        require(who in (filed.author, self.team.owners.get(filed.author)), "not theirs")
        filed.status = "withdrawn"

    def check(self, who, entry, outcome, says):
        require(self.team.writes(who), "may not write")
        self.still_current([entry])
        for number, earlier in self.record.checks.items():
            same = (earlier.entry, earlier.outcome, earlier.says) == (entry, outcome, says)
            if same and outcome != "matches":
                return number
        return append(self.record.checks, Check(entry, outcome, says, outcome != "matches"))

    def declare(self, who, ends):
        require(self.team.writes(who), "may not write")
        require(ends[0] != "date" and plain(ends[1]) != plain("its source changes"), "undeclarable")
        ending = [
            n
            for n, entry in self.record.current().items()
            if [plain(part) for part in entry.says.ends] == [plain(part) for part in ends]
        ]
        if not self.team.ends_at_once(who, ends[0]):
            return [], [self.file(who, "end", (n,))[1] for n in ending]
        self.record.retire(ending, "expired")
        return ending, []

    def report_conflict(self, who, entries):
        require(self.team.writes(who), "may not write")
        self.still_current(entries)
        require(len(set(entries)) > 1, "one side")
        if not any(c.is_open and c.sides >= set(entries) for c in self.record.conflicts.values()):
            append(self.record.conflicts, Conflict(set(entries)))

    # Deciding

    def accept(self, who, proposal, acknowledged, confirm, suspend):
        record, filed = self.record, self.still_pending(proposal)
        require(self.team.decides(who, filed.author), "may not decide")
        says, replaces = filed.says, self.would_retire(filed)
        require(self.team.leads(who) or not (confirm or suspend), "not a lead")
        old = [record.entries[n].says.statement for n in replaces]
        restates = self.restates(says, replaces)
        if says:
            self.gate(says, replaces)
            revives = record.precedent(says) and not restates
            loses = len(old) > 1 and figures(" ".join(old)) - figures(says.statement)
            require(acknowledged or not (revives or loses), "not acknowledged")

        filed.status = "accepted"
        for number in suspend:
            record.rest_on(number, record.entries[number].says.premises | set(replaces))
        successor = record.admit(says, filed.pinned) if says else None
        for number in replaces if restates else ():
            self.hand_over(number, successor)
        record.retire(replaces, RETIRES_AS.get(filed.kind, "superseded"), successor)
        if says and not (restates and self.same_subject(replaces[0], successor)):
            record.join(says.subject)
        self.reground(confirm)
        return successor, who == filed.author

    def refuse(self, who, proposal, entry_is_right):
        filed = self.still_pending(proposal)
        require(self.team.decides(who, filed.author), "may not decide")
        require(self.team.leads(who) or not entry_is_right, "not a lead")
        filed.status = "refused"
        for check in self.record.checks.values():
            check.is_open &= not (entry_is_right and check.entry in filed.replaces)

    def dismiss(self, who, check):
        require(self.team.leads(who), "not a lead")
        require(self.record.checks[check].is_open, "not open")
        self.record.checks[check].is_open = False

    def confirm(self, who, entries):
        require(self.team.leads(who), "not a lead")
        require(set(entries) <= set(self.record.suspended()), "not suspended")
        self.reground(entries)

    def retract_suspended(self, who, entries):
        require(self.team.leads(who), "not a lead")
        require(set(entries) <= set(self.record.suspended()), "not suspended")
        return self.rule_out(who, entries, "retracted")

    def resolve_conflict(self, who, sides, keep):
        require(self.team.leads(who), "not a lead")
        if keep:
            return self.rule_out(who, sorted(set(sides) - {keep}), "superseded", keep)
        open_ones = (c for c in self.record.conflicts.values() if c.is_open)
        next(c for c in open_ones if c.sides == set(sides)).is_open = False
        return []

    def pin(self, who, entry, pinned):
        require(self.team.leads(who), "not a lead")
        self.still_current([entry])[0].pinned = pinned

    def erase(self, who, entry, everywhere):
        record = self.record
        require(self.team.leads(who), "not a lead")
        require(not record.entries[entry].erased, "nothing left")
        words = plain(record.entries[entry].says.statement)
        copies = [
            n
            for n, other in record.entries.items()
            if n == entry or (everywhere and plain(other.says.statement) == words)
        ]
        record.retire(list(filter(record.is_current, copies)), "retracted")
        for copy in map(record.entries.get, copies):
            # The model keeps the statement, as the record keeps its fingerprint.
            copy.erased, copy.says = True, replace(copy.says, context="")
        for proposal in record.pending().values():
            if everywhere and proposal.says and plain(proposal.says.statement) == words:
                proposal.status = "withdrawn" if proposal.author == who else "refused"

    # Managing

    def set_role(self, who, person, role):
        self.team.set_role(who, person, role)

    def set_policy(self, who, policy):
        self.team.set_policy(who, policy)

    def add_assistant(self, who, name, owner):
        self.team.add_assistant(who, name, owner)

    def set_may_end(self, who, assistant, may_end):
        self.team.set_may_end(who, assistant, may_end)

    def set_zone(self, who, zone):
        require(self.team.leads(who), "not a lead")
        self.record.zone = zone

    # What the acts share

    def still_current(self, numbers):
        require(all(map(self.record.is_current, numbers)), "not current")
        return [self.record.entries[n] for n in numbers]

    def still_pending(self, number):
        require(number in self.record.pending(), "not pending")
        return self.record.proposals[number]

    def gate(self, says, replaces):
        record = self.record
        require(not record.has_passed(says.ends), "the date has passed")
        require(all(map(record.is_sound, says.premises)), "rests on a broken premise")
        require(not record.ancestors(says.premises) & set(replaces), "rests on what it replaces")
        for number, entry in record.current().items():
            same = plain(entry.says.statement) == plain(says.statement)
            same &= plain(entry.says.context) == plain(says.context)
            require(not same or number in replaces, "already current")

    def displaced_by(self, says):
        """A revival is never served beside the successor of what it revives."""
        revived = self.record.precedent(says)
        successor = self.record.successor(revived)
        if not successor:
            return ()
        was, now = (self.record.entries[n].says for n in (revived, successor))
        elsewhere = says.context and not {was.context, now.context} & {"", says.context}
        return () if elsewhere or plain(now.statement) == plain(says.statement) else (successor,)

    def restates(self, says, replaces):
        old = {self.record.entries[n].says.statement for n in replaces}
        return says is not None and old == {says.statement}

    def same_subject(self, *numbers):
        return len({plain(self.record.entries[n].says.subject) for n in numbers}) == 1

    def would_retire(self, proposal):
        return proposal.replaces or self.displaced_by(proposal.says)

    def inherit(self, says, replaces):
        old = [self.record.entries[n].says for n in replaces]
        premises = self.record.successors(n for each in old for n in each.premises)
        falling = {n for n in premises if self.record.ancestors([n]) & set(replaces)}
        subject = next((each.subject for each in old if each.subject), "")
        before = replace(old[0], premises=premises - falling, subject=subject)
        return Says(**vars(before) | {k: v for k, v in vars(says).items() if v is not None})

    def file(self, who, kind, replaces, says=None, pinned=False):
        proposal = Proposal(who, kind, tuple(replaces), says, pinned)
        for number, other in self.record.pending().items():
            if self.request(other) == self.request(proposal):
                return "proposal", number
        return "proposal", append(self.record.proposals, proposal)

    def request(self, proposal):
        """What a proposal asks for. Spelling counts only where it may be the very change."""
        says = proposal.says
        if says and not self.restates(says, proposal.replaces):
            statement = says.statement if proposal.replaces else plain(says.statement)
            says = replace(says, statement=statement, subject=plain(says.subject))
        return proposal.kind, set(proposal.replaces), says

    def hand_over(self, old, new):
        """A restatement takes the old entry's place, under dependents and in conflicts."""
        self.record.entries[old].restated = True
        for number, entry in self.record.current().items():
            if old in entry.says.premises:
                self.record.rest_on(number, entry.says.premises - {old} | {new})
        for conflict in self.record.conflicts.values():
            if old in conflict.sides and (not conflict.subject or self.same_subject(old, new)):
                conflict.sides.add(new)

    def reground(self, numbers):
        record = self.record
        successors = {n: record.successors(record.entries[n].says.premises) for n in numbers}
        grounds = {n: {h for h in successors[n] if n not in record.ancestors([h])} for n in numbers}
        for number in numbers:
            record.rest_on(number, grounds[number])
        for number in numbers:
            require(number not in record.ancestors(grounds[number]), "a cycle")
            require(record.is_sound(number), "a premise comes first")

    def rule_out(self, who, numbers, state, successor=None):
        if self.team.policy == "independent":
            return [self.file(who, "retract", (n,))[1] for n in numbers]
        self.record.retire(numbers, state, successor)
        return []
