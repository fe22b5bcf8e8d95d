"""Random histories, acted out on the real record and on a model of its rules, must agree.

A long run, with a count of its steps:

    MACHINE_STEPS=100000 uv run pytest tests/machine -s

`MACHINE_SEED` chooses other histories.
"""

import datetime
import os
import pickle
import time
from collections import Counter
from functools import lru_cache
from itertools import count

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from memory import clock
from memory.chain import checker
from memory.errors import Refusal
from tests.machine.model import Model
from tests.machine.moves import WEIGHTS, ZONES, Moves
from tests.machine.real import Real
from tests.machine.record import Record
from tests.machine.team import No, Team
from tests.support.acts import assert_verifies

STEPS = int(os.environ.get("MACHINE_STEPS", "600"))
SEED = os.environ.get("MACHINE_SEED", "1")
ROUND = settings(
    max_examples=4,
    stateful_step_count=80,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)

# Just before clocks change in Los Angeles.
START = datetime.datetime(2031, 3, 6, 9, tzinfo=datetime.UTC)
TEAMS = [
    ({"lena": "lead", "leo": "lead", "mira": "member", "otto": "auditor"}, "standard"),
    ({"lena": "lead", "leo": "lead", "mira": "member", "otto": "auditor"}, "independent"),
    ({"lena": "lead", "leo": "member", "mira": "member", "otto": "auditor"}, "standard"),
    ({"lena": "lead", "otto": "auditor"}, "standard"),
]
REFUSED = "refused"


class Machine(RuleBasedStateMachine):
    def __init__(self, name, tally):
        super().__init__()
        self.name = name
        self.tally = tally
        self.draws = 0
        self.real = None
        self.retired = {}

    @initialize(dice=st.randoms(use_true_random=True))
    def found_a_project(self, dice):
        self.shake(dice)
        (roles, policy), zone = dice.choice(TEAMS), dice.choice(ZONES)
        note(f"# {roles}, {policy}, {zone}")
        self.model = Model(Team(roles, policy), Record(START, zone))
        with clock.stopped_at(START):
            self.real = Real(roles, policy, zone)
            for owner in sorted({"lena", "mira"} & set(roles)):
                self.compare("add_assistant", owner, {"name": f"{owner}-bot", "owner": owner})

    # One rule with its own weights: an even choice among the acts seldom gets far.
    @rule(dice=st.randoms(use_true_random=True))
    def act(self, dice):
        self.shake(dice)
        hours = dice.choice([0] * 12 + [1, 7, 24])
        self.model.record.now += datetime.timedelta(hours=hours, seconds=1)
        self.model.record.settle()
        move, act, who, arguments = Moves(self.model, dice).next()
        with clock.stopped_at(self.model.record.now):
            done = self.compare(act, who, arguments)
            self.model.record.settle()
            self.compare_records(reader=dice.choice(self.model.team.having("lead")))
        self.tally[move if done else REFUSED] += 1

    def shake(self, dice):
        """Hypothesis likes to repeat a draw, which would be the same act or history over again."""
        self.draws += 1
        dice.seed(f"{self.name} {self.draws} {dice.random()}")

    def compare(self, act, who, arguments):
        note(f"# {self.model.record.now:%d %H:%M} {who}: {act} {arguments}")
        before, why = pickle.dumps(self.model), ""
        try:
            expected = getattr(self.model, act)(who, **arguments)
        except No as no:
            self.model, expected, why = pickle.loads(before), REFUSED, str(no)
        try:
            actual = self.real.do(act, who, arguments)
        except Refusal as refusal:
            actual, why = REFUSED, refusal.message
        note(f"#     {actual} {why}")
        assert actual == expected, why
        return actual != REFUSED

    def compare_records(self, reader):
        record = self.model.record
        assert self.real.served(reader) == record.served()

        states, statuses, deciding_assistants = self.real.stored()
        assert self.retired.items() <= dict(enumerate(states)).items()
        self.retired = {n: state for n, state in enumerate(states) if state != "current"}
        assert deciding_assistants == []
        assert states == [entry.state for entry in record.entries.values()]
        assert statuses == [proposal.status for proposal in record.proposals.values()]

    def teardown(self):
        if self.real:
            assert_verifies(self.real.project)


def test_the_record_does_what_the_model_does_whatever_happens(transactional_db, monkeypatch):
    # Each step's recall checks the same few signatures again, and the answer cannot change.
    monkeypatch.setattr(checker, "is_signed", lru_cache(2_000)(checker.is_signed))
    tally, started = Counter(), time.monotonic()
    try:
        for nth in count():
            name = f"{SEED}.{nth}"
            machine = seed(name)(lambda name=name: Machine(name, tally))
            run_state_machine_as_test(machine, settings=ROUND)
            print(f"{tally.total():,} steps in {time.monotonic() - started:.0f} s", flush=True)
            if tally.total() >= STEPS:
                break
    finally:
        print(*(f"{number:9,} {name}" for name, number in tally.most_common()), sep="\n")
    assert [move for move in WEIGHTS if not tally[move]] == []
