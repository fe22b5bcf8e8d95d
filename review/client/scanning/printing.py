"""A scan's findings, for a person, a program, a pull request or a code scanning tool."""

import json
from collections import defaultdict
from collections.abc import Callable
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from memory.drift.claims import Claim, Finding
from memory.text.plurals import counted
from review.client.scanning.outcome import Listed, ScanResult
from review.client.terminal import say

SHOWN = 100
RULES = {
    "gone": "A statement names something that is gone.",
    "differs": "A statement says something that has changed.",
}


def as_text(outcome: ScanResult) -> None:
    by_commit = defaultdict(list)
    for row in sorted(outcome.rows, key=lambda row: row.finding.evidence.commit.committed_at):
        by_commit[row.finding.evidence.commit].append(row)
    for commit, rows in by_commit.items():
        say(f"{commit.id[:8]} {commit.at:%Y-%m-%d} {commit.author}: {_brief(commit.subject)}")
        for row in rows:
            finding = row.finding
            say(f"  {_where(finding.claim, finding.name)}: {_verdict(finding)}{_standing(row)}")
            say(f"    {_source(finding)}: {_brief(row.says)}")
        say("")
    _list_unfound(outcome)
    say(_summary(outcome))


def as_json(outcome: ScanResult) -> None:
    print(json.dumps({"findings": [row.as_json() for row in outcome.rows]}, indent=2))


def as_annotations(outcome: ScanResult) -> None:
    """GitHub's workflow commands. Nothing but these is printed, so no text can pass for one."""
    for row in outcome.rows:
        path, line = _place(row.finding)
        title = f"This makes {_where(row.finding.claim, row.finding.name)} untrue"
        given = {"file": path, "line": line, "title": title}
        properties = ",".join(f"{name}={_escaped(str(v), ':,')}" for name, v in given.items() if v)
        level = "notice" if row.is_mended else "error"
        say(f"::{level} {properties}::{_escaped(_message(row))}")
    say(_summary(outcome))


def as_sarif(outcome: ScanResult) -> None:
    rules = [{"id": id, "shortDescription": {"text": text}} for id, text in RULES.items()]
    driver = {"name": "Corrigenda", "version": version("corrigenda"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": list(map(_result, outcome.rows))}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))


FORMATS: dict[str, Callable[[ScanResult], None]] = {
    "text": as_text,
    "json": as_json,
    "github": as_annotations,
    "sarif": as_sarif,
}


def _result(row: Listed) -> dict[str, Any]:
    path, line = _place(row.finding)
    place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line or 1}}
    return {
        "ruleId": row.finding.outcome,
        "level": "note" if row.is_mended else "error",
        "message": {"text": _message(row)},
        "locations": [{"physicalLocation": place}],
    }


def _place(finding: Finding) -> tuple[str, int]:
    """The line that changed. A file that is gone has none, so the statement's own stands in."""
    evidence, claim = finding.evidence, finding.claim
    if evidence.line or not claim.line:
        return evidence.source, evidence.line
    return claim.file, claim.line_of(finding.name)


def _message(row: Listed) -> str:
    finding, claim = row.finding, row.finding.claim
    said = next(line for line in claim.statement.split("\n") if finding.name.split("\n")[0] in line)
    return (
        f"This makes {_where(claim, finding.name)} untrue: {_verdict(finding)}{_standing(row)}\n"
        f"It says: {said.strip()}\n{finding.evidence.source}: {row.says}"
    )


def _list_unfound(outcome: ScanResult) -> None:
    places = defaultdict(list)
    for claim, name, cited in outcome.report.unfound:
        what = f"{name}: “{_brief(cited.excerpt)}”" if cited and cited.excerpt else name
        places[what].append(_where(claim, name))
    if places:
        say("Not found, now or when it was written. This is not drift, and nothing is filed:")
        for what, (first, *others) in places.items():
            say(f"  {what} ({first}{f' and {len(others)} more' if others else ''})")
        say("")


def _summary(outcome: ScanResult) -> str:
    noun = ("entry", "entries") if outcome.project else ("statement", "")
    true, untrue = len(outcome.report.true), len({row.finding.claim for row in outcome.rows})
    parts = [f"{counted(outcome.examined, *noun)}: {true:,} found true, {untrue:,} untrue."]
    if outcome.withdrawn:
        parts.append(f"Withdrew {counted(len(outcome.withdrawn), 'earlier finding')}.")
    if new := sum(row.is_new for row in outcome.rows):
        parts.append(f"Filed {counted(new, 'finding')} at {outcome.project}")
    elif outcome.project:
        parts.append("Nothing new to file." if outcome.is_filed else "Nothing was filed.")
    elif outcome.rows:
        parts.append("To have these reviewed, see `corrigenda link --help`.")
    return " ".join(parts)


def _where(claim: Claim, name: str) -> str:
    return f"entry {claim.entry}" if claim.entry else f"{claim.file}:{claim.line_of(name)}"


def _verdict(finding: Finding) -> str:
    if finding.now:
        return f"“{_brief(finding.name)}” is now “{_brief(finding.now)}”"
    if finding.name == finding.claim.statement:
        return f"its source {'is gone' if finding.outcome == 'gone' else 'has changed'}"
    return f"“{_brief(finding.name)}” {'is gone' if finding.outcome == 'gone' else 'has changed'}"


def _standing(row: Listed) -> str:
    notes = [
        row.check and f"{'' if row.is_new else 'already '}check {row.check}",
        row.proposal and f"proposal {row.proposal}",
        row.is_mended and f"already changed in {row.finding.claim.file}",
    ]
    return f" ({', '.join(note for note in notes if note)})" if any(notes) else ""


def _source(finding: Finding) -> str:
    evidence = finding.evidence
    return f"{evidence.source}:{evidence.line}" if evidence.line else evidence.source


def _brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= SHOWN else f"{text[: SHOWN - 1]}…"


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)
