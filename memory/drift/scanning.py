"""Putting each claim to the rules."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from memory.checkout import Repository
from memory.drift import declared, members, paths, symbols, values
from memory.drift.claims import Claim, Finding, Unfound, Verdicts
from memory.drift.code import declared_in
from memory.drift.excerpts import check_citation
from memory.drift.names import Name, names_in
from memory.drift.states import Contents, TreeState
from memory.drift.verdicts import Seen, Untrue, Verdict
from memory.drift.window import History, Window
from memory.formats.context.places import folder_of

Rule = Callable[[Name, str, Window], Verdict]

# A name is of the kind of the first rule that has anything to say about it.
_KINDS = (
    declared.check_task,
    paths.check_path,
    paths.check_package,
    declared.check_tool,
    members.check_member,
    symbols.check_symbol,
    paths.check_module,
)
# These are about the value that follows a name.
_VALUES = (declared.check_version, values.check_value)


def scan(repository: Repository, claims: Sequence[Claim], head: str) -> Verdicts:
    """Compare what `claims` say with the repository at their own commits, and at `head`."""
    named = {claim: names_in(claim.statement, claim.context) for claim in claims}
    contents = Contents(repository, _wanted(named))
    history = History(TreeState.whole(contents, head))
    report = Verdicts()
    for claim, names in named.items():
        results = [*_citations(claim, history), *_names(claim, names, history)]
        findings = _merged([result for result in results if isinstance(result, Finding)])
        unfound = list(dict.fromkeys(result for result in results if isinstance(result, Unfound)))
        report.findings += findings
        report.unfound += unfound
        if Seen.HOLDS in results and not findings and not any(each.cited for each in unfound):
            report.true.append(claim)
    report.unread = len(contents.lacking)
    return report


def _wanted(named: dict[Claim, list[Name]]) -> Iterator[str]:
    for claim, names in named.items():
        yield from (cited.excerpt for cited in claim.citations)
        for name in names:
            if name.is_code or name.is_compound:
                yield from (
                    *symbols.spellings(name.text.lstrip("-")),
                    members.class_of(name.text),
                    *name.above,
                )


def _citations(claim: Claim, history: History) -> Iterator[Finding | Unfound | Seen | None]:
    for cited in claim.citations:
        result = check_citation(claim, cited, history)
        yield Unfound(claim, cited.locator, cited) if result is Seen.NEVER else result


def _names(claim: Claim, names: list[Name], history: History) -> Iterator[Finding | Unfound | Seen]:
    folder = folder_of(claim.file).rstrip("/")
    windows = [history.since(commit) for commit in claim.since]
    own = declared_in(claim.statement)
    for name in names:
        # What an example defines for itself is not the repository's.
        if name.is_denied or (name.setting == "fence" and name.text in own):
            continue
        for rules in (_KINDS, _VALUES):
            match _verdict(rules, name, folder, windows):
                case Untrue(text, start, now, evidence):
                    yield Finding(claim, text, now, evidence, (start,))
                    break
                case Seen.NEVER:
                    yield Unfound(claim, name.text)
                case Seen.HOLDS:
                    yield Seen.HOLDS


def _verdict(rules: Sequence[Rule], name: Name, folder: str, windows: list[Window]) -> Verdict:
    """A name is untrue if it is so from any of the commits at which it was said."""
    verdicts: list[Verdict] = []
    for window in windows:
        for rule in rules:
            verdicts.append(verdict := rule(name, folder, window))
            if isinstance(verdict, Untrue):
                return verdict
            if verdict is Seen.HOLDS:
                break
    return Seen.HOLDS if Seen.HOLDS in verdicts else next(filter(None, verdicts), None)


def _merged(findings: list[Finding]) -> list[Finding]:
    """One finding for each name, wherever the statement repeats it."""
    merged: dict[str, Finding] = {}
    for finding in findings:
        first = merged.setdefault(finding.name, finding)
        merged[finding.name] = replace(
            first, places=tuple(sorted({*first.places, *finding.places}))
        )
    return list(merged.values())
