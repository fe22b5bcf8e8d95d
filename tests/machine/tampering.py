"""Chooses a change to make to a table behind the record's back. The model knows nothing of it."""

from typing import NamedTuple

from tests.machine.record import GAP, quotes

FORGED = "forged"


class Alteration(NamedTuple):
    table: str
    row: int | str
    change: str
    # It keeps the row out of the next act's sight, so only the repair can make up for that.
    hides: bool = False
    # An altered entry is not expired until it has been restored.
    stops_the_clock: bool = False


def choose(model, dice):
    by_kind = [found for kind in KINDS if (found := list(kind(model.record, model.team)))]
    return dice.choice(dice.choice(by_kind))


def _of_entry(record, number, change, hides=False):
    is_dated = record.entries[number].says.ends[0] == "date"
    return Alteration("entry", number, change, hides, stops_the_clock=hides or is_dated)


def statements(record, team):
    for number in record.current():
        yield _of_entry(record, number, f"statement = statement || ' {FORGED}'")


def premises(record, team):
    """Of entries that no act links or confirms by the way: a repair leaves that to a lead."""
    rules = [entry.says.statement for entry in record.entries.values()]
    aimed_at = {n for proposal in record.pending().values() for n in proposal.replaces}
    for number, entry in record.current().items():
        below = record.dependents([number])
        contexts = GAP.join(record.entries[n].says.context for n in [number, *below])
        is_nested = any(quotes(contexts, rule) for rule in rules)
        if entry.says.premises and not is_nested and aimed_at.isdisjoint(below):
            yield _of_entry(record, number, "premises = '{}'", hides=True)


def suspensions(record, team):
    for number in record.suspended():
        yield _of_entry(record, number, "suspended_by = NULL")


def successors(record, team):
    for number in record.suspended():
        for premise in record.changes(number):
            yield Alteration("entry", premise, f"replaced_by = '{{{max(record.current())}}}'")


def proposals(record, team):
    for number in record.pending():
        yield Alteration("proposal", number, f"reason = '{FORGED}', statement = '{FORGED}'")
        yield Alteration("proposal", number, "premises = premises || 1")


def checks(record, team):
    for number, check in record.checks.items():
        if record.is_current(check.entry):
            change = f"says = '{FORGED}'" if check.is_open else "is_open = true"
            yield Alteration("check", number, change)


def conflicts(record, team):
    for number, conflict in record.conflicts.items():
        for other in record.current().keys() - conflict.sides if conflict.is_open else ():
            yield Alteration("conflict", number, f"entries = entries || {other}")


def motions(record, team):
    for number, motion in record.motions.items():
        if motion.is_open:
            yield Alteration("motion", number, "author_id = id - number + 1")


def roles(record, team):
    for person in team.having("member") + team.having("auditor"):
        yield Alteration("membership", person, "role = 'lead'")


def policies(record, team):
    other = "standard" if team.policy == "independent" else "independent"
    yield Alteration("project", 1, f"policy = '{other}'")


KINDS = [statements, premises, premises, suspensions, successors, proposals, checks]
KINDS += [conflicts, motions, roles, policies]
