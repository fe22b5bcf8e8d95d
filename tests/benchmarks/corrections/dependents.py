"""Undeclared dependents: a real context file is adopted, and the entry at one line is corrected.

Recall is the share of the lines made untrue that stand in an entry offered to the reviewer.
Precision is the share of the offered entries that hold such a line. An entry that holds only
lines to `ignore` counts neither way, and nor does a line of the corrected entry itself.
"""

import re
import subprocess
from collections import Counter

from memory.formats import readers
from memory.formats.records import File
from memory.gate.assessment import assess
from memory.gate.undeclared import undeclared_dependents
from tests.support.acts import correct, entry_saying, retraction
from tests.support.importing import bring


def clone_of(clones, repo):
    owner, name = repo.split("/")
    for folder in (name, repo, f"{owner}+{name}/repo", f"{owner}+{name}"):
        if (clones / folder).is_dir():
            return clones / folder
    raise SystemExit(f"There is no clone of {repo} in {clones}.")


def measure(case, clones, lead, member):
    """Counts the lines that are `untrue` and `found`, and the entries `offered` and `right`."""
    show = ["git", "-C", clone_of(clones, case["repo"]), "show", f"{case['commit']}:{case['file']}"]
    text = subprocess.run(show, capture_output=True, check=True, encoding="utf-8").stdout
    bring(lead, text, adopt=True)
    lines = _lines_by_entry(lead.project, text)
    root = case["root"]
    [entry] = [entry for entry in lines if root["line"] in lines[entry]]
    if root["new"]:
        old = re.compile(rf"(?<!\w){re.escape(root['old'])}(?!(?<=\w)\w)")
        proposal = correct(member, entry, old.sub(root["new"], entry.statement))
    else:
        proposal = retraction(member, entry)
    assessment = assess(lead.project, proposal)
    echoes = {echo.number for echo in undeclared_dependents(lead.project, assessment)}
    untrue = set(case["dependents"]) - lines[entry]
    held = [lines[each] for each in lines if each.number in assessment.dependents]
    offered = [lines[each] for each in lines if each.number in echoes]
    right = [each for each in offered if each & untrue]
    wrong = [each for each in offered if each.isdisjoint([*untrue, *case["ignore"]])]
    return Counter(
        untrue=len(untrue),
        found=len(untrue & set().union(*right, *held)),
        offered=len(right) + len(wrong),
        right=len(right),
    )


def _lines_by_entry(project, text):
    lines = {}
    for record in readers.read([File("AGENTS.md", text.encode())]).records:
        length = len((record.raw or record.statement).splitlines())
        entry = entry_saying(project, record.statement)
        lines.setdefault(entry, set()).update(range(record.line, record.line + length))
    return lines
