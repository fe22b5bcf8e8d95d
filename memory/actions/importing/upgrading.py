"""A source that version 0.1.0 imported is not changed by being read better.

Its `choices` are null until its next import, and a line's `decision` for as long as the line
stands for what 0.1.0 read.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memory.actions.importing.incoming import Incoming, prepare
from memory.actions.importing.pairing import Pairing
from memory.errors import Invalid
from memory.formats import context, decisions, selection
from memory.formats.choices import Choices
from memory.formats.context.pointers import only_points
from memory.formats.records import File, Reading, Record
from memory.models import Entry, Episode, Project, Proposal
from memory.models.imports import ImportedSource
from memory.steps.imported import REMOVED, Digests, Known

# The encodings that 0.1.0 chose among, besides Unicode.
_GUESSED = (
    "cp1252", "cp1250", "mac_roman", "cp850", "cp1254", "cp1251", "koi8_r", "cp932", "euc_jp",
    "gb18030", "big5", "cp949", "cp1253", "cp1255", "cp1256", "cp874",
)  # fmt: skip


def kept_choices(
    source: ImportedSource, files: Sequence[File], read: Callable[[Choices], Reading]
) -> Choices:
    """The choices under which the same files, columns and words are read as before."""
    cited = set(source.lines.values_list("file", flat=True).distinct())
    listing = selection.Listing([file.path for file in files])
    had = {f.path: f for f in files if {f.path, f"{source.name.rstrip('/')}/{f.path}"} & cited}
    paths = {
        f"/{path}": True for path in had if len(files) > 1 and _is_left_out(had[path], listing)
    }
    reading = read(Choices(paths=paths))
    paths |= {
        f"/{s.file}": True for s in reading.skipped if s.file in had and s.why == decisions.TEMPLATE
    }
    has_details = reading.layout and "details" in reading.layout.columns
    kept = Choices(columns={"details": ""} if has_details else {}, paths=paths)
    digests, said = Digests(source.project), set(source.lines.values_list("wording", flat=True))

    def known(reading: Reading) -> list[Record]:
        pieces = (piece for record in reading.records for piece in record.pieces)
        return [piece for piece in pieces if digests.of(piece.statement) in said]

    def known_in(encoding: str) -> int:
        try:
            return len(known(read(replace(kept, encoding=encoding))))
        except Invalid:
            return 0

    # Its guess was not stored. Today's stands unless another gives more of the stored words.
    if reading.encodings and known_in("") < len(said):
        kept = replace(kept, encoding=max(["", *_GUESSED], key=known_in))
    if reading.pointed:
        new = {record.file for record in reading.records} - {each.file for each in known(reading)}
        kept |= Choices(paths={f"/{path}": False for path in reading.pointed if path in new})
    return kept


def _is_left_out(file: File, listing: selection.Listing) -> bool:
    is_rules = context.has_context_name(file.path)
    return bool(listing.checkout(file.path)) or (
        is_rules and (bool(listing.why_not(file.path)) or context.applies_on_request(file))
    )


def as_first_cut(source: ImportedSource, reading: Reading) -> list[Record]:
    """The records, with each rule in the pieces that are stored for it, if any are."""
    rules = [record for record in reading.records if record.formerly and record.raw]
    if not (rules or reading.dropped):
        return reading.records
    lines = source.lines.filter(decision=None).exclude(status=REMOVED)
    stored, digests = set(lines.values_list("wording", "context")), Digests(source.project)

    def is_stored(piece: Record) -> bool:
        return (digests.of(piece.statement), digests.of(piece.context)) in stored

    records = [replace(piece, decision=None) for piece in reading.dropped if is_stored(piece)]
    for record in reading.records:
        if stored and record.raw and any(map(is_stored, record.formerly)):
            kept = (
                piece
                for piece in record.formerly
                if is_stored(piece) or not only_points(piece.statement)
            )
            records += [replace(piece, decision=None) for piece in kept]
        else:
            records.append(record)
    order = {path: position for position, path in enumerate(reading.files)}
    return sorted(records, key=lambda record: (order.get(record.file, 0), record.line))


def keep_readings(
    project: Project, items: Sequence[Incoming], paired: Pairing, digests: Digests, choices: Choices
) -> int:
    """Lets documents and memories that have not changed stand as they are stored. Counts them."""
    first = {item: line for item, line in paired.pairs.items() if line.decision is None}
    documents = _documents(project, [line for item, line in first.items() if item.episode])
    edited = {
        i for i, line in first.items() if documents.get(line, i.record.episode) != i.record.episode
    }
    # One record's status can follow from another's text.
    is_gone = any(line.status != REMOVED for line in paired.left)
    is_untouched = not (edited or is_gone) and len(paired.pairs) == len(items)
    kept = 0
    for item, line in paired.pairs.items():
        if item.is_held or not (item.record.key and (item.episode or item.record.formerly)):
            continue
        if line in documents:
            line.decision = digests.of(decisions.decision_in(item.record.file, documents[line]))
        is_same = item in first and (
            (item not in edited and (is_untouched or line.status == item.status))
            if line in documents
            else _was(item, line, project, digests)
        )
        now = (item.status, *item.digested(digests))
        mark = f"{item.decided(digests)}|{digests.of(' '.join(now))}"
        is_chosen = item.record.status_word in choices.statuses and line.status != item.status
        if (is_same or line.decision == mark) and not is_chosen and now != _stored(line):
            item.row.remark(f"It is now read as {item.status}, and stays as it was first read.")
            item.keep(line)
            item.decision = line.decision = mark
            kept += 1
    return kept


def _stored(line: Known) -> tuple[str, ...]:
    return line.status, line.wording, line.context, line.details.rpartition("|")[0]


def _was(item: Incoming, line: Known, project: Project, digests: Digests) -> bool:
    alone = [replace(former, derived_from=()) for former in item.record.formerly]
    for former in prepare(alone, "", project.today(), lambda *progress: None):
        former.record.derived_from = item.record.derived_from
        return (former.status, *former.digested(digests)) == _stored(line)
    return False


def _documents(project: Project, lines: Sequence[Known]) -> dict[Known, str]:
    """The episode that each line's last proposal, or else its entry, was given."""
    if not lines:
        return {}
    proposals = Proposal.objects.by_number(project, (line.proposal or 0 for line in lines))
    entries = Entry.objects.by_number(project, (line.entry or 0 for line in lines))
    numbers = {
        line: number
        for line in lines
        for row in (entries.get(line.entry or 0), proposals.get(line.proposal or 0))
        for number in (row.episodes[-1:] if row else ())
    }
    texts = Episode.objects.by_number(project, numbers.values())
    return {line: texts[n].text for line, n in numbers.items() if texts[n].text}
