"""Where a record stands by its own account: its status, and what it says of other records."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from memory.formats import dates, statuses
from memory.formats.decisions import claims, markup, phrasing, prose
from memory.formats.decisions.claims import Supersession
from memory.formats.decisions.document import NO_VALUE, Document
from memory.formats.decisions.references import Catalogue
from memory.formats.records import IN_FORCE, Status
from memory.formats.status_words import PARTLY
from memory.formats.statuses import StatusChange
from memory.formats.words import fold, label, shorten

_SHELVED = re.compile(r"archived?|archives?|archiv|archivo|attic|old|legacy|inactive|historical")
_BYGONE = re.compile(
    r"(?i)\b(?:no longer|archived|outdated|abandoned|(?<!and )(?<!the )historical)\b"
)
_TITLE_MARK = re.compile(
    r"[\[(]([^\[\]()]+)[\])]\s*$|^\W*[\[(]([^\[\]()]+)|^([^:—–]+)[:—–]| [-—–] (.+)$"
)


@dataclass(slots=True)
class Standing:
    status: Status = "pending"
    began: dates.Written | None = None
    ended: dates.Written | None = None
    claims: list[Supersession] = field(default_factory=list)
    # The record's own words for why it no longer stands, in whole or in part.
    reason: str = ""
    note: str = ""
    word: str | None = None


def read(document: Document, catalogue: Catalogue, chosen: Mapping[str, Status]) -> Standing:
    written = stated(document) or _in_chosen_words(document, chosen)
    worded = [statuses.as_chosen(text, chosen) for text in written]
    reworded = [phrasing.direct(text) for _, text in worded]
    missing = [StatusChange(chosen[""])] if "" in chosen else []
    steps = _steps(reworded) if written else _filed_under(document) or missing
    notices = list(prose.notices(document, catalogue))
    marks = [*_title_marks(document), *_place_marks(document)]
    result = Standing(began=_began(steps))
    for text in [*reworded, *_link_fields(document), *(text for text, _ in notices)]:
        result.claims += claims.read(text, document.path, catalogue)
    result.claims += prose.predecessors(document, catalogue)

    later = [step for _, step in notices] + marks + _successor_fields(document, catalogue)
    own = statuses.settle(steps or [StatusChange("pending")])
    final = statuses.settle([own, *later])
    result.status = final.status
    deciding = (word for word, text in worded if statuses.read(text) == own.status)
    if worded or steps == missing:
        result.word = next(deciding, worded[0][0]) if worded else ""
    if final.status not in ("current", "pending"):
        said = written if own.status == final.status else [text for text, _ in notices[:1]]
        result.reason = shorten(markup.plain(" ".join(said)), 500)
    if final.status not in (*IN_FORCE, "pending"):
        result.ended = final.date
    if not steps and final.status == "pending":
        result.note = statuses.doubt(markup.plain(written[0]) if written else "")
    elif final.status == "current" and (doubt := _doubt(document)):
        result.status, result.note = "pending", doubt
    if result.status == "current" and any(c.target.ref and not c.replaces for c in result.claims):
        result.status = "partly_superseded"
    if result.status == "partly_superseded":
        result.claims += prose.successors(document, catalogue)
    elif result.status == "superseded" and all(claim.replaces for claim in result.claims):
        # "Superseded" may stand alone, with "See ADR-9" below it or the successor in the body.
        below = claims.read(" ".join(reworded), document.path, catalogue)
        found = [claim for claim in below if not claim.replaces and not claim.partly]
        result.claims += found or list(prose.successors(document, catalogue))[:1]
    return result


def stated(document: Document) -> list[str]:
    """The status as written: in the record's head, or else wherever it is."""
    anywhere = [field.value for field in document.fields if field.name == "status"]
    if len({statuses.read(text) for text in anywhere} - {None}) > 1:
        anywhere = []
    return document.values("status") or anywhere or _unlabelled(document)


def without_mark(title: str) -> str:
    """The title without a status such as "[Deprecated]"."""
    for found in _TITLE_MARK.finditer(title):
        if prose.mark(found[found.lastindex or 0]):
            return (title[: found.start()] + title[found.end() :]).strip(" ])") or title
    return title


def _steps(written: list[str]) -> list[StatusChange]:
    """The first entry is the status. Later ones may be changes to it, or only remarks."""
    steps: list[StatusChange] = []
    for text in dict.fromkeys(written):
        found = statuses.changes(prose.without_links(text), is_status=not steps)
        if steps and len(label(text).split()) > 1 and not any(step.date for step in found):
            found = [step for step in found if step.status not in ("current", "pending")]
        steps += found
    listed = {step.status for step in steps if not step.date}
    return [StatusChange("pending")] if len(listed) > 3 else steps


def _began(steps: list[StatusChange]) -> dates.Written | None:
    for wanted in ("current", "pending", "refused"):
        if date := next((s.date for s in steps if s.status == wanted and s.date), None):
            return date
    return None


def _unlabelled(document: Document) -> list[str]:
    """A status on a line of its own, under the title or as the last line."""
    head = [line for section in document.sections[: document.head] for line in section.lines]
    last = [line for line in document.sections[-1].lines if line][-1:]
    lines = (markup.unstyled(line) for line in [*head, *last] if ":" not in line)
    return [line for line in lines if not markup.BULLET.match(line) and prose.mark(line)]


def _in_chosen_words(document: Document, chosen: Mapping[str, Status]) -> list[str]:
    """A word that the user has explained is a status under any label, in any language."""
    lines = (line for section in document.sections[: document.head + 1] for line in section.lines)
    values = (re.split("[:：]", markup.plain(line), maxsplit=1)[-1].strip("-* ") for line in lines)
    return [value for value in values if value and value.lower() in chosen][:1]


def _link_fields(document: Document) -> Iterator[str]:
    for found in document.fields:
        if found.name in ("replaces", "replaced_by") and not NO_VALUE.match(fold(found.value)):
            verb = "Supersedes" if found.name == "replaces" else "Superseded by"
            yield f"{verb} {found.value}"


def _successor_fields(document: Document, catalogue: Catalogue) -> list[StatusChange]:
    steps = []
    for found in document.fields:
        value = found.value
        if found.name != "replaced_by" or NO_VALUE.match(fold(value)):
            continue
        if found.in_head or any(m.ref for m in catalogue.mentions(value, document.path)):
            partly = re.search(rf"{PARTLY}|§|\bonly\b", fold(prose.without_links(value)))
            date = dates.find(prose.without_links(re.sub(r"\S*\d-[a-zA-Z]\S*", "", value)))
            steps.append(StatusChange("partly_superseded" if partly else "superseded", date))
    return steps


def _title_marks(document: Document) -> Iterator[StatusChange]:
    title = prose.without_links(markup.unstyled(document.heading))
    for text in {title, document.title}:
        for found in _TITLE_MARK.finditer(text):
            mark = prose.mark(found[found.lastindex or 0])
            if mark and mark.status not in ("current", "pending"):
                yield mark


def _filed_under(document: Document) -> list[StatusChange]:
    """Some projects give no status, and move a record to `accepted/` instead."""
    folders = document.path.split("/")[:-1]
    return [mark for folder in folders[-1:] if (mark := prose.mark(label(folder)))]


def _place_marks(document: Document) -> Iterator[StatusChange]:
    """A folder such as `rejected/`, or a name such as `0004-dns.superseded.md`."""
    tail = re.search(r"(?:\.|--|__)([A-Za-z]+)$|[-_]([A-Z]{6,}|superseded)$", document.name)
    for name in [*document.path.split("/")[:-1], *([tail[0]] if tail else [])]:
        mark = prose.mark(label(name))
        if mark and mark.status not in ("current", "pending"):
            yield mark


def _doubt(document: Document) -> str:
    """Why a record that calls itself current should be looked at by a person first."""
    if any(_SHELVED.fullmatch(label(folder)) for folder in document.path.split("/")[:-1]):
        return "It is marked as in force, but lies in an archive folder."
    if document.heading.count("~~") == 2 and document.heading.endswith("~~"):
        return "It is marked as in force, but its title is struck through."
    firsts = [_steps([text]) for text in document.values("status") if len(text.split()) < 3]
    if firsts and firsts[0][:1] == [StatusChange("pending")] and _in_front_matter(document):
        return "Its front matter and its text give different statuses."
    for section in document.sections[: document.head]:
        for text in markup.paragraphs([line for line in section.lines if line.startswith(">")]):
            if _BYGONE.search(text[:120]):
                return f"It is marked as in force, but says: {shorten(markup.plain(text), 120)}"
    return ""


def _in_front_matter(document: Document) -> bool:
    return any(line.lower().startswith("status:") for line in document.sections[0].lines)
