"""Scanning a project's entries, and telling the project."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from memory.drift.claims import Citation, Claim, Finding, Verdicts, gist
from memory.drift.origins import Origins
from memory.drift.scanning import scan
from memory.syncing.remotes import address_of
from memory.text.cleaning import quotable
from review.client.scanning.outcome import Listed, ScanResult
from review.client.server import Server

AT_ONCE = 500
SENT_AT_ONCE = 200

Json = dict[str, Any]


class ProjectScan:
    def __init__(self, server: Server, origins: Origins, source: str) -> None:
        """`source` is this repository's. What another one syncs is about that one's code."""
        self.server, self.origins = server, origins
        page = server.get("claims", limit=AT_ONCE)
        self.proposals: list[Json] = page["proposals"]
        self.entries: list[Json] = page["items"]
        while page["next"]:
            page = server.get("claims", limit=AT_ONCE, cursor=page["next"])
            self.entries += page["items"]
        self.entries = [entry for entry in self.entries if entry["source"] in ("", source)]

    def scan(self, since: str | None, *, dry_run: bool) -> ScanResult:
        origins = self.origins
        entries = {self._claim(entry, since): entry for entry in self.entries}
        # What was reported before is looked at again, from wherever it may have been found.
        again = {
            self._again(claim, entry): claim
            for claim, entry in entries.items()
            if entry["findings"] and not (since and dry_run)
        }
        # Of a proposal only the sources are looked for, so that its reviewer knows of them.
        proposals = {
            Claim("", (origins.head,), citations=_citations(proposal)): proposal
            for proposal in ([] if dry_run else self.proposals)
        }
        report = scan(origins.repository, [*entries, *again, *proposals], origins.head)
        rows = self._rows(report.findings, entries, again)
        untrue = {row.finding.claim for row in rows}
        report.true = [claim for claim in report.true if claim not in untrue]
        outcome = ScanResult(len(entries), report, rows, self.server.link.address, not dry_run)
        if not dry_run:
            self._file(outcome, entries, proposals)
        outcome.rows = [row for row in rows if self._stands(row, entries[row.finding.claim])]
        report.true = [claim for claim in report.true if claim in entries]
        report.unfound = [each for each in report.unfound if each.claim in entries]
        return outcome

    def _claim(self, entry: Json, since: str | None) -> Claim:
        origins, statement = self.origins, entry["statement"]
        is_rule = entry["file"] and entry["entry_kind"] == "rule"
        path = origins.path_of(entry["file"]) if is_rule else None
        rule = origins.record_now(path, statement) if path else None
        return Claim(
            statement,
            (since,) if since else tuple(dict.fromkeys(self._true_at(entry, path))),
            entry["context"],
            tuple(cited for cited in _citations(entry) if not cited.only_states(entry["file"])),
            file=path or "",
            line=rule.line if rule else 0,
            raw=rule.raw if rule else "",
            entry=entry["id"],
        )

    def _again(self, claim: Claim, entry: Json) -> Claim:
        before = (id for each in entry["findings"] for id in self.origins.before(each["commit"]))
        return replace(
            claim, since=tuple(dict.fromkeys([*self._true_at(entry, claim.file), *before]))
        )

    def _rows(
        self, findings: list[Finding], entries: dict[Claim, Json], again: dict[Claim, Claim]
    ) -> list[Listed]:
        """One for each name. A second look adds no names, or a second scan would file them."""
        address, rows = address_of(self.origins.repository), dict[tuple[Claim, str], Listed]()
        for finding in findings:
            claim = again.get(finding.claim, finding.claim)
            if claim not in entries:
                continue
            row, earlier = (
                Listed.of(replace(finding, claim=claim), address),
                entries[claim]["findings"],
            )
            if _same(row, earlier):
                rows[claim, finding.name] = row
            elif claim is finding.claim or finding.name in (each["name"] for each in earlier):
                rows.setdefault((claim, finding.name), row)
        return list(rows.values())

    def _true_at(self, entry: Json, path: str | None) -> Iterator[str]:
        origins = self.origins
        if entry["true_at"] and origins.has(entry["true_at"]):
            yield entry["true_at"]
        written = origins.written(path, entry["statement"]) if path else ()
        yield from written or origins.at(datetime.datetime.fromisoformat(entry["since"]))
        for commit in entry["inherited"]:
            yield from origins.before(commit)

    def _stands(self, row: Listed, entry: Json) -> bool:
        """False if a lead has dismissed the same evidence."""
        claim = row.finding.claim
        if claim.file and not claim.line:
            row.is_mended = bool(self.origins.written(claim.file, claim.statement))
        if earlier := _same(row, entry["findings"]):
            row.check = earlier["check"]
        return not earlier or bool(earlier["open"])

    def _file(
        self, outcome: ScanResult, entries: dict[Claim, Json], proposals: dict[Claim, Json]
    ) -> None:
        rows = defaultdict(list)
        for row in outcome.rows:
            rows[row.finding.claim].append(row)
        seen = _seen(outcome.report, entries | proposals)
        examined = (
            seen[claim] | self._verdict(entry, rows[claim])
            for claim, entry in entries.items()
            if rows[claim] or seen[claim]["is_true"] or seen[claim]["unfound"]
        )
        by_name = {(row.finding.claim.entry, row.finding.name): row for row in outcome.rows}
        waiting = [seen[claim] for claim in proposals]
        while (some := list(islice(examined, SENT_AT_ONCE))) or waiting:
            body = {"commit": self.origins.head, "entries": some, "proposals": waiting}
            reply, waiting = self.server.post("scans", body), []
            outcome.withdrawn += reply["withdrawn"]
            for filed in reply["findings"]:
                row = by_name[filed["entry"], filed["name"]]
                row.check, row.proposal, row.is_new = (
                    filed["check"],
                    filed["proposal"],
                    filed["is_new"],
                )

    def _verdict(self, entry: Json, rows: list[Listed]) -> Json:
        names = {row.finding.name for row in rows}
        # A checkout that is behind has not seen the change, and so has not seen it undone.
        reverted = [
            earlier["check"]
            for earlier in entry["findings"]
            if earlier["open"]
            and earlier["name"] not in names
            and self.origins.has(earlier["commit"])
        ]
        return {"findings": [_sent(row, entry) for row in rows], "reverted": reverted}


def _same(row: Listed, earlier: list[Json]) -> Json | None:
    """The earlier finding that brought the same evidence."""
    ours = gist(row.finding.name, row.finding.evidence.commit.id, row.finding.now, row.says)
    alike = (e for e in earlier if gist(e["name"], e["commit"], e["now"], e["says"]) == ours)
    return next(alike, None)


def _citations(stated: Json) -> tuple[Citation, ...]:
    return tuple(
        Citation(source["locator"], source["excerpt"] or "") for source in stated["sources"]
    )


def _seen(report: Verdicts, stated: dict[Claim, Json]) -> dict[Claim, Json]:
    true = set(report.true)
    seen = {c: {"id": row["id"], "is_true": c in true, "unfound": []} for c, row in stated.items()}
    for claim, _, cited in report.unfound:
        if cited and claim in seen:
            seen[claim]["unfound"].append(_citations(stated[claim]).index(cited))
    return seen


def _sent(row: Listed, entry: Json) -> Json:
    finding, cites = row.finding, None
    if finding.cited and finding.cites:
        place = _citations(entry).index(finding.cited)
        cites = {"place": place, "locator": finding.cites.locator, "excerpt": row.says}
    told = {name: row.as_json()[name] for name in ("name", "outcome", "source", "says", "commit")}
    return told | {
        "now": quotable(finding.now or "") or None,
        "said": quotable(finding.evidence.said),
        "places": finding.places,
        "cites": cites,
    }
