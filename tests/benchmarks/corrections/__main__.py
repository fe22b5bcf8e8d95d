"""How many reworded claims and undeclared dependents are caught, in real projects.

uv run python -m tests.benchmarks.corrections CLONES
"""

import argparse
import json
import sys
from collections import Counter
from itertools import count
from pathlib import Path

from tests.benchmarks.database import database
from tests.support.shared import SHARED_DATA

HERE = Path(__file__).parent
# Each is the least that must be caught, with the most false alarms or the least precision.
BARS = {"sure": (0.35, 0.01), "either": (0.80, 0.15), "dependents": (0.85, 0.80)}
BARS_FOR_OTHER_CASES = {"sure": (0.30, 0.01), "either": (0.75, 0.20), "dependents": (0.75, 0.65)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("--data", type=Path, default=SHARED_DATA / "corrections")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"There are no cases at {options.data}.")
    with database():
        teams = map(team, count())
        met = [
            claims(options.data / "claims.json", BARS, teams),
            claims(HERE / "tuning.json", BARS_FOR_OTHER_CASES, teams),
            claims(HERE / "held_out.json", BARS_FOR_OTHER_CASES, teams),
            dependents(options.data / "dependents.json", BARS, teams, options.clones),
            dependents(HERE / "commits.json", BARS_FOR_OTHER_CASES, teams, options.clones),
        ]
        speed(teams)
    sys.exit(0 if all(met) else "A bar was missed.")


def claims(path, bars, teams):
    from tests.benchmarks.corrections.claims import measure

    repeats, fine = measure(path, *next(teams))
    met = []
    for bar, caught, alarms in zip(("sure", "either"), repeats, fine, strict=True):
        met.append(caught >= bars[bar][0] and alarms <= bars[bar][1])
        report(path, f"{bar}: {caught:.1%} of repeats, {alarms:.1%} of fine", met[-1])
    return all(met)


def dependents(path, bars, teams, clones):
    from tests.benchmarks.corrections.dependents import measure

    cases = json.loads(path.read_text(encoding="utf-8"))
    total = sum((measure(case, clones, *next(teams)) for case in cases), Counter())
    recall, precision = total["found"] / total["untrue"], total["right"] / (total["offered"] or 1)
    met = recall >= bars["dependents"][0] and precision >= bars["dependents"][1]
    found = f"{recall:.1%} of {total['untrue']} lines found"
    report(path, f"{found}, {precision:.1%} of {total['offered']} offers right", met)
    return met


def speed(teams):
    from tests.benchmarks.corrections.drafts import measure

    for label, seconds in measure(next(teams)[0]):
        print(f"{seconds:.1f} s for {label}", flush=True)


def report(path, figures, met):
    print(f"{path.name:16} {figures}{'' if met else '  MISSED'}", flush=True)


def team(number):
    """The lead and a member of a new project."""
    from memory.actions.people import create_person
    from memory.actions.projects import create_project
    from memory.models import Door
    from memory.permissions import OPERATOR, Caller
    from tests.support.acts import PASSWORD, join

    lead = create_person(f"lead{number}", password=PASSWORD)
    project = create_project(OPERATOR, f"case-{number}", [lead])
    return Caller.find(lead, project.slug, Door.PAGE), join(project, f"member{number}", "member")


if __name__ == "__main__":
    main()
