"""An import or a scan, laid out for deciding together."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Case, Count, Q, QuerySet, When

from memory.gate.assessment import Assessment, assess_all
from memory.gate.talking import latest_comment
from memory.models import Batch, Check, Comment, Entry, Proposal, ProposalKind, Status
from memory.models.imports import ImportedLine
from memory.models.numbered import number_of
from memory.permissions import Deciders
from memory.reads.affected import Consequences, consequences_of
from memory.reads.claims import Findings, findings_of
from memory.reads.findings import found_untrue, questioned, unanswered
from memory.reads.paging import Page, Portion
from memory.reads.reading import Read
from memory.reads.threads import comments_by_proposal

DECIDED_SHOWN = 200
# What the table can tell of a line's rank, so that the first page has what needs most care.
_GRAVEST_FIRST = Case(
    When(kind__in=[ProposalKind.RETRACT, ProposalKind.END], then=0),
    When(undecided=True, then=1),
    When(kind=ProposalKind.REPLACE, then=2),
    default=3,
)


class Line(NamedTuple):
    assessment: Assessment
    consequences: Consequences
    # What the scan found about the entry that it replaces.
    checks: list[Check]
    # Why the reader may not decide it.
    objection: str | None
    thread: list[Comment]

    @property
    def proposal(self) -> Proposal:
        return self.assessment.proposal

    @property
    def removes(self) -> bool:
        return not self.proposal.has_statement or self.assessment.is_unrelated

    @property
    def is_routine(self) -> bool:
        """What someone has spoken about is not to be accepted without a look."""
        return self.assessment.is_routine and not self.thread

    @property
    def warns(self) -> bool:
        found = self.assessment
        doubts = found.repeats or found.refused_before or not self.is_routine
        return bool(doubts or self.consequences.affected or self.consequences.rivals)

    @property
    def rank(self) -> int:
        return 0 if self.removes else 1 if self.warns else 2


class BatchReview(NamedTuple):
    batch: Batch
    lines: Page[Line]
    # The same lines under the names of their files. Removals lead, and then warnings.
    files: list[tuple[str, list[Line]]]
    findings: Findings
    # A scan's entries for which no proposal waits, each with what was found.
    unanswered: list[tuple[Entry, list[Check]]]
    # Those of them about which a question is open.
    questioned: set[int]
    # How many of its proposals have each status.
    tally: list[tuple[str, int]]
    # The latest decisions, each as the proposals that it was about.
    decisions: list[list[Proposal]]
    last_comment: int


def batch_review(read: Read, number: int, portion: Portion) -> BatchReview:
    batch = read.find(Batch.objects.select_related("author__person"), number)
    findings = findings_of(read, batch)
    waiting = _waiting(batch, findings.open).select_related("author")
    page = portion.of_counted(waiting.order_by(_GRAVEST_FIRST, "pk"))
    intact = sorted(read.intact(page), key=lambda proposal: proposal.pk)
    assessed = assess_all(read.project, intact)
    olds = read.load(old.number for each in assessed for old in each.replaces)
    shown = [each for each in assessed if all(old.number in olds for old in each.replaces)]
    consequences, deciders = consequences_of(read, shown), Deciders(read.project)
    threads = comments_by_proposal(read, [each.proposal for each in shown])
    lines = [
        Line(
            each,
            consequences[each.proposal.number],
            findings.about(each.proposal),
            deciders.objection(read.caller, each.proposal),
            threads[each.proposal.number],
        )
        for each in shown
    ]
    proposals = Proposal.objects.filter(batch=batch)
    tally = proposals.values_list("status").annotate(Count("pk")).order_by("status")
    left = read.load(number for number in unanswered(batch) if number in findings.open)
    return BatchReview(
        batch,
        page.holding(lines),
        _by_file(read, lines),
        findings,
        [(entry, findings.open[number]) for number, entry in left.items()],
        left.keys() & questioned(batch) if left else set(),
        list(tally),
        _decisions(read, proposals),
        latest_comment(read.project),
    )


def has_proposals(batch: Batch) -> bool:
    return _waiting(batch, found_untrue(batch)).exists()


def _waiting(batch: Batch, untrue: Collection[int]) -> QuerySet[Proposal]:
    """An entry that two commits made untrue has one replacement, which belongs under both."""
    ours = Q(batch=batch)
    if untrue:
        ours |= Q(project=batch.project_id, replaces__overlap=list(untrue))
    return Proposal.objects.filter(ours, status=Status.PENDING)


def _by_file(read: Read, lines: Sequence[Line]) -> list[tuple[str, list[Line]]]:
    olds = [old for line in lines for old in line.assessment.replaces]
    # A line learns of its entry only at its source's next import.
    numbers = [line.proposal.number for line in lines] + [number_of(o.proposal_id) for o in olds]
    imported = ImportedLine.objects.filter(source__project=read.project).exclude(file="")
    of_proposal = dict(
        imported.filter(proposal__in=filter(None, numbers)).values_list("proposal", "file")
    )
    of_entry = dict(
        imported.filter(entry__in=[o.number for o in olds]).values_list("entry", "file")
    )

    def file_of(proposal: Proposal, replaces: list[Entry]) -> str:
        known = [of_proposal.get(proposal.number), *(of_entry.get(old.number) for old in replaces)]
        known += [of_proposal.get(number_of(old.proposal_id)) for old in replaces]
        return next(filter(None, known), "")

    files = defaultdict(list)
    for line in sorted(lines, key=lambda line: line.rank):
        files[file_of(line.proposal, line.assessment.replaces)].append(line)
    return list(files.items())


def _decisions(read: Read, proposals: QuerySet[Proposal]) -> list[list[Proposal]]:
    decided = proposals.exclude(status=Status.PENDING).select_related("decided_by")
    alike = defaultdict(list)
    for row in read.intact(decided.order_by("-decided_at", "pk")[:DECIDED_SHOWN]):
        alike[row.decided_at, row.status, row.decided_by_id, row.note].append(row)
    return list(alike.values())
