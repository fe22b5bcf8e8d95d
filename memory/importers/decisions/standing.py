"""Where a record stands by its own account: its status, and what it says of other records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from memory.importers import dates, statuses
from memory.importers.decisions import claims, markup
from memory.importers.decisions.claims import Claim
from memory.importers.decisions.document import Document, field_name, topic, without_fields
from memory.importers.decisions.references import Catalogue
from memory.importers.records import Status
from memory.importers.status_words import PARTLY
from memory.importers.statuses import Change
from memory.importers.words import any_of, fold, label, shorten

_ITSELF = any_of(
    "this (?:adr|(?:architectur[a-z]+ )?decision(?: record)?|record|document|proposal|rfc), "
    "cette (?:adr|decision), "
    "cet adr, ce document, diese[rs]? (?:adr|entscheidung|dokument), "
    "est[ae] (?:adr|decision|documento)"
)
_ABOUT_ITSELF = re.compile(rf"(?:^|[.:!—–;\]-]\s)[^\w\[]*({_ITSELF})")
_SAYS_IT_REPLACES = re.compile(
    rf"(?:{_ITSELF}|this|it|[^\w\[]*)\s*(?:(?:also|therefore|thus|fully|hereby|{PARTLY}) )?"
    + any_of("super[sc]edes, replaces, obsoletes, remplace, ersetzt, reemplaza, sustituye")
)
_NO_VALUE = re.compile(
    r"[\W_]*+(?:$|x{2,}|n{3,}|adr\W*[xn]{2,}|"
    + any_of("n/?a, none, no, not, nothing, nil, null, tbd, if, aucune?, keine?, ningun[oa]?, nada")
    + ")"
)
_ADMONITION = re.compile(r"^\[!\w+\]\s*|^(?:!!!|:::) ?\w+\s*")
_SHELVED = re.compile(r"archived?|archives?|archiv|archivo|attic|old|legacy|inactive|historical")
_TITLE_MARK = re.compile(
    r"[\[(]([^\[\]()]+)[\])]\s*$|^\W*[\[(]([^\[\]()]+)|^([^:—–]+)[:—–]| [-—–] (.+)$"
)
IN_FORCE = ("current", "partly_superseded")


@dataclass(slots=True)
class Standing:
    status: Status = "pending"
    began: dates.Written | None = None
    ended: dates.Written | None = None
    claims: list[Claim] = field(default_factory=list)
    # The record's own words for why it no longer stands, in whole or in part.
    reason: str = ""
    note: str = ""


def read(document: Document, catalogue: Catalogue) -> Standing:
    written = stated(document)
    steps = _steps(written)
    notices = list(_notices(document, catalogue))
    marks = [*_title_marks(document), *_place_marks(document)]
    result = Standing(began=_began(steps))
    for text in [*written, *_link_fields(document), *(text for text, _ in notices)]:
        result.claims += claims.read(text, document.path, catalogue)
    result.claims += _prose_claims(document, catalogue)

    later = [step for _, step in notices] + marks + _successor_fields(document, catalogue)
    own = statuses.settle(steps or [Change("pending")])
    final = statuses.settle([own, *later])
    result.status = final.status
    if final.status not in ("current", "pending"):
        said = written if own.status == final.status else [text for text, _ in notices[:1]]
        result.reason = shorten(markup.plain(" ".join(said)), 500)
    if final.status not in (*IN_FORCE, "pending"):
        result.ended = final.date
    if not steps and final.status == "pending":
        shown = shorten(markup.plain(written[0]), 80) if written else ""
        result.note = (
            f"The status {shown!r} is not a known one." if shown else "No status is given."
        )
    elif final.status == "current" and (doubt := _doubt(document)):
        result.status, result.note = "pending", doubt
    if result.status == "current" and any(c.target.ref and not c.replaces for c in result.claims):
        result.status = "partly_superseded"
    if result.status == "partly_superseded":
        result.claims += _successors_in_body(document, catalogue)
    return result


def stated(document: Document) -> list[str]:
    """The status as written: in the record's head, or else wherever it is."""
    anywhere = [field.value for field in document.fields if field.name == "status"]
    if len({statuses.read(text) for text in anywhere} - {None}) > 1:
        anywhere = []
    return document.values("status") or anywhere or _unlabelled(document)


def is_notice(text: str) -> bool:
    """Whether a paragraph opens by saying that the record no longer stands."""
    return _retirement(text) is not None


def without_mark(title: str) -> str:
    """The title without a status such as "[Deprecated]"."""
    for found in _TITLE_MARK.finditer(title):
        if _mark(found[found.lastindex or 0]):
            return (title[: found.start()] + title[found.end() :]).strip(" ])") or title
    return title


def _words(text: str) -> str:
    """The text with links hidden: a linked record's title says nothing about this one."""

    def hidden(link: re.Match[str]) -> str:
        is_status = _mark(link["label"]) or re.match(r"(?i)super[sc]eded", link["label"])
        return link["label"] if is_status else statuses.LINK

    return markup.INLINE_LINK.sub(hidden, text).replace("`", "").replace("\n", " ")


def _steps(written: list[str]) -> list[Change]:
    """The first entry is the status. Later ones may be changes to it, or only remarks."""
    steps: list[Change] = []
    for text in dict.fromkeys(written):
        found = statuses.changes(_words(text), is_status=not steps)
        if steps and len(label(text).split()) > 1 and not any(step.date for step in found):
            found = [step for step in found if step.status not in ("current", "pending")]
        steps += found
    listed = {step.status for step in steps if not step.date}
    return [Change("pending")] if len(listed) > 3 else steps


def _began(steps: list[Change]) -> dates.Written | None:
    for wanted in ("current", "pending", "refused"):
        if date := next((s.date for s in steps if s.status == wanted and s.date), None):
            return date
    return None


def _mark(text: str) -> Change | None:
    """The status that `text` is, if it is little else."""
    steps = statuses.changes(text, is_status=False)
    is_short = len(re.findall(r"[^\W\d]+", text)) == 1 or re.search(r"(?i)\b(?:by|partly)\b", text)
    return steps[0] if steps and is_short else None


def _unlabelled(document: Document) -> list[str]:
    """A status on a line of its own, under the title or as the last line."""
    head = [line for section in document.sections[: document.head] for line in section.lines]
    last = [line for line in document.sections[-1].lines if line][-1:]
    lines = (markup.unstyled(line) for line in [*head, *last] if ":" not in line)
    return [line for line in lines if not markup.BULLET.match(line) and _mark(line)]


def _retirement(text: str) -> Change | None:
    words = _words(text[:1000])
    opening = re.split(r"[;,(|]|\.\s", words, maxsplit=1)[0]
    if not statuses.changes(opening, is_status=False):
        return None
    step = statuses.settle(statuses.changes(words, is_status=False) or [Change("pending")])
    return step if step.status not in ("current", "pending") else None


def _notices(document: Document, catalogue: Catalogue) -> Iterator[tuple[str, Change]]:
    """Statements outside the status that retire the record: banners, updates and last lines."""
    for index, section in enumerate(document.sections):
        in_head = index < document.head
        if in_head and field_name(topic(section)):
            continue
        lines = without_fields(section.lines) if in_head else section.lines
        paragraphs = [_ADMONITION.sub("", markup.unstyled(p)) for p in markup.paragraphs(lines)]
        banner = _mark(markup.plain(section.title)) if index <= document.head else None
        if banner and banner.status in ("superseded", "retracted"):
            yield " ".join([section.title, *paragraphs[:1]]), banner
        is_main = (section.level <= 2 or section is document.sections[-1]) and not section.is_aside
        for text in paragraphs:
            itself = _ABOUT_ITSELF.search(fold(text))
            if itself and (step := _retirement(text[itself.start(1) :])):
                yield text[itself.start(1) :], step
            elif not _is_field(text) and (step := _retirement(text)):
                # Even under the title, "Rejected: Kafka" is about an option.
                is_banner = in_head and (step.status != "refused" or _mark(text))
                if is_banner or (is_main and _speaks_for_record(text, document, catalogue)):
                    yield text, step


def _is_field(text: str) -> bool:
    name, colon, _ = text.partition(":")
    return bool(colon) and field_name(name) in ("replaces", "replaced_by", "ended")


def _speaks_for_record(text: str, document: Document, catalogue: Catalogue) -> bool:
    """In the body, "Superseded by" needs a record to follow it, or a label that says what it is."""
    if re.match(r"(?i)[\W\d]*(?:status|update)\b", text) or (dates.find(text[:30]) and _mark(text)):
        return True
    found = claims.read(text, document.path, catalogue)
    return any(claim.target.ref and not claim.replaces and not claim.partly for claim in found)


def _link_fields(document: Document) -> Iterator[str]:
    for found in document.fields:
        if found.name in ("replaces", "replaced_by") and not _NO_VALUE.match(fold(found.value)):
            verb = "Supersedes" if found.name == "replaces" else "Superseded by"
            yield f"{verb} {found.value}"


def _successor_fields(document: Document, catalogue: Catalogue) -> list[Change]:
    steps = []
    for found in document.fields:
        value = found.value
        if found.name != "replaced_by" or _NO_VALUE.match(fold(value)):
            continue
        if found.in_head or any(m.ref for m in catalogue.mentions(value, document.path)):
            partly = re.search(rf"{PARTLY}|§|\bonly\b", fold(_words(value)))
            date = dates.find(_words(re.sub(r"\S*\d-[a-zA-Z]\S*", "", value)))
            steps.append(Change("partly_superseded" if partly else "superseded", date))
    return steps


def _title_marks(document: Document) -> Iterator[Change]:
    title = _words(markup.unstyled(document.heading))
    for text in {title, document.title}:
        for found in _TITLE_MARK.finditer(text):
            mark = _mark(found[found.lastindex or 0])
            if mark and mark.status not in ("current", "pending"):
                yield mark


def _place_marks(document: Document) -> Iterator[Change]:
    """A folder such as `rejected/`, or a name such as `0004-dns.superseded.md`."""
    tail = re.search(r"(?:\.|--|__)([A-Za-z]+)$|[-_]([A-Z]{6,}|superseded)$", document.name)
    for name in [*document.path.split("/")[:-1], *([tail[0]] if tail else [])]:
        mark = _mark(label(name))
        if mark and mark.status not in ("current", "pending"):
            yield mark


def _doubt(document: Document) -> str:
    """Why a record that calls itself current should be looked at by a person first."""
    if any(_SHELVED.fullmatch(label(folder)) for folder in document.path.split("/")[:-1]):
        return "It is marked as in force, but lies in an archive folder."
    if document.heading.count("~~") == 2 and document.heading.endswith("~~"):
        return "It is marked as in force, but its title is struck through."
    firsts = [_steps([text]) for text in document.values("status") if len(text.split()) < 3]
    if firsts and firsts[0][:1] == [Change("pending")] and _in_front_matter(document):
        return "Its front matter and its text give different statuses."
    for section in document.sections[: document.head]:
        for text in markup.paragraphs([line for line in section.lines if line.startswith(">")]):
            if re.search(r"(?i)\b(?:historical|no longer|archived|outdated)\b", text[:120]):
                return f"It is marked as in force, but says: {shorten(markup.plain(text), 120)}"
    return ""


def _in_front_matter(document: Document) -> bool:
    return any(line.lower().startswith("status:") for line in document.sections[0].lines)


def _prose_claims(document: Document, catalogue: Catalogue) -> Iterator[Claim]:
    """Sentences such as "This decision supersedes ADR-4", wherever they stand."""
    for section in document.sections:
        if section.is_aside:
            continue
        for paragraph in markup.paragraphs(section.lines):
            text = markup.unstyled(paragraph).replace("\n", " ")
            for sentence in re.split(r"(?<=[^\d\s][.!])\s(?=[A-Z])", text):
                if _SAYS_IT_REPLACES.match(fold(sentence)):
                    found = claims.read(sentence, document.path, catalogue)
                    yield from (c for c in found if c.replaces and _is_named(c))
                elif found_reversed := claims.read_reversed(sentence, document.path, catalogue):
                    yield found_reversed


def _is_named(claim: Claim) -> bool:
    """In prose, "replaces 3 servers" names no record, though "replaces 0003" does."""
    target = claim.target
    return bool(target.ref) and (not target.is_bare or target.text.startswith("0"))


def _successors_in_body(document: Document, catalogue: Catalogue) -> Iterator[Claim]:
    for section in document.sections:
        for paragraph in markup.paragraphs(section.lines):
            found = claims.read(markup.unstyled(paragraph), document.path, catalogue)
            yield from (c for c in found if not c.replaces and c.target.ref and not c.partly)
