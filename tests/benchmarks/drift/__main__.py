"""How many stale lines a scan finds in real repositories, and how many it flags wrongly.

    python -m tests.benchmarks.drift LABELS CLONES [--list]

LABELS is a folder of JSON files, each naming a repository, a context file, two commits and the
lines of the file at `base` that are untrue at `head`. CLONES holds a clone of each repository,
in a folder with its name.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from memory.checkout import Repository
from memory.drift.claims import Claim
from memory.drift.scanning import scan
from memory.formats import context
from memory.formats.records import File


def clone_of(name: str, clones: Path) -> Path:
    owner, _, short = name.partition("/")
    for folder in (name, short, f"{owner}--{short}", f"{owner}+{short}/repo"):
        if (clones / folder).is_dir():
            return clones / folder
    raise SystemExit(f"There is no clone of {name} in {clones}.")


def is_right(finding, label) -> bool:
    """Whether the proposed replacement gives the line that the labelled one gives."""
    statement = finding.claim.statement
    ours = statement.replace(finding.name, finding.now)
    return bool(label["now"]) and ours == statement.replace(label["name"], label["now"])


def measure(case: dict, clones: Path, *, listing: bool) -> Counter:
    with Repository(clone_of(case["repo"], clones)) as repository:
        data = repository.blob(repository.tree(case["base"])[case["file"]].blob)
        records = {
            Claim(record.statement, (case["base"],), record.context, file=record.file): record
            for record in context.read([File(case["file"], data)]).records
        }
        findings = scan(repository, list(records), case["head"]).findings
    stale = {label["line"]: label for label in case["stale"]}
    flagged, proposed = {}, {}
    for finding in findings:
        record = records[finding.claim]
        for number, line in enumerate(record.raw.split("\n"), record.line):
            if finding.name in line and number not in case["ignore"]:
                flagged[number] = finding
                if finding.now:
                    right = number in stale and is_right(finding, stale[number])
                    proposed[number] = proposed.get(number) or right
    for number in sorted({*stale, *flagged}) if listing else ():
        if finding := flagged.get(number):
            verdict = "found" if number in stale else "FALSE"
            wrong = " (WRONG)" if proposed.get(number) is False else ""
            print(f"  {verdict} {number}: {finding.name} -> {finding.now}{wrong}")
        else:
            print(f"  missed {number}: {stale[number]['name']}")
    return Counter(
        stale=len(stale),
        flagged=len(flagged),
        found=len(stale.keys() & flagged),
        proposed=len(proposed),
        right=sum(proposed.values()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--list", action="store_true", help="print each line")
    options = parser.parse_args()
    total = Counter()
    for file in sorted(options.labels.glob("*.json")):
        case, started = json.loads(file.read_text()), time.perf_counter()
        counts = measure(case, options.clones, listing=options.list)
        total += counts
        print(
            f"{case['repo']}: {counts['found']} of {counts['stale']} found, "
            f"{counts['flagged'] - counts['found']} false, {time.perf_counter() - started:.1f} s"
        )
    for name, part, whole in [
        ("Recall", "found", "stale"),
        ("Precision", "found", "flagged"),
        ("Replacements that are right", "right", "proposed"),
    ]:
        print(f"{name}: {total[part]} of {total[whole]} ({total[part] / (total[whole] or 1):.0%})")


if __name__ == "__main__":
    main()
