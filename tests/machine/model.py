"""The model's acts. Each returns what the real one should, or raises `No`."""

from dataclasses import replace

from tests.machine.record import (
    Check,
    Conflict,
    Entry,
    Motion,
    Proposal,
    Says,
    append,
    figures,
    plain,
    quotes,
)
from tests.machine.team import require

RETIRES_AS = {"replace": "superseded", "retract": "retracted", "end": "expired"}


class Model:
    def __init__(self, team, record):
        self.team = team
        self.record = record
        # The changed premises of each suspended entry, as a page left open shows them.
        self.tab = {}

    # Writing

    def add(self, who, says):
        require(self.team.writes(who), "may not write")
        if not self.team.acts_at_once(who) or self.record.repeated(says):
            return self.propose_add(who, says)
        self.gate(says, ())
        number = append(self.record.entries, Entry(says, {who}))
        self.record.join(says.subject)
        self.record.nest(number)
        return "entry", number

    def propose_add(self, who, says):
        require(self.team.writes(who), "may not write")
        self.gate(says, ())
        if replaces := self.displaced_by(says):
            unsaid = {name: None for name in ("subject", "context") if not getattr(says, name)}
            return self.propose_replace(who, replaces, replace(says, **unsaid))
        return self.file(who, "add", (), says)

    def propose_replace(self, who, replaces, says, check=None, imported=False):
        require(self.team.writes(who), "may not write")
        old = self.still_current(replaces)
        says = self.inherit(says, replaces)
        require([says] != [entry.says for entry in old], "changes nothing")
        self.gate(says, replaces)
        return self.file(
            who, "replace", replaces, says, any(e.pinned for e in old), check, imported
        )

    def import_line(self, who, replaces, says):
        if replaces:
            return self.propose_replace(who, replaces, says, imported=True)
        require(self.team.writes(who), "may not write")
        self.gate(says, ())
        return self.file(who, "add", (), says, False, None, True)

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
        checks = {n: check for n, check in self.record.checks.items() if check.entry == entry}
        matched = max((n for n in checks if checks[n].outcome == "matches"), default=0)
        for number, earlier in checks.items():
            if outcome == "gone":
                stands = earlier.is_open or (
                    earlier.dismissed and number > matched and says in ("", earlier.says)
                )
            else:
                stands = (earlier.is_open or earlier.dismissed) and says == earlier.says
            if stands and earlier.outcome == outcome:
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
        restates, kept, revives = self.restates(says, replaces), self.kept(filed), None
        if says:
            self.gate(says, replaces)
            revives = None if restates else record.repeated(says, filed.replaces)
            loses = len(old) > 1 and figures(" ".join(old)) - figures(says.statement)
            require(acknowledged or not (revives or loses), "not acknowledged")
        self.require_another_lead(who, confirm)

        filed.status, successor = "accepted", None
        for number in suspend:
            record.rest_on(number, record.entries[number].says.premises | set(replaces))
        if says:
            authors = {self.team.person(filed.author)}
            pinned = any(record.entries[number].pinned for number in replaces)
            entry = Entry(says, authors, pinned, filed.imported * proposal, revives=revives)
            successor = append(record.entries, entry)
        if filed.imported:
            self.leave_as_title(proposal)
        if restates and filed.answers:
            record.checks[filed.answers].is_open = False
        record.retire(replaces, RETIRES_AS.get(filed.kind, "superseded"), successor, restates)
        self.reground(kept)
        if says:
            record.nest(successor)
        if says and not (restates and self.same_subject(replaces[0], successor)):
            record.join(says.subject)
        self.still_hold(confirm)
        return successor, who == filed.author

    def edit(self, who, proposal, statement, acknowledged):
        """Other words: accepted at once, or else filed for another lead in the original's place."""
        filed = self.still_pending(proposal)
        require(self.team.decides(who, filed.author), "may not decide")
        if not filed.says or filed.says.statement == statement:
            return self.accept(who, proposal, acknowledged, [], [])
        require(self.team.leads(who), "not a lead")
        says = replace(filed.says, statement=statement)
        olds = self.still_current(filed.replaces)
        require([(says, filed.pinned)] != [(e.says, e.pinned) for e in olds], "changes nothing")
        if self.team.policy == "standard":
            filed.says = says
            return self.accept(who, proposal, acknowledged, [], [])
        filed.status = "outdated"
        self.gate(says, filed.replaces)
        if not filed.replaces and self.displaced_by(says):
            unsaid = [name for name in ("premises", "subject", "context") if not vars(says)[name]]
            says, olds = replace(says, **dict.fromkeys(unsaid)), self.displaced_by(says)
            return self.propose_replace(who, olds, says)
        return self.file(who, filed.kind, filed.replaces, says, filed.pinned, filed.answers)

    def extend(self, who, entry, until):
        require(self.team.writes(who), "may not write")
        record, [old] = self.record, self.still_current([entry])
        require(old.says.ends[0] == "date" and old.says.ends[1] < until, "no later date")
        require(record.is_sound(entry), "suspended")
        says = Says(old.says.statement, ("date", until))
        if not (self.team.leads(who) and self.team.policy == "standard"):
            return self.propose_replace(who, (entry,), says)
        new = append(record.entries, Entry(self.inherit(says, [entry]), {who}, old.pinned))
        record.retire([entry], "superseded", new, restated=True)
        record.nest(new)
        return "entry", new

    def let_lapse(self, who, entry):
        """It is served until its date all the same, and expires then."""
        require(self.team.leads(who), "not a lead")
        require(self.still_current([entry])[0].says.ends[0] == "date", "no date")

    def refuse(self, who, proposal, entry_is_right):
        filed = self.still_pending(proposal)
        require(self.team.decides(who, filed.author), "may not decide")
        require(self.team.leads(who) or not entry_is_right, "not a lead")
        filed.status = "refused"
        for check in self.record.checks.values():
            if entry_is_right and check.is_open and check.entry in filed.replaces:
                check.is_open, check.dismissed = False, True

    def dismiss(self, who, check):
        require(self.team.leads(who), "not a lead")
        require(self.record.checks[check].is_open, "not open")
        self.record.checks[check].is_open, self.record.checks[check].dismissed = False, True

    def open_tab(self, who):
        self.tab = {n: self.record.changes(n) for n in self.record.suspended()}

    def confirm(self, who, entries, from_tab):
        require(self.team.leads(who), "not a lead")
        require(set(entries) <= set(self.record.suspended()), "not suspended")
        for number in entries if from_tab else ():
            require(self.tab.get(number) == self.record.changes(number), "not as it was shown")
        self.require_another_lead(who, entries)
        self.still_hold(entries)

    def retract_suspended(self, who, entries):
        require(self.team.leads(who), "not a lead")
        require(set(entries) <= set(self.record.suspended()), "not suspended")
        if self.team.policy == "independent":
            return sorted(self.file(who, "retract", (n,))[1] for n in entries)
        self.record.retire(entries, "retracted")
        return []

    def resolve_conflict(self, who, sides, keep):
        require(self.team.leads(who), "not a lead")
        conflicts = self.record.conflicts
        number = next(n for n, c in conflicts.items() if c.is_open and c.sides == set(sides))
        if not self.is_seconded(who, "ruling", number, keep):
            return False
        if keep:
            self.record.retire(set(sides) - {keep}, "superseded", keep)
        conflicts[number].is_open = False
        self.record.lapse(kind="ruling", about=number)
        return True

    def second(self, who, motion):
        moved = self.still_open(who, motion)
        require(moved.author != who, "their own")
        require(moved.kind != "ruling", "not on the conflict's page")
        if moved.kind == "policy":
            self.set_policy(who, moved.choice)
        elif moved.kind == "role":
            self.set_role(who, moved.about, moved.choice)
        moved.is_open = False

    def drop(self, who, motion):
        moved = self.still_open(who, motion)
        require(moved.kind != "erasure", "done already")
        moved.is_open = False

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
        if self.team.policy == "independent":
            append(record.motions, Motion(who, "erasure", entry, None))

    # Managing

    def set_role(self, who, person, role):
        team = self.team
        require(team.leads(who), "not a lead")
        if team.roles[person] == role:
            return True
        team.require_leads(person, role)
        if team.gains(person, role) and not self.is_seconded(who, "role", person, role):
            return False
        team.set_role(person, role)
        self.record.lapse(kind="role", about=person)
        self.record.lapse(author=person)
        return True

    def set_policy(self, who, policy):
        require(self.team.leads(who), "not a lead")
        require(policy == "standard" or len(self.team.having("lead")) > 1, "too few leads")
        if policy == self.team.policy:
            return True
        if not self.is_seconded(who, "policy", None, policy):
            return False
        self.team.policy = policy
        self.record.lapse()
        return True

    def add_assistant(self, who, name, owner):
        self.team.add_assistant(who, name, owner)

    def set_may_end(self, who, assistant, may_end):
        self.team.set_may_end(who, assistant, may_end)

    def set_zone(self, who, zone):
        require(self.team.leads(who), "not a lead")
        self.record.zone = zone

    def repair(self, who, restored=()):
        """The model was never altered, so it is what a repair must lead to.

        A restored rule looks for its parent again, which by now may be one further up.
        """
        for number in filter(self.record.is_current, restored):
            self.record.nest(number)

    # What the acts share

    def is_seconded(self, who, kind, about, choice):
        if self.team.policy == "standard":
            return True
        motions = self.record.open_motions(kind=kind, about=about)
        if any((m.author, m.choice) == (who, choice) for m in motions):
            return False
        agrees = any(motion.choice == choice for motion in motions)
        for motion in motions:
            motion.is_open = motion.author != who and motion.choice != choice
        if not agrees:
            append(self.record.motions, Motion(who, kind, about, choice))
        return agrees

    def still_open(self, who, motion):
        require(self.team.leads(who), "not a lead")
        require(self.record.motions[motion].is_open, "not open")
        return self.record.motions[motion]

    def require_another_lead(self, who, entries):
        is_own = any(who in self.record.entries[n].authors for n in entries)
        require(self.team.policy == "standard" or not is_own, "their own")

    def leave_as_title(self, edit):
        """Rules that the file has put under the old words since do not fall with them."""
        record, filed = self.record, self.record.proposals[edit]
        for old in filed.replaces:
            if plain(record.entries[old].says.statement) != plain(filed.says.statement):
                record.entries[old].dropped_by = edit
            for number, entry in record.current().items():
                if record.is_title(old, number):
                    record.rest_on(number, entry.says.premises - {old})

    def kept(self, edit):
        """The imported rules right below an imported edit, about which nothing else is asked."""
        record, replaces = self.record, self.would_retire(edit)
        if not edit.imported or len(replaces) != 1 or self.restates(edit.says, replaces):
            return []
        parents = (record.entries[replaces[0]].says.statement, edit.says.statement)

        def stays(child, says):
            is_the_same = says and says.statement == child.statement
            return is_the_same and any(quotes(says.context, parent) for parent in parents)

        return [
            n
            for n, entry in record.current().items()
            if entry.imported
            and entry.says.premises == set(replaces)
            and quotes(entry.says.context, parents[0])
            and not any(c.is_open and c.entry == n for c in record.checks.values())
            and all(stays(entry.says, p.says) for p in record.pending().values() if n in p.replaces)
        ]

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
        contexts = {
            n: plain(entry.says.context)
            for n, entry in record.current().items()
            if plain(entry.says.statement) == plain(says.statement)
        }
        here, others = plain(says.context), [contexts[n] for n in contexts if n not in replaces]
        require(here not in others, "already current")
        stays = any(contexts.get(n) == here for n in replaces)
        require(stays or not others or (here and all(others)), "no context overlaps any")

    def displaced_by(self, says):
        """A revival is never served beside the successor of what it revives."""
        revived = self.record.repeated(says)
        successor = self.record.successor(revived)
        if not successor:
            return ()
        was, now = (self.record.entries[n].says for n in (revived, successor))
        here = plain(says.context)
        elsewhere = here and not {plain(was.context), plain(now.context)} & {"", here}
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
        context = old[0].context if says.context is None else says.context
        said = {n: self.record.entries[n].says.statement for n in premises}
        left = {n for n in said if quotes(old[0].context, said[n]) and not quotes(context, said[n])}
        before = replace(old[0], premises=premises - falling - left, subject=subject)
        return Says(**vars(before) | {k: v for k, v in vars(says).items() if v is not None})

    def file(self, who, kind, replaces, says=None, *details):
        proposal = Proposal(who, kind, tuple(replaces), says, *details)
        for number, other in self.record.pending().items():
            if (other.kind, {*other.replaces}) == (kind, {*replaces}) and self.covers(
                other, proposal
            ):
                return "proposal", number
        return "proposal", append(self.record.proposals, proposal)

    def covers(self, filed, new):
        """Whether it asks for all that `new` does. Spelling counts where it may be the change."""
        if not new.says:
            return True
        if self.restates(new.says, new.replaces):
            return (filed.says, filed.pinned) == (new.says, new.pinned)
        one, other = filed.says, new.says
        spelt = ("subject", "context") if new.replaces else ("subject", "context", "statement")
        return (
            all(plain(vars(one)[name]) == plain(vars(other)[name]) for name in spelt)
            and (one.statement == other.statement or not new.replaces)
            and (one.ends, one.premises) == (other.ends, other.premises)
            and other.kind in (one.kind, "fact")
        )

    def still_hold(self, numbers):
        self.reground(numbers)
        for number in sorted(numbers):
            self.record.nest(number)

    def reground(self, numbers):
        record = self.record
        successors = {n: record.successors(record.entries[n].says.premises) for n in numbers}
        grounds = {n: {h for h in successors[n] if n not in record.ancestors([h])} for n in numbers}
        for number in numbers:
            record.rest_on(number, grounds[number])
        for number in numbers:
            require(number not in record.ancestors(grounds[number]), "a cycle")
            require(record.is_sound(number), "a premise comes first")
