"""Random histories, acted out on the real record and on a model of its rules, must agree.

A long run, with a count of its steps:

    MACHINE_STEPS=100000 uv run pytest tests/machine -s

`MACHINE_SEED` chooses other histories. A failure prints its own, which `MACHINE_HISTORY` repeats.
"""

import datetime
import os
import pickle
import time
from collections import Counter
from functools import lru_cache
from itertools import count, zip_longest
from random import Random

from memory import clock
from memory.errors import Refusal, Tampered
from memory.ledger import replay
from memory.models import Event, Text
from tests.machine import tampering
from tests.machine.model import Model
from tests.machine.moves import WEIGHTS, ZONES, Moves
from tests.machine.real import Real
from tests.machine.record import Record, Says
from tests.machine.team import No, Team
from tests.support.acts import assert_verifies

STEPS = int(os.environ.get("MACHINE_STEPS", "600"))
SEED = os.environ.get("MACHINE_SEED", "1")
FIRST_HISTORY = int(os.environ.get("MACHINE_HISTORY", "0"))
HISTORY_STEPS = 100
TAMPERING_ODDS = 0.03

# Just before clocks change in Los Angeles.
START = datetime.datetime(2031, 3, 6, 9, tzinfo=datetime.UTC)
TEAMS = [
    ({"lena": "lead", "leo": "lead", "mira": "member", "otto": "auditor"}, "standard"),
    ({"lena": "lead", "leo": "lead", "mira": "member", "otto": "auditor"}, "independent"),
    ({"lena": "lead", "leo": "lead", "mira": "lead", "otto": "member"}, "independent"),
    ({"lena": "lead", "leo": "member", "mira": "member", "otto": "auditor"}, "standard"),
    ({"lena": "lead", "otto": "auditor"}, "standard"),
]
REFUSED = "refused"


class History:
    """One project, from its founding to its verification."""

    def __init__(self, name, tally):
        self.dice, self.tally, self.notes = Random(name), tally, []
        self.altered = self.head = None
        self.retired = {}

    def run(self):
        (roles, policy), zone = self.dice.choice(TEAMS), self.dice.choice(ZONES)
        self.notes.append(f"{roles}, {policy}, {zone}")
        self.model = Model(Team(roles, policy), Record(START, zone))
        with clock.stopped_at(START):
            self.real = Real(roles, policy, zone)
            for owner in sorted({"lena", "mira"} & set(roles)):
                self.compare("add_assistant", owner, {"name": f"{owner}-bot", "owner": owner})
        end = self.tally.total() + HISTORY_STEPS
        while self.tally.total() < end:
            self.tamper() if self.dice.random() < TAMPERING_ODDS else self.step()
        assert_verifies(self.real.project)
        texts = Text.objects.filter(event__in=Event.objects.of(self.real.project))
        assert not texts.filter(body__contains=tampering.FORGED).exists()

    def step(self):
        """Whether the act was carried out."""
        record = self.model.record
        if not (self.altered and self.altered.stops_the_clock):
            record.now += datetime.timedelta(
                hours=self.dice.choice([0] * 12 + [1, 7, 24]), seconds=1
            )
        record.settle()
        with clock.stopped_at(record.now):
            move, act, who, arguments = self.next_move()
            done = self.compare(act, who, arguments)
            self.model.record.settle()
            self.compare_records()
        self.tally[move if done else REFUSED] += 1
        return done

    def next_move(self):
        moves = Moves(self.model, self.dice, None if self.altered else self.real.offered)
        while True:
            move = moves.next()
            if not (self.altered and move[0] in ("set_zone", "open_tab")):
                return move

    def tamper(self):
        """Acts on an altered table are refused, or right once a lead has restored it."""
        self.altered = tampering.choose(self.model, self.dice)
        self.notes.append(f"{self.altered}")
        self.real.alter(*self.altered[:3])
        self.tally["tamper"] += 1
        for _ in range(self.dice.randint(1, 6)):
            if self.step() and self.altered.hides:
                break
        self.altered = self.head = None
        with clock.stopped_at(self.model.record.now):
            restored = {"restored": self.real.altered_entries()}
            self.compare("repair", self.model.team.having("lead")[0], restored)
            self.compare_records()
        self.tally["repair"] += 1

    def compare(self, act, who, arguments):
        self.notes.append((self.model.record.now, who, act, arguments))
        try:
            actual, why = self.real.do(act, who, arguments), ""
        except Refusal as refusal:
            if isinstance(refusal, Tampered) and not self.altered:
                raise
            actual, why = REFUSED, refusal.message
        self.notes.append(f"    {actual} {why}")
        if self.altered and actual == REFUSED:
            return False
        before = pickle.dumps(self.model)
        try:
            expected = getattr(self.model, act)(who, **arguments)
        except No as no:
            self.model, expected, why = pickle.loads(before), REFUSED, str(no)
        assert actual == expected, why
        return actual != REFUSED

    def compare_records(self):
        reader = self.dice.choice(self.model.team.having("lead"))
        if self.altered:
            assert tampering.FORGED not in str(self.real.served(reader))
            return
        expected, (head, stored) = self.expected(), self.stored()
        # A recall depends on nothing but the head, and on what it finds due.
        if head != self.head or stored != expected:
            served, due = self.real.served(reader), self.model.record.served()
            assert served == due, f"served   {served}\nexpected {due}"
        self.head, stored = (head, stored) if stored == expected else self.stored()
        assert stored == expected, differences(stored, expected)
        states = dict(enumerate(entry[0] for entry in stored["entries"]))
        assert self.retired.items() <= states.items()
        self.retired = {n: state for n, state in states.items() if state != "current"}

    def stored(self):
        def says(statement, ends_kind, ends_value, premises, *details):
            whole = Says(statement, (ends_kind, ends_value), frozenset(premises), *details)
            return whole if statement else None

        stored = self.real.stored()
        for rows in (stored["entries"], stored["proposals"]):
            rows[:] = [[*row[:2], says(*row[2:])] if row[1:] else row for row in rows]
        stored |= {"roles": dict(stored["roles"]), "conflicts": sorted(stored["conflicts"])}
        return stored.pop("head"), stored

    def expected(self):
        record, team = self.model.record, self.model.team
        return {
            "policy": team.policy,
            "roles": team.roles,
            "entries": [
                [e.state, not record.is_sound(n), e.says] if e.state == "current" else [e.state]
                for n, e in record.entries.items()
            ],
            "proposals": [
                [p.status, list(p.replaces), p.says] if p.status == "pending" else [p.status]
                for p in record.proposals.values()
            ],
            "checks": [check.entry if check.is_open else None for check in record.checks.values()],
            "conflicts": sorted(sorted(c.sides) for c in record.conflicts.values() if c.is_open),
            "motions": [motion.is_open for motion in record.motions.values()],
            "deciding assistants": [],
        }


def differences(stored, expected):
    return "\n".join(
        f"{name} {number}:\n  stored   {one}\n  expected {other}"
        for name in expected
        for number, (one, other) in enumerate(zip_longest(stored[name], expected[name]), 1)
        if one != other
    )


def test_the_record_does_what_the_model_does_whatever_happens(transactional_db, monkeypatch):
    # Every step replays the same few events again. Other bytes are another key.
    remembered = lru_cache(1_000)(replay._replay)

    def replay_once(project, subject, links):
        return remembered(project, subject, tuple((seq, tuple(fields)) for seq, fields in links))

    monkeypatch.setattr(replay, "_replay", replay_once)
    tally, started = Counter(), time.monotonic()
    for nth in count(FIRST_HISTORY):
        history = History(f"{SEED}.{nth}", tally)
        try:
            history.run()
        except BaseException:
            print(*history.notes, f"MACHINE_SEED={SEED} MACHINE_HISTORY={nth}", sep="\n")
            raise
        if nth % 10 == 9 or tally.total() >= STEPS:
            print(f"{tally.total():,} steps in {time.monotonic() - started:.0f} s", flush=True)
        if tally.total() >= STEPS:
            break
    print(*(f"{number:9,} {name}" for name, number in tally.most_common()), sep="\n")
    missed = [move for move in [*WEIGHTS, "repair"] if not tally[move]]
    assert len(missed) <= (0 if STEPS >= 5_000 else 3), missed
