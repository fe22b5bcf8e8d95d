"""Chooses the next act: mostly one that the rules allow, so that runs go deep, and often not."""

import datetime
from dataclasses import replace

from tests.machine.record import GAP, Says, plain

TOPICS = ["backup", "build", "deploy", "review", "rollback"]
HOURS = [12, 24, 36, 48, 72]
ZONES = ["UTC", "Pacific/Auckland", "America/Los_Angeles", "Asia/Kathmandu"]
CONDITIONS = [
    ("trigger", "the plan changes"),
    ("trigger", "The plan changes."),
    ("trigger", "its source changes"),
    ("trigger", "we move house"),
    ("work", "OPS-1"),
    ("work", "ops-1"),
    ("work", "OPS-2"),
]
WEIGHTS = {
    "add": 16,
    "propose_add": 3,
    "correct": 9,
    "import_rule": 7,
    "import_edit": 5,
    "merge": 3,
    "restate": 4,
    "propose_retirement": 4,
    "withdraw": 2,
    "accept": 30,
    "edit": 5,
    "extend": 3,
    "let_lapse": 1.5,
    "refuse": 2,
    "check": 7,
    "dismiss": 6,
    "declare": 3,
    "open_tab": 6,
    "confirm": 10,
    "retract_suspended": 3,
    "report_conflict": 2,
    "resolve_conflict": 5,
    "second": 8,
    "drop": 3,
    "pin": 2,
    "erase": 1.5,
    "set_role": 2,
    "set_policy": 1.5,
    "set_zone": 1,
    "add_assistant": 1,
    "set_may_end": 1.5,
}


class NothingToActOn(Exception):
    pass


class Moves:
    """Each move gives the act's name, who acts, and the arguments."""

    def __init__(self, model, dice, offered):
        """`offered` gives a proposal's undeclared dependents: a heuristic, and not modelled."""
        self.offered = offered
        self.model, self.team, self.record, self.dice = model, model.team, model.record, dice

    def next(self):
        while True:
            [move] = self.dice.choices(list(WEIGHTS), list(WEIGHTS.values()))
            try:
                return move, *getattr(self, move)()
            except NothingToActOn:
                continue

    def chance(self, odds):
        return self.dice.random() < odds

    def one(self, fitting, any_at_all=()):
        """Usually one that fits, and now and then any at all."""
        if not fitting:
            raise NothingToActOn
        return self.dice.choice(list(any_at_all if any_at_all and self.chance(0.08) else fitting))

    def some(self, items, odds):
        return [item for item in items if self.chance(odds)]

    def someone(self, may):
        everyone = [*self.team.roles, *self.team.owners]
        return self.one([who for who in everyone if may(who)] or everyone, everyone)

    def writer(self):
        return self.someone(self.team.writes)

    def lead(self):
        return self.someone(self.team.leads)

    def decider(self, proposal):
        author = self.record.proposals[proposal].author
        interested = self.team.owners.get(author, author)
        if self.chance(0.2 if self.team.leads(interested) else 0.03):
            return interested
        return self.someone(lambda who: self.team.decides(who, author))

    def entry(self):
        return self.one(self.record.current(), self.record.entries)

    def proposal(self):
        changes = [n for n, proposal in self.record.pending().items() if proposal.replaces]
        return self.one([*self.record.pending(), *changes], self.record.proposals)

    def suspended(self):
        first = self.one(self.record.suspended(), self.record.entries)
        return sorted({first, *self.some(self.record.suspended(), 0.3)})

    def statement(self):
        text = f"The {self.one(TOPICS)} takes {self.one(HOURS)} hours."
        if self.record.entries and self.chance(0.15):
            text = self.record.entries[self.one(self.record.entries)].says.statement
        if self.record.entries and self.chance(0.08):
            said = self.record.entries[self.one(self.record.entries)].says.statement
            text = ("The" if said.lower().startswith("our") else "Our") + said[3:]
        return self.one([text] * 6 + [text.lower(), text.rstrip("."), text.replace(" ", "  ", 1)])

    def ends(self):
        if self.chance(0.7):
            return self.one(CONDITIONS)
        day = self.record.today() + datetime.timedelta(self.one(range(6), [-1]))
        return "date", day.isoformat()

    def premises(self):
        sound = [n for n in self.record.current() if self.record.is_sound(n)]
        count = self.one([0, 1, 1, 1, 2]) if sound else 0
        return frozenset(self.one(sound, self.record.entries) for _ in range(count))

    def says(self):
        subject = self.one([""] * 5 + ["duration", "Duration", "deadline"])
        context = self.one([""] * 3 + ["server", "docs"])
        kind = self.one(["rule", "rule", "fact"])
        if kind == "rule" and self.rules() and self.chance(0.4):
            context = self.context_below(self.one(self.rules(), self.record.entries))
        return Says(self.statement(), self.ends(), self.premises(), subject, context, kind)

    def rules(self):
        return [n for n, entry in self.record.current().items() if entry.says.kind == "rule"]

    def context_below(self, parent):
        nest = self.record.entries[parent].says.nests[0]
        return self.one([nest] * 5 + [f"{nest}{GAP}Label"])

    def changes(self, statement, odds):
        given = {name: value for name, value in vars(self.says()).items() if self.chance(odds)}
        return Says(**given | {"statement": statement})

    def add(self):
        who = self.someone(lambda who: self.team.writes(who) and who in self.team.roles)
        return "add", who, {"says": self.says()}

    def propose_add(self):
        return "propose_add", self.someone(self.team.owners.get), {"says": self.says()}

    def correct(self):
        return self.replacement(self.entry(), self.changes(self.statement(), 0.15))

    def replacement(self, entry, says):
        checks = [n for n, c in self.record.checks.items() if c.is_open and c.entry == entry]
        arguments = {"replaces": (entry,), "says": says, "check": self.one([None, *checks])}
        return "propose_replace", self.writer(), arguments

    def import_rule(self):
        """Below a rule that is current, or that waits itself."""
        above = [self.record.entries[n].says for n in self.rules()]
        above += [p.says for p in self.record.pending().values() if p.imported]
        context = self.one(above).nests[0] if above else ""
        says = Says(self.statement(), CONDITIONS[2], frozenset(), "", context, "rule")
        if self.record.repeated(says):
            raise NothingToActOn
        return "import_line", self.writer(), {"replaces": (), "says": says}

    def import_edit(self):
        current = self.record.current().values()
        parents = [n for e in current if e.imported for n in e.says.premises if n in self.rules()]
        edit = {"replaces": (self.one(parents, self.rules()),), "says": Says(self.statement())}
        return "import_line", self.writer(), edit

    def merge(self):
        replaces = tuple(sorted({self.entry() for _ in range(self.one([2, 2, 3]))}))
        says = replace(self.says(), premises=self.premises() if self.chance(0.2) else None)
        return "propose_replace", self.writer(), {"replaces": replaces, "says": says}

    def restate(self):
        marked = [n for n in self.record.current() if self.record.marks(n)]
        entry = self.one(marked) if marked and self.chance(0.6) else self.entry()
        return self.replacement(entry, self.changes(self.record.entries[entry].says.statement, 0.4))

    def propose_retirement(self):
        kind = self.one(["retract", "end"])
        return "propose_retirement", self.writer(), {"kind": kind, "entry": self.entry()}

    def withdraw(self):
        proposal = self.proposal()
        author = self.record.proposals[proposal].author
        who = self.one([author, self.team.owners.get(author, author), self.writer()])
        return "withdraw", who, {"proposal": proposal}

    def accept(self):
        proposal = self.proposal()
        choices = {"acknowledged": self.chance(0.7), "confirm": [], "suspend": []}
        if proposal in self.record.pending():
            choices |= self.ticks(proposal)
        return "accept", self.decider(proposal), {"proposal": proposal, **choices}

    def ticks(self, number):
        """Some of the boxes that the review page offers."""
        record, proposal = self.record, self.record.proposals[number]
        says, retiring = proposal.says, self.model.would_retire(proposal)
        if not (retiring and self.offered) or self.model.restates(says, retiring):
            return {}
        kept, dependents = self.model.kept(proposal), record.dependents(retiring)
        direct = {n for n in dependents if record.entries[n].says.premises & set(retiring)}
        falling = sorted({*direct.difference(kept), *record.dependents(direct.difference(kept))})
        ticks = {
            "confirm": self.some(
                [n for n in falling if n not in retiring], self.one([0, 0, 0.5, 1])
            )
        }
        if len(retiring) == 1 and self.chance(0.4):
            spared = {*dependents, *record.ancestors([*retiring, *(says.premises if says else ())])}
            words = plain(record.entries[retiring[0]].says.statement)
            copies = [n for n, e in record.current().items() if plain(e.says.statement) == words]
            ticks["suspend"] = self.some(sorted({*copies, *self.offered(number)} - spared), 0.6)
        return ticks

    def edit(self):
        proposal = self.proposal()
        edit = {"statement": self.statement(), "acknowledged": self.chance(0.7)}
        return "edit", self.decider(proposal), {"proposal": proposal, **edit}

    def dated(self):
        current = self.record.current()
        return self.one([n for n in current if current[n].says.ends[0] == "date"], current)

    def extend(self):
        until = self.record.today() + datetime.timedelta(self.one(range(2, 9)))
        who = self.lead() if self.chance(0.6) else self.writer()
        return "extend", who, {"entry": self.dated(), "until": until.isoformat()}

    def let_lapse(self):
        return "let_lapse", self.lead(), {"entry": self.dated()}

    def refuse(self):
        proposal = self.proposal()
        arguments = {"proposal": proposal, "entry_is_right": self.chance(0.5)}
        return "refuse", self.decider(proposal), arguments

    def check(self):
        outcome = self.one(["matches", "gone", "gone", "differs"])
        words = {"matches": [""], "gone": ["", "moved", "lost"], "differs": ["2 hours", "3 hours"]}
        checked = [c.entry for c in self.record.checks.values() if self.record.is_current(c.entry)]
        entry = self.one(checked) if checked and self.chance(0.7) else self.entry()
        arguments = {"entry": entry, "outcome": outcome, "says": self.one(words[outcome])}
        return "check", self.writer(), arguments

    def dismiss(self):
        checks = self.record.checks
        check = self.one([n for n in checks if checks[n].is_open], checks)
        return "dismiss", self.lead(), {"check": check}

    def declare(self):
        who = self.one(sorted(self.team.may_end) * self.chance(0.4) or [self.writer()])
        return "declare", who, {"ends": self.one(CONDITIONS, [self.ends()])}

    def confirm(self):
        shown = [n for n in self.record.suspended() if n in self.model.tab]
        if shown and self.chance(0.5):
            return "confirm", self.lead(), {"entries": [self.one(shown)], "from_tab": True}
        return "confirm", self.lead(), {"entries": self.suspended(), "from_tab": False}

    def open_tab(self):
        self.one(self.record.suspended())
        return "open_tab", self.one(self.team.having("lead")), {}

    def motion(self):
        motions = self.record.motions
        return self.one([n for n in motions if motions[n].is_open], motions)

    def second(self):
        return "second", self.lead(), {"motion": self.motion()}

    def drop(self):
        return "drop", self.lead(), {"motion": self.motion()}

    def retract_suspended(self):
        return "retract_suspended", self.lead(), {"entries": self.suspended()}

    def report_conflict(self):
        return "report_conflict", self.writer(), {"entries": [self.entry(), self.entry()]}

    def resolve_conflict(self):
        sides = self.one([sorted(c.sides) for c in self.record.conflicts.values() if c.is_open])
        return "resolve_conflict", self.lead(), {"sides": sides, "keep": self.one([None, *sides])}

    def pin(self):
        return "pin", self.lead(), {"entry": self.entry(), "pinned": self.chance(0.7)}

    def erase(self):
        entry = self.one(self.record.entries)
        # Erasing can be continued with spared texts, of which the model knows nothing.
        everywhere = self.chance(0.6) and not self.record.entries[entry].erased
        return "erase", self.lead(), {"entry": entry, "everywhere": everywhere}

    def set_role(self):
        person = self.one(self.team.roles)
        roles = ["lead", "lead", "member", "member", "auditor"]
        role = self.one(roles + [None] * bool(self.team.roles[person]))
        return "set_role", self.lead(), {"person": person, "role": role}

    def set_policy(self):
        policy = self.one(["standard", "standard", "independent"])
        return "set_policy", self.lead(), {"policy": policy}

    def set_zone(self):
        return "set_zone", self.lead(), {"zone": self.one(ZONES)}

    def add_assistant(self):
        owner = self.one(self.team.roles)
        who = self.one([owner], self.team.roles)
        return "add_assistant", who, {"name": f"bot-{len(self.team.owners)}", "owner": owner}

    def set_may_end(self):
        arguments = {"assistant": self.one(self.team.owners), "may_end": self.chance(0.8)}
        return "set_may_end", self.lead(), arguments
