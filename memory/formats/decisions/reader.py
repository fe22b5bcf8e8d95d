"""A folder of documents, read as records that may replace one another."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from memory.errors import Invalid
from memory.formats import dates, selection, statuses
from memory.formats.choices import Choices
from memory.formats.decisions import markup, standing, statement
from memory.formats.decisions.claims import Supersession
from memory.formats.decisions.document import NO_VALUE, Document, parse, topic, unnumbered
from memory.formats.decisions.references import Catalogue
from memory.formats.decisions.standing import Standing
from memory.formats.decoding import decode
from memory.formats.records import IN_FORCE, File, Reading, Record, Skipped
from memory.formats.words import fold, label, shorten
from memory.limits import LIMITS

TEMPLATE = "a template"

_TEMPLATE = r"(?:templates?|vorlage|plantilla|modele|gabarit|skeleton)"
_TEMPLATE_NAME = re.compile(
    r"(?:[a-z]+ (?=adr ))?"
    r"(?:(?:\d+|[xn]+|y+|mm|dd|m?adr\d*|architect\w+|decisions?|records?|short|long) )*"
    rf"{_TEMPLATE}(?: (?:m?adr|short|long|full|minimal|bare|simple|v?\d+|[a-z]{{2}}))*"
    r"|(?:adr )?(?:x{3,}|n{3,}|y{4})\b.*"
)
_PLACEHOLDER_TITLE = re.compile(
    r"(?i)(?:adr|number|[\W\dnx])*(?:(?:short |decision |adr )?title(?: of .*|,.*| here)?"
    r"|titre|titel|t[ií]tulo|(?:adr )?template)\W*"
)
_GUIDES = re.compile(r"_?(?:readme|index|toc|summary|contributing|changelog|license)(?:\.\w+)?")


def read(
    files: list[File], date_order: str | None, choices: Choices, metadata: Mapping[str, File] = {}
) -> Reading:
    reading = Reading("adr")
    documents = []
    for file in files:
        if len(files) > 1 and not file.data.strip():
            reading.skipped.append(Skipped(file.path, "empty"))
            continue
        beside = metadata.get(file.path)
        settings = decode(beside) if beside and beside.data.strip() else ""
        document = parse(file.path, decode(file), settings)
        # Including its folder does not make a template a record. Naming it does.
        is_named = choices.paths.get(file.path) or choices.paths.get(f"/{file.path}")
        if not is_named and (why := _why_not_a_record(document)):
            reading.skipped.append(Skipped(file.path, why, can_be_included=True))
        else:
            documents.append(document)
    catalogue = Catalogue(documents)
    standings = {d.path: standing.read(d, catalogue, choices.statuses) for d in documents}
    written = {d.path: _date(d, standings[d.path]) for d in documents}
    order = date_order or dates.shown_order(filter(None, written.values()))
    records = {d.path: _record(d, standings[d.path], written[d.path], order) for d in documents}
    claims = [(records[path], claim) for path in records for claim in standings[path].claims]
    # A record's own word on what replaced it comes first.
    for record, claim in sorted(claims, key=lambda pair: pair[1].replaces):
        _link(record, claim, records)
    reading.records = list(records.values())
    return reading


def decision_in(path: str, text: str) -> str:
    return statement.decision(parse(path, text))


def is_decision_record(file: File) -> bool:
    """Whether a document that comes alone is a decision record, and not a context file."""
    try:
        document = parse(file.path, decode(file))
    except Invalid:
        return False
    signs = (
        selection.has_record_name(file.path),
        statement.has_decision(document),
        any(map(statuses.read, document.values("status"))),
    )
    return sum(signs) > 1 or document.is_log


def _why_not_a_record(document: Document) -> str:
    path = PurePosixPath(document.path)
    numbered = selection.has_record_name(document.name)
    if _GUIDES.fullmatch(path.stem.lower()) and not re.match(r"(?i)(?:adr\W?)?\d", document.name):
        return "an index or guide, not a decision record"
    names = (label(document.name), label(path.parent.name))
    if any(map(_TEMPLATE_NAME.fullmatch, names)) or _PLACEHOLDER_TITLE.fullmatch(
        document.heading[:200]
    ):
        return TEMPLATE
    if label(unnumbered(document.name)) in ("index", "readme"):
        return "an index or guide, not a decision record"
    if document.is_log:
        return "it holds several records: give each a file of its own"
    has_status = document.values("status") or any(map(statuses.read, standing.stated(document)))
    if numbered or has_status or statement.has_decision(document):
        return ""
    return "not a decision record: it has no number, status or decision"


def _date(document: Document, stands: Standing) -> dates.Written | None:
    """The record's own date: labelled, or beside its status, or under its title, or in its name."""
    head = (line for section in document.sections[: document.head] for line in section.lines)
    log = (s.lines for s in document.sections if topic(s) in ("changelog", "change log"))
    candidates = (
        *map(dates.find, document.values("date")),
        stands.began,
        *map(dates.find, document.values("began")),
        *(dates.parse(markup.plain(line)) for line in head),
        dates.find(document.name),
        *(dates.find(markup.plain(" ".join(lines[:4]))) for lines in log),
        *map(dates.find, document.values("updated")),
    )
    return next(filter(None, candidates), None)


def _record(
    document: Document, stands: Standing, date: dates.Written | None, order: str | None
) -> Record:
    record = Record(
        ref=document.path,
        key=document.path,
        file=document.path,
        statement=statement.compose(document),
        kind="decision",
        status=stands.status,
        author=shorten(_names(document.values("author")[:1]), 200),
        tags=tuple(filter(None, _names(document.values("tags")).split(", "))),
        reason=stands.reason,
        note=stands.note,
        status_word=stands.word,
        decision=statement.decision(document),
    )
    stated = document.values("date") or document.values("began")
    if stated and not any(map(dates.find, stated)) and not NO_VALUE.match(fold(stated[0])):
        record.remark(dates.unread(markup.plain(stated[0])))
    ended = stands.ended or next(map(dates.find, document.values("ended")), None)
    for name, day in (("date", date), ("ended", ended if stands.status not in IN_FORCE else None)):
        if day and (known := day.under(order) or day.under(None)):
            setattr(record, name, known)
        elif day:
            record.remark(f"Left without a date: {day.doubt()}")
    if len(document.text.encode()) <= LIMITS.episode_bytes:
        record.episode = document.text
    else:
        record.remark("The document is too large to be kept as an episode.")
    return record


def _names(values: list[str]) -> str:
    names = (name.strip(" \"'[]{}") for value in values for name in markup.plain(value).split(","))
    return ", ".join(dict.fromkeys(filter(None, names)))


def _link(record: Record, claim: Supersession, records: dict[str, Record]) -> None:
    other = records.get(claim.target.ref or "")
    if other is None:
        if not claim.partly:
            verb = "replaces" if claim.replaces else "is replaced by"
            name = shorten(markup.plain(claim.target.text), 120)
            record.remark(f"It {verb} {name!r}, which matches no single record in this import.")
    elif not claim.replaces:
        if record.status == "pending":
            record.remark(f"It names {other.ref} as replacing it, at least in part.")
        elif not (claim.partly and record.replaced_by):
            record.replaced_by = _with(record.replaced_by, other.ref)
    elif claim.partly and other.status == "superseded" and not other.replaced_by:
        record.replaces = _with(record.replaces, other.ref)
    elif claim.partly or (other.status == "partly_superseded" and record.ref in other.replaced_by):
        record.remark(f"It replaces a part of {other.ref}.")
        if record.status in IN_FORCE and other.status in IN_FORCE:
            other.status = "partly_superseded"
            other.replaced_by = _with(other.replaced_by, record.ref)
    else:
        record.replaces = _with(record.replaces, other.ref)


def _with(refs: tuple[str, ...], ref: str) -> tuple[str, ...]:
    return refs if ref in refs else (*refs, ref)
