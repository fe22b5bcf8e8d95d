"""However a file is edited, accepting what its imports propose leaves the record saying it."""

import random

import pytest

from memory.gate.assessment import assess_rules
from memory.models import Entry
from tests.support.acts import approve, assert_verifies, pending
from tests.support.importing import bring, divergences, head

WORDS = ["apple", "bridge", "cloud", "delta", "engine", "forest", "garden", "harbour", "island"]


def edit(sections, chance, serial):
    heading = chance.choice(list(sections))
    rules = sections[heading]
    place = chance.randrange(len(rules)) if rules else 0
    fresh = f"{' '.join(chance.sample(WORDS, 4))} {serial}"
    match (
        chance.choice(["add", "tweak", "rewrite", "remove", "move", "rename"]) if rules else "add"
    ):
        case "add":
            rules.insert(place, fresh)
        case "tweak":
            rules[place] += f" {serial}"
        case "rewrite":
            rules[place] = fresh
        case "remove" if sum(map(len, sections.values())) > 1:
            del rules[place]
        case "move":
            chance.choice(list(sections.values())).append(rules.pop(place))
        case "rename":
            sections[f"Part{serial}"] = sections.pop(heading)


def written(sections):
    return "".join(
        f"## {heading}\n" + "".join(f"- {rule}\n" for rule in rules)
        for heading, rules in sections.items()
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_record_follows_the_file(lead, member, project, seed):
    chance = random.Random(seed)
    sections = {name: [f"{name} uses {word}" for word in WORDS[:3]] for name in ("Web", "Git")}
    bring(lead, written(sections), adopt=True)
    for round in range(8):
        for step in range(chance.randint(1, 3)):
            edit(sections, chance, f"{round}.{step}")
        bring(member, written(sections), force=True)
        before = head(project)
        bring(member, written(sections))
        assert head(project) == before
        for proposal in pending(project):
            assert assess_rules(project, proposal).is_routine
            if round == 7 or chance.random() < 0.4:
                approve(lead, proposal)
    current = Entry.objects.filter(state="current").values_list("context", "statement")
    assert sorted(current) == sorted((h, rule) for h, rules in sections.items() for rule in rules)
    assert divergences(project) == []
    assert_verifies(project)
